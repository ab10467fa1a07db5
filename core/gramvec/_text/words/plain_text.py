"""A kernel for plain text: Latin, Greek and Cyrillic letters, digits and common punctuation.

There a boundary depends only on the characters on either side, so the kernel gets ICU's result at
the speed of a copy. It marks every other chunk (a run between white space) for ICU itself.
"""

import functools
import itertools
import string
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Bytes, Ids
from gramvec._native.intrinsics import as_array
from gramvec._native.jit import bind, inline, kernel
from gramvec._text.normalizing import read_character
from gramvec._text.splitting import SEPARATORS
from gramvec._text.words.folding import TURKISH_LETTERS, fold

# Bytes that UTF-8 never holds.
END_OF_TEXT, _MARK = b"\xfe", b"\xff"
_END_OF_TEXT_BYTE, _MARK_BYTE = END_OF_TEXT[0], _MARK[0]
# Punctuation leaves a tab, so that the start of its chunk can still be found in the output.
_GAP_BYTE, _SPACE_BYTE, _NEWLINE_BYTE = b"\t \n"

# What a character is, as bits. One with none of them needs ICU.
_LETTER, _DIGIT, _PUNCTUATION, _JOINS_LETTERS, _JOINS_DIGITS, _MAY_LEAD = 1, 2, 4, 8, 16, 32
_PUNCTUATION_KINDS = {
    '!"$%&()*/<=>?@[\\]^`{|}~¡¿«»°£§‐‑–—―“”„•…\u00a0': 0,
    "'‘’.": _JOINS_LETTERS | _JOINS_DIGITS,
    ":": _JOINS_LETTERS,
    ",;": _JOINS_DIGITS,
    ".-": _MAY_LEAD,
}
_ALPHABETS = (range(0x41, 0x2B0), range(0x386, 0x530), range(0x1E00, 0x1F00))
_TABLE_SIZE = 0x2030


class _Characters(NamedTuple):
    copied: Bytes  # by byte: an ASCII letter, digit or separator folded, or else 0
    kinds: Bytes  # by code point
    folded: Ids  # by code point: UTF-8, with the first byte lowest


def split_plain(text: bytes) -> list[bytes]:
    """Segment UTF-8. The parts are in turn segmented text and a chunk that needs ICU."""
    output = np.empty(2 * len(text) + 2, np.uint8)
    return output[: _bound_kernel()(text, output)].tobytes().split(_MARK)


@functools.cache
def _bound_kernel() -> Callable[[bytes, Bytes], int]:
    return bind(_segment, _describe_characters(), example=(b"", np.empty(0, np.uint8)))


def _describe_characters() -> _Characters:
    copied, kinds = np.zeros(256, np.uint8), np.zeros(_TABLE_SIZE, np.uint8)
    folded = np.zeros(_TABLE_SIZE, np.int32)
    alphanumeric = (string.ascii_letters + string.digits).encode()
    copied[list(alphanumeric)] = list(alphanumeric.lower())
    copied[list(SEPARATORS)] = _SPACE_BYTE
    copied[[_NEWLINE_BYTE, _END_OF_TEXT_BYTE]] = _NEWLINE_BYTE, _END_OF_TEXT_BYTE
    kinds[list(string.digits.encode())] = _DIGIT
    letters = list(filter(str.isalpha, map(chr, itertools.chain(*_ALPHABETS))))
    for letter, lower in zip(letters, fold(" ".join(letters)).split(" "), strict=True):
        # The lower case of a capital sigma, and of I in Turkish, depends on the word.
        in_context = letter in TURKISH_LETTERS + "Σ" or lower != letter.lower()
        if not in_context and len(lower.encode()) == len(letter.encode()):
            kinds[ord(letter)] = _LETTER
            folded[ord(letter)] = int.from_bytes(lower.encode(), "little")
    for marks, kind in _PUNCTUATION_KINDS.items():
        for mark in marks:
            kinds[ord(mark)] |= _PUNCTUATION | kind
            folded[ord(mark)] = ord(fold(mark)) if kind else 0
    return _Characters(copied, kinds, folded)


@inline
def _kind_at(characters: _Characters, text: bytes, position: int) -> int:
    """The kind of the character that the byte at `position` is part of."""
    if not 0 <= position < len(text) or text[position] == _END_OF_TEXT_BYTE:
        return 0
    while text[position] & 0xC0 == 0x80:
        position -= 1
    point, _ = read_character(text, position)
    return int(characters.kinds[point]) if point < _TABLE_SIZE else 0


@inline
def _replacement(characters: _Characters, text: bytes, position: int) -> tuple[int, int]:
    """What a character becomes, or 0 if it takes ICU to tell, and the character's size."""
    point, size = read_character(text, position)
    kind = characters.kinds[point] if point < _TABLE_SIZE else 0
    if not kind & _PUNCTUATION:
        return characters.folded[point] if kind else 0, size
    before = _kind_at(characters, text, position - 1)
    after = _kind_at(characters, text, position + size)
    if (kind & _JOINS_LETTERS and before & after & _LETTER) or (
        kind & _JOINS_DIGITS and before & after & _DIGIT
    ):
        return characters.folded[point], size
    if kind & _MAY_LEAD and after & (_LETTER | _DIGIT) and not before & (_LETTER | _DIGIT):
        return 0, size
    return _GAP_BYTE, size


@inline
def _ends_chunk(copied: int) -> bool:
    return copied in (_SPACE_BYTE, _NEWLINE_BYTE, _END_OF_TEXT_BYTE)


@inline
def _mark_chunk(
    characters: _Characters, text: bytes, position: int, output: Bytes, written: int
) -> tuple[int, int]:
    """Take back what was written of the chunk at `position`, and copy it between two marks."""
    while position and not _ends_chunk(characters.copied[text[position - 1]]):
        position -= 1
    while written and not _ends_chunk(output[written - 1]):
        written -= 1
    output[written] = _MARK_BYTE
    while position < len(text) and not _ends_chunk(characters.copied[text[position]]):
        written += 1
        output[written] = text[position]
        position += 1
    output[written + 1] = _MARK_BYTE
    return position, written + 2


@kernel
def _segment(characters: _Characters, text: bytes, output: Bytes) -> int:
    """Fill `output`, and return the number of bytes written."""
    text_bytes = as_array(text)
    position = written = 0
    while position < len(text):
        # Unsigned, so that no time goes on wrapping negative indices around.
        copied = characters.copied[text_bytes[np.uint64(position)]]
        if copied:
            output[np.uint64(written)] = copied
            position += 1
            written += 1
            continue
        replacement, size = _replacement(characters, text, position)
        if not replacement:
            position, written = _mark_chunk(characters, text, position, output, written)
            continue
        position += size
        while replacement:
            output[written] = replacement & 0xFF
            replacement >>= 8
            written += 1
    return written
