"""The words of a user's text that may be corrected, and writing a replacement in their case."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

import regex

from gramvec._spelling.spelling_index import LONGEST_WORD
from gramvec._text.words.folding import fold

# Where their words start and end is a guess, and a changed ideograph is usually another word.
_UNSPACED = (
    r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Yi}"
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]--[\p{Inherited}·]]"
)
# A run of katakana is a loanword, and the script around it marks its ends.
_IN_KATAKANA = r"[\p{Katakana}ーｰﾞﾟ\u3099\u309a]"
_KATAKANA = rf"\p{{Katakana}}{_IN_KATAKANA}*"
_LETTER = rf"[\p{{L}}--[{_UNSPACED}ʼ]]"
# Soft hyphens and joiners stand within a word.
_LETTERS = rf"{_LETTER}(?:[\xad\u200c\u200d]?[{_LETTER}\p{{M}}])*"
_WORD = rf"{_LETTERS}(?:['’ʼ]{_LETTERS})*"

_chunks = regex.compile(rf"(?V1)({_KATAKANA})|[^\s{_UNSPACED}]+").finditer
_UNSPACED_RUN = regex.compile(rf"(?V1)[{_UNSPACED}--{_IN_KATAKANA}]+")
_katakana_compounds = regex.compile(rf"\p{{Katakana}}{_IN_KATAKANA}{{5,}}").findall
_words = regex.compile(rf"(?V1){_WORD}").finditer
_parts = regex.compile(rf"(?V1){_LETTERS}").finditer
# Numbers, part numbers, addresses, paths, flags, tags and identifiers.
_is_code = regex.compile(r"[\p{N}_@#$%+=<>{}|\\^~`]|:/|/\w+/|\w\.\w|&\w|^(?:/|--?|\.)\w").search
# Only those that are not also words or parts of words, as `mix` and `li` are.
_is_roman_numeral = re.compile(r"(?=...)(?:xc|xl|l?x{1,3})(?:ix|iv|v?i{0,3})|v?iii?").fullmatch
_is_word = regex.compile(rf"(?V1){_WORD}|{_KATAKANA}").fullmatch

_LONGEST_ACRONYM = 4


@dataclass(slots=True)
class TypedWord:
    """A span of letters. Of `l'homme` or `king's` it is the longest part, and `whole` is all."""

    start: int
    end: int
    key: str  # the span, folded
    whole: str
    is_katakana: bool
    is_name: bool  # whether its capitals suggest a name, a brand or an acronym
    has_apostrophe: bool


def typed_words(text: str) -> list[TypedWord]:
    """Find the words of a text, leaving out numbers, codes and scripts without spaces."""
    found: list[TypedWord] = []
    capitals_are_style = text.isupper() or text.istitle()
    for start, whole, is_katakana in _whole_words(text):
        span = whole
        if not is_katakana and (not whole.isalpha() or "ʼ" in whole):
            longest = max(_parts(whole), key=lambda part: len(part[0]))
            start, span = start + longest.start(), longest[0]
        if span.islower():
            is_name = False
        elif span.isupper() and 1 < len(span) <= _LONGEST_ACRONYM:
            is_name = True
        else:
            # The first word has a capital anyway.
            telling = span if found else span[1:]
            is_name = telling != telling.lower() and not capitals_are_style
        if 0 < len(key := fold(span)) <= LONGEST_WORD and not _is_roman_numeral(key):
            end = start + len(span)
            found.append(TypedWord(start, end, key, whole, is_katakana, is_name, span != whole))
    return found


def is_word(text: str) -> bool:
    """Tell whether a text is one word of the kind that is corrected, and so may be offered."""
    return (text.isascii() and text.isalpha()) or bool(_is_word(text))


def without_unspaced(text: str) -> str:
    """Put a space in place of each run of a script that is not corrected."""
    return text if text.isascii() else _UNSPACED_RUN.sub(" ", text)


def katakana_compounds(text: str) -> list[str]:
    """Fold the runs of katakana that are long enough for a tokeniser to cut into words."""
    return [] if text.isascii() else list(map(fold, _katakana_compounds(text)))


def _whole_words(text: str) -> Iterator[tuple[int, str, bool]]:
    for match in _chunks(text):
        chunk = match[0]
        if match[1] or (chunk.isascii() and chunk.isalpha()):
            yield match.start(), chunk, bool(match[1])
        elif not _is_code(chunk):
            for word in _words(chunk):
                yield match.start() + word.start(), word[0], False


def in_case_of(typed: str, meant: str, is_title: bool) -> str:
    """Give `meant`, which is in lower case, the capitals of `typed`.

    In a title, each word that comes of a split gets a capital.
    """
    if typed == typed.lower():
        return meant
    if typed.isupper():
        return meant.upper()
    if typed.istitle():
        return string.capwords(meant) if is_title else meant.capitalize()
    # As in iPhone: the letters that stay at either end keep their case.
    lower = typed.lower()
    if len(lower) != len(typed):
        return meant.capitalize() if typed[0].isupper() else meant
    head = len(commonprefix([lower, meant]))  # noqa: RUF071 - these are not paths
    tail = len(commonprefix([lower[head:][::-1], meant[head:][::-1]]))  # noqa: RUF071
    return typed[:head] + meant[head : len(meant) - tail] + typed[len(typed) - tail :]
