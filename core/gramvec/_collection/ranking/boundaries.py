"""Where the words of a folded text start and end."""

import numpy as np

from gramvec._base.arrays import Bytes
from gramvec._native.jit import brief_kernel, inline
from gramvec._native.utf8 import read_character
from gramvec._text.scripts import is_syllable

# Folding leaves nothing below the digits but marks between words, and these in this order.
SPACE, _COMMA, _HYPHEN, _SLASH, ZERO, _NINE = b" ,-/09"
_THOUSAND_DIGITS = 3


@inline
def is_unspaced(point: int) -> bool:
    """Tell the scripts in which a word can start at any character."""
    if point < 0x0E00:
        return False
    is_thai_to_myanmar, is_khmer = point <= 0x109F, 0x1780 <= point <= 0x17FF
    return is_thai_to_myanmar or is_khmer or is_syllable(point)


@inline
def is_digit_at(text: Bytes, position: int) -> bool:
    return bool(0 <= position < len(text) and ZERO <= text[position] <= _NINE)


@inline
def is_within_number(text: Bytes, position: int) -> bool:
    """Tell the mark in 2.5, 1/2 or 0.125 from those between groups, as in 1,000 or 030/555."""
    mark = text[position]
    if not _COMMA <= mark <= _SLASH or mark == _HYPHEN or not is_digit_at(text, position - 1):
        return False
    digits = 0
    while digits < _THOUSAND_DIGITS and is_digit_at(text, position + 1 + digits):
        digits += 1
    follows_zero = text[position - 1] == ZERO and not is_digit_at(text, position - 2)
    return bool(digits > 0 and (digits < _THOUSAND_DIGITS or follows_zero))


@inline
def word_end(text: Bytes, position: int) -> int:
    """Go on to the end of a word in a script with spaces."""
    while position < len(text):
        point, following = read_character(text, position)
        if is_unspaced(point) or (point < ZERO and not is_within_number(text, position)):
            break
        position = following
    return min(position, len(text))


@inline
def run_end(text: Bytes, position: int, limit: int) -> int:
    """Go on to the end of a run of characters in scripts without spaces, or to `limit`."""
    while position < min(limit, len(text)):
        point, following = read_character(text, position)
        if not is_unspaced(point):
            break
        position = following
    return min(position, len(text))


@brief_kernel
def word_spans(folded: bytes, most: int) -> list[tuple[int, int, bool]]:
    """List the first words and unspaced runs: the start, the end, and whether it is a run."""
    text, position = np.frombuffer(folded, np.uint8), 0
    spans = [(0, 0, False)][:0]
    while position < len(text) and len(spans) < most:
        if text[position] < ZERO:
            position += 1
            continue
        start, is_run = position, is_unspaced(read_character(text, position)[0])
        position = run_end(text, start, len(text)) if is_run else word_end(text, start)
        spans.append((start, position, is_run))
    return spans
