"""Cutting a folded text into the character n-grams by which spellings are compared.

Stored collections depend on every rule here: a change needs a new format version.
"""

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes
from gramvec._native.jit import inline, kernel
from gramvec._native.utf8 import read_character
from gramvec._text.scripts import is_kana, is_syllable

Keys = NDArray[np.uint64]

# Folded text has only these below the digits, and control characters between lines and fields.
# Joints are what it keeps of punctuation: all from the comma to the slash.
_SPACE, _PLUS, _SHARP, _COMMA, _ZERO, _NINE = b" +#,09"

# A window holds the last three code points, in 21 bits each. That is a 3-gram's key as it is.
_BITS = np.uint64(21)
_WINDOW, _LAST = np.uint64(2**63 - 1), np.uint64(2**21 - 1)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_NOTHING = np.uint64(0)


@kernel
def most_ngrams(text_bytes: int) -> int:
    """The room that `cut` needs."""
    return 5 * text_bytes + 8


@inline
def _is_letter(point: int) -> bool:
    """Tell letters and digits from syllables and from the marks between words."""
    return point >= _ZERO and not is_syllable(point)


@inline
def _is_digit(point: int | np.int64) -> bool:
    return bool(_ZERO <= point <= _NINE)


@inline
def _is_joint(point: int) -> bool:
    return bool(_COMMA <= point < _ZERO)


@inline
def _extend(window: np.uint64, point: int, keys: Keys, count: int) -> tuple[np.uint64, int]:
    """Move the window on, and add the 3-gram and the 4-gram that end in `point`."""
    moved = (window << _BITS | np.uint64(point)) & _WINDOW
    keys[count] = moved
    count += window >> _BITS != _NOTHING
    keys[count] = window * _ODD + np.uint64(point)
    return moved, count + (window >> _BITS >> _BITS != _NOTHING)


@inline
def _cut_word(
    text: Bytes, position: int, joins: bool, keys: Keys, count: int
) -> tuple[int, np.uint64, int]:
    """Cut the word at `position`, with a space on either side, and add the whole word too.

    With `joins`, read past joints. Return the word's end, its last window, and the new count.
    """
    window, whole = np.uint64(_SPACE), _ODD
    while position < len(text):
        point, following = read_character(text, position)
        if _is_letter(point):
            window, count = _extend(window, point, keys, count)
            whole = (whole ^ np.uint64(point)) * _ODD
        elif not (joins and _is_joint(point)):
            if point == _PLUS or point == _SHARP:  # noqa: SIM109 - so that C++ is not C#
                count = _extend(window, point, keys, count)[1]
            break
        position = following
    count = _extend(window, _SPACE, keys, count)[1]
    keys[count] = whole
    return position, window, count + 1


@inline
def _bridge(window: np.uint64, text: Bytes, position: int, keys: Keys, count: int) -> int:
    """Add the n-grams that would span the gap, if the word at `position` began without one."""
    first, position = read_character(text, position)
    second = read_character(text, position)[0] if position < len(text) else _SPACE
    window, count = _extend(window, first, keys, count)
    return _extend(window, second if _is_letter(second) else _SPACE, keys, count)[1]


@inline
def _cut_syllables(text: Bytes, position: int, keys: Keys, count: int) -> tuple[int, int]:
    """Cut a run of syllables into ones and twos. Gaps are ignored, since writers differ on them."""
    previous, first_count = 0, count
    while position < len(text):
        point, following = read_character(text, position)
        if is_syllable(point):
            keys[count] = point
            count += not is_kana(point)
            keys[count] = previous << 21 | point
            count += previous != 0
            previous = point
        elif point != _SPACE and not _is_joint(point):
            break
        position = following
    # A kana says too little to count singly, unless it is all there is.
    return position, max(count, first_count + 1)


@inline
def _joins_words(text: Bytes, position: int) -> bool:
    """Tell whether the word that ends at `position` goes on after one or more joints."""
    end = position
    while end < len(text) and _is_joint(text[end]):
        end += 1
    return position < end < len(text) and _is_letter(read_character(text, end)[0])


@inline
def _cut_joined(text: Bytes, start: int, keys: Keys, count: int) -> tuple[int, int]:
    """Cut a word with joints as if it had none. Without a digit, only the whole word is added."""
    end, _, joined_count = _cut_word(text, start, True, keys, count)
    for position in range(start, min(end, len(text))):
        if _is_digit(np.int64(text[position])):
            return end, joined_count
    keys[count] = keys[joined_count - 1]
    return end, count + 1


@kernel
def cut(text: Bytes, keys: Keys) -> int:
    """Fill `keys` with a number for each n-gram of a folded text, and return how many there are.

    KX-TG6700, Wi-Fi and F.B.I. are cut both in their parts and joined up. A gap beside a digit
    is bridged, so that "16 GB" is near "16GB", and "version 9" is more than its two words.
    """
    position = count = joined_until = 0
    previous = _NOTHING  # the last window of the word before
    while position < len(text):
        point, following = read_character(text, position)
        if point < _ZERO:
            position, previous = following, _NOTHING if point < _SPACE else previous
        elif is_syllable(point):
            position, count = _cut_syllables(text, position, keys, count)
            previous = _NOTHING
        else:
            start = position
            if previous and (_is_digit(point) or _is_digit(np.int64(previous & _LAST))):
                count = _bridge(previous, text, start, keys, count)
            position, previous, count = _cut_word(text, start, False, keys, count)
            if joined_until <= start and _joins_words(text, position):
                joined_until, count = _cut_joined(text, start, keys, count)
    return count
