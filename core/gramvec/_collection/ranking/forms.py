"""Telling whether two folded words are forms of one word, in whatever language they are."""

import functools
import os.path
import unicodedata
from importlib import resources

import regex
import Stemmer

# What a form counts for, where the word as typed counts 1. All are set by judgement.
BY_FIRST_STEMMER, AS_IRREGULAR, _BY_OTHER_STEMMER, _BY_CHANGED_STEM = 0.9, 0.85, 0.65, 0.7
# By another stemmer, if one word is the other's stem: Bücher is nearer to Buch than to Buche.
AS_BARE_STEM = 0.75
_BY_START, _AS_PART = 0.8, 0.6
_VOICINGS = [set(pair) for pair in ("fv", "sz", "cz", "pb", "kg")]
_ENDING = regex.compile(r"(?r)[\p{Hiragana}\p{Hangul}ー]+$")
_common_start = os.path.commonprefix
LONGEST_WORD = 40
_SHORTEST_STEM, _SHORTEST_BASE, USUAL_ENDING = 3, 5, 3  # letters
_MOST_REMEMBERED = 1 << 11

# Records seldom say what language they are in, and often mix several. So every Snowball stemmer
# of a word's script is asked, and the first, which has the most writers, is trusted most.
_LANGUAGES = {
    "LATIN": """english german french spanish portuguese italian dutch polish czech swedish danish
        norwegian finnish turkish hungarian romanian serbian lithuanian estonian""",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic persian",
    "ARMENIAN": "armenian",
    "DEVANAGARI": "hindi nepali",
    "HEBREW": "yiddish",
    "TAMIL": "tamil",
}


@functools.cache
def _stemmers(script: str) -> list[Stemmer.Stemmer]:
    # Without its own cache, a stemmer does all its work under the GIL, so threads may share it.
    return [Stemmer.Stemmer(language, 0) for language in _LANGUAGES.get(script, "").split()]


def _stemmers_for(word: str, any_language: bool) -> list[Stemmer.Stemmer]:
    return _stemmers(unicodedata.name(word[0], "").partition(" ")[0])[: None if any_language else 1]


@functools.lru_cache(_MOST_REMEMBERED)
def stems(word: str, any_language: bool) -> tuple[str, ...]:
    """What each stemmer makes of a word. Codes and numbers have no stems."""
    if any(map(str.isdigit, word)):
        return ()
    return tuple([stemmer.stemWord(word) for stemmer in _stemmers_for(word, any_language)])


@functools.lru_cache(_MOST_REMEMBERED)
def shared_start(word: str, any_language: bool) -> str | None:
    """What all forms of a word start with, or None if it has none."""
    if len(word) < _SHORTEST_STEM and word.isalpha():
        return None
    if not (found := stems(word, any_language)):
        return word
    # A stem's last letter may change, as in knife and knives.
    kept = min(min(map(len, found)) - 1, len(_common_start([word, *found])))
    may_change_early = any_language and _SHORTEST_STEM < len(word) <= _SHORTEST_STEM + 2  # luces
    return word[: max(kept, _SHORTEST_STEM - may_change_early)]


@functools.lru_cache(_MOST_REMEMBERED)
def form_credit(typed: str, word: str, any_language: bool) -> float:
    """How much `word` counts for as a form of `typed`, from 0 to 1."""
    following = word[len(typed) : len(typed) + 1] if word.startswith(typed) else ""
    if following.isalnum() and following.isdigit() != typed[-1].isdigit():
        return _AS_PART  # 16 in 16GB
    if not _SHORTEST_STEM <= len(word) <= LONGEST_WORD:
        return 0.0
    is_base = typed.startswith(word) and len(word) >= max(_SHORTEST_BASE, len(typed) - USUAL_ENDING)
    credit, stemmers = _AS_PART * is_base, _stemmers_for(typed, any_language)  # child, children
    for place, stem in enumerate(stems(typed, any_language)):
        if len(stem) < _SHORTEST_STEM or (place and not _is_near(stem, typed, word)):
            continue
        if (other := stemmers[place].stemWord(word)) == stem:
            if not place or stem in (typed, word):
                return AS_BARE_STEM if place else BY_FIRST_STEMMER
            credit = max(credit, _BY_OTHER_STEMMER)
        elif _is_changed_stem(stem, other) and len(word) != len(typed):
            credit = _BY_CHANGED_STEM
    return credit


@functools.cache
def irregular_forms() -> dict[str, str]:
    """The English plurals that no stemmer knows with their singulars, in both directions."""
    text = resources.files(__package__).joinpath("irregular_plurals.txt").read_text("utf-8")
    pairs = [line.split() for line in text.splitlines() if not line.startswith("#")]
    return dict(pairs) | {plural: singular for singular, plural in pairs}


def _is_near(stem: str, typed: str, word: str) -> bool:
    """Rule out the words that a stem cannot be of, and a scrap that is left of a long word."""
    is_scrap = len(stem) == _SHORTEST_STEM and len(typed) >= 2 * _SHORTEST_STEM
    return word.startswith(stem[:-1]) and not (is_scrap and word == stem)


def _is_changed_stem(first: str, second: str) -> bool:
    """Tell whether two stems differ only in the voicing of their last consonant."""
    return first[:-1] == second[:-1] and {first[-1], second[-1]} in _VOICINGS


def unspaced_start(word: str) -> str | None:
    """`shared_start` in a script without spaces, where only kana and Hangul make endings."""
    kept = max(len(_ENDING.sub("", word)), len(word) // 2 + (len(word) > 2))
    return word[:kept] if 0 < kept < len(word) else None


def unspaced_credit(typed: str, word: str) -> float:
    return _BY_START * len(_common_start([typed, word])) / len(typed)
