"""Telling scripts of whole syllables from alphabets."""

import re
from collections.abc import Sequence

from gramvec._base.arrays import Array
from gramvec._native.jit import inline

# Kana, ideographs, Yi and Hangul. The n-grams that collections store depend on these ranges.
_FIRST, _LAST, _FIRST_RARE, _LAST_RARE = 0x3005, 0xD7A3, 0x20000, 0x3FFFF
_SYLLABLE = re.compile(f"[{_FIRST:c}-{_LAST:c}{_FIRST_RARE:c}-{_LAST_RARE:c}]")
_WORDS_INSPECTED = 10_000


@inline
def is_syllable(point: int) -> bool:
    """Tell whether a character says as much as two or three letters."""
    return point >= _FIRST and (point <= _LAST or _FIRST_RARE <= point <= _LAST_RARE)


@inline
def is_kana(point: int) -> bool:
    return 0x3040 <= point <= 0x30FF


def is_syllabic(word: str) -> bool:
    """Tell whether any character of a word is a syllable."""
    return bool(_SYLLABLE.search(word))


def syllabic_share(words: Sequence[str], counts: Array) -> float:
    """Estimate the share of tokens that are syllabic, from words that are listed by frequency."""
    syllabic, counts = list(map(is_syllabic, words[:_WORDS_INSPECTED])), counts[:_WORDS_INSPECTED]
    return float(counts[syllabic].sum() / (counts.sum() or 1))
