"""Telling scripts of whole syllables from alphabets."""

import re

# Kana, ideographs, Yi and Hangul.
_SYLLABLE = re.compile("[\u3040-\u30ff\u3400-\ua48f\uac00-\ud7a3\U00020000-\U0003ffff]")


def is_syllabic(word: str) -> bool:
    """Tell whether a word has characters that each say as much as two or three letters."""
    return bool(_SYLLABLE.search(word))
