"""Folding a text, and cutting it into the character n-grams by which spellings are compared.

Stored collections depend on every rule here: a change needs a new format version.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes
from gramvec._collection.records.values import Row, record_texts
from gramvec._native.jit import inline, kernel
from gramvec._native.utf8 import read_character
from gramvec._text.pieces import short_pieces
from gramvec._text.scripts import is_kana, is_syllable
from gramvec._text.words.folding import EMOJI_CHARACTER, fold

Keys = NDArray[np.uint64]

# Folded text keeps these below the digits, and turns all other punctuation into a joint.
_NEWLINE, _SPACE, _JOINT, _PLUS, _SHARP, _ZERO, _NINE = b"\n -+#09"
_IS_KEPT = regex.compile(rf"(?V1)[\p{{L}}\p{{M}}\p{{N}}{EMOJI_CHARACTER}\n+#]").match
_ACCENTS = regex.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans("øłđðıħ", "olddih") | str.maketrans({"æ": "ae", "œ": "oe"})
_KATAKANA, _TO_HIRAGANA = range(0x30A1, 0x30F7), -0x60
_MOST_REMEMBERED = 1 << 16

# A window holds the last three code points, in 21 bits each. That is a 3-gram's key as it is.
_BITS = np.uint64(21)
_WINDOW, _LAST = np.uint64(2**63 - 1), np.uint64(2**21 - 1)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_NOTHING = np.uint64(0)


def _fold_character(character: str) -> str:
    if not _IS_KEPT(character):
        return " " if character.isspace() else "-"
    if ord(character) in _KATAKANA:
        return chr(ord(character) + _TO_HIRAGANA)
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", character.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


class _Foldings(dict[int, str]):
    """A table for `str.translate` that fills as characters turn up."""

    def __missing__(self, point: int) -> str:
        folded = _fold_character(chr(point))
        if len(self) < _MOST_REMEMBERED:
            self[point] = folded
        return folded


_FOLDINGS = _Foldings()
_ASCII_FOLDINGS = bytes(range(128)).decode().translate(_FOLDINGS).encode() + bytes(128)


def fold_spelling(text: str) -> bytes:
    """Fold as the `words` tokeniser does, and also drop accents and write katakana as hiragana."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDINGS)
    return "".join(map(fold, short_pieces(text))).translate(_FOLDINGS).encode()


def fold_records(rows: Sequence[Row], fields: Sequence[str], _: Sequence[float]) -> list[bytes]:
    return list(map(fold_spelling, record_texts(rows, fields)))


@inline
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
        elif not (joins and point == _JOINT):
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
        elif point not in (_SPACE, _JOINT):
            break
        position = following
    # A kana says too little to count singly, unless it is all there is.
    return position, max(count, first_count + 1)


@inline
def _is_code(word: Bytes) -> bool:
    """Tell whether a word has a digit, and a joint inside it."""
    has_digit, has_joint = _is_digit(np.int64(word[0])), False
    for position in range(1, len(word)):
        has_digit |= _is_digit(np.int64(word[position]))
        has_joint |= word[position - 1] == _JOINT and word[position] != _JOINT
    return has_digit and has_joint


@kernel
def cut(text: Bytes, keys: Keys) -> int:
    """Fill `keys` with a number for each n-gram of a folded text, and return how many there are.

    A code such as KX-TG6700 is cut both in its parts and joined up. A gap beside a digit is
    bridged, so that "16 GB" is near "16GB", and "version 9" is more than its two words.
    """
    position = count = joined_until = 0
    previous = _NOTHING  # the last window of the word before
    while position < len(text):
        point, following = read_character(text, position)
        if point < _ZERO:
            position, previous = following, _NOTHING if point == _NEWLINE else previous
        elif is_syllable(point):
            position, count = _cut_syllables(text, position, keys, count)
            previous = _NOTHING
        else:
            start = position
            if previous and (_is_digit(point) or _is_digit(np.int64(previous & _LAST))):
                count = _bridge(previous, text, start, keys, count)
            position, previous, count = _cut_word(text, start, False, keys, count)
            if joined_until <= start and position < len(text) and text[position] == _JOINT:
                joined_until, _, joined_count = _cut_word(text, start, True, keys, count)
                count = joined_count if _is_code(text[start:joined_until]) else count
    return count
