"""Telling scripts of whole syllables from alphabets."""

import re
from collections.abc import Sequence

from gramvec._base.arrays import Array

# Kana, ideographs, Yi and Hangul.
_SYLLABLE = re.compile("[\u3040-\u30ff\u3400-\ua48f\uac00-\ud7a3\U00020000-\U0003ffff]")
_WORDS_INSPECTED = 10_000


def is_syllabic(word: str) -> bool:
    """Tell whether a word has characters that each say as much as two or three letters."""
    return bool(_SYLLABLE.search(word))


def syllabic_share(words: Sequence[str], counts: Array) -> float:
    """Estimate the share of tokens that are syllabic, from words that are listed by frequency."""
    syllabic, counts = list(map(is_syllabic, words[:_WORDS_INSPECTED])), counts[:_WORDS_INSPECTED]
    return float(counts[syllabic].sum() / (counts.sum() or 1))
