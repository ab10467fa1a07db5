"""Completing the word that a user is still typing."""

import functools
import re
import unicodedata

# Unicode gives the letters of a script a block of about this size.
_BLOCK = 128
_PENDING_KEYS = re.compile(r"(?<=[ぁ-ん])[a-zａ-ｚ]{1,2}\Z")
_HANGUL = range(0xAC00, 0xD7A4)
# The vowels that take two keys on a Korean keyboard. Unicode's names take the consonants apart.
_TWO_KEYS = {
    "WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I",
}  # fmt: skip


def without_pending_keys(text: str) -> str:
    """Drop the consonants that a Japanese input method shows until they make a kana: とうk."""
    return _PENDING_KEYS.sub("", text)


@functools.lru_cache(1 << 14)
def _keys(character: str) -> str:
    """Spell a character as it is typed: Hangul by its letters, and が as か and a mark."""
    keys = []
    for part in unicodedata.normalize("NFD", character):
        script, _, name = unicodedata.name(part, "").partition(" ")
        letter = name.rpartition(" ")[2]
        keys.append(f"{_TWO_KEYS.get(letter, letter)}-" if script == "HANGUL" else part)
    return "".join(keys)


def completes(typed: str, word: str) -> bool:
    """Tell whether typing `word` passes through `typed`."""
    return word.startswith(typed) or "".join(map(_keys, word)).startswith(
        "".join(map(_keys, typed))
    )


def next_steps(typed: str) -> list[str]:
    """Texts whose n-grams lead to the completions of `typed`, where its own do not."""
    head, last = typed[-2:-1], typed[-1]
    if _keys(last) != last and _keys(last).isascii():
        # A last consonant may turn out to start the next syllable.
        opened = unicodedata.normalize("NFC", unicodedata.normalize("NFD", last)[:2])
        return [head + each for each in (opened, *_syllables_after(last))]
    if head:
        return []
    first = ord(last) // _BLOCK * _BLOCK
    block = [each for each in map(chr, range(first, first + _BLOCK)) if each.isalnum()]
    starts = {last, *(each for each in block if completes(last, each))}
    return [start + each for start in sorted(starts) for each in block if not each.isupper()]


@functools.lru_cache(1 << 8)
def _syllables_after(character: str) -> list[str]:
    return [each for each in map(chr, _HANGUL) if _keys(each).startswith(_keys(character))]
