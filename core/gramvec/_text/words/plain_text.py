"""A kernel for plain text: Latin, Greek and Cyrillic letters, digits and common punctuation.

There a boundary depends only on the characters on either side, so the kernel gets ICU's result at
the speed of a copy. It sets every other chunk (a run between white space) aside for ICU itself.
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
from gramvec._native.utf8 import read_character
from gramvec._text.splitting import END_OF_TEXT, SEPARATORS
from gramvec._text.words.folding import TURKISH_LETTERS, fold

_END_OF_TEXT_BYTE = END_OF_TEXT[0]
_PERCENT_BYTE, _B_BYTE = b"%b"
# Punctuation leaves a tab, so that the start of its chunk can still be found in the output.
_GAP_BYTE, _SPACE_BYTE, _NEWLINE_BYTE = b"\t \n"

# What a character is, as bits. One with none of them needs ICU.
_LETTER, _DIGIT, _PUNCTUATION = 1, 2, 4
_JOINS_LETTERS, _JOINS_DIGITS, _JOINS_ALL, _MAY_LEAD, _MAY_END = 8, 16, 32, 64, 128
_PUNCTUATION_KINDS = {
    '!"$%&()*/<=>?@[\\]^`{|}~¡¿«»°£§‐‑–—―“”„•…\u00a0': 0,
    "'‘’.": _JOINS_LETTERS | _JOINS_DIGITS,
    ":": _JOINS_LETTERS,
    ",;": _JOINS_DIGITS,
    "_": _JOINS_ALL,
    ".-": _MAY_LEAD,
    "+#": _MAY_END,
}
_ALPHABETS = (range(0x41, 0x2B0), range(0x386, 0x530), range(0x1E00, 0x1F00))
_TABLE_SIZE = 0x2030
_BYTE = np.dtype(np.uint8)


class _Characters(NamedTuple):
    copied: Bytes  # by byte: what it always becomes, or else 0
    kinds: Bytes  # by code point
    folded: Ids  # by code point: UTF-8, with the first byte lowest


def segment_plain(text: bytes) -> tuple[bytes, list[bytes]]:
    """Segment UTF-8, and list the chunks that need ICU. `%b` stands in the place of each."""
    room = np.empty(3 * len(text) + 1, _BYTE)
    written, set_aside = _bound_kernel()(text, room)
    aside = room[2 * len(text) :][:set_aside].tobytes().split() if set_aside else []
    return room[:written].tobytes(), aside


@functools.cache
def _bound_kernel() -> Callable[[bytes, Bytes], tuple[int, int]]:
    return bind(_segment, _describe_characters(), example=(b"", np.empty(0, _BYTE)))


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
            if mark.isascii() and not kind:
                copied[ord(mark)] = _GAP_BYTE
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
    point, following = read_character(text, position)
    size = following - position
    kind = characters.kinds[point] if point < _TABLE_SIZE else 0
    if not kind & _PUNCTUATION:
        return characters.folded[point] if kind else 0, size
    before = _kind_at(characters, text, position - 1)
    after = _kind_at(characters, text, position + size)
    follows_word, precedes_word = before & (_LETTER | _DIGIT), after & (_LETTER | _DIGIT)
    if kind & _JOINS_ALL:
        return characters.folded[point] if follows_word and precedes_word else 0, size
    shared = before & after
    if (kind & _JOINS_LETTERS and shared & _LETTER) or (kind & _JOINS_DIGITS and shared & _DIGIT):
        return characters.folded[point], size
    may_lead = kind & _MAY_LEAD and precedes_word and not follows_word
    if may_lead or (kind & _MAY_END and before & _LETTER):
        return 0, size
    return _GAP_BYTE, size


@inline
def _copy_run(copied: Bytes, text: Bytes, output: Bytes) -> int:
    """Copy bytes up to the first that depends on its neighbours, and count them."""
    for position in range(len(text)):
        byte = copied[text[position]]
        if not byte:
            return position
        output[position] = byte
    return len(text)


@inline
def _ends_chunk(copied: int) -> bool:
    return copied in (_SPACE_BYTE, _NEWLINE_BYTE, _END_OF_TEXT_BYTE)


@inline
def _chunk_around(characters: _Characters, text: bytes, position: int) -> tuple[int, int]:
    start = end = position
    while start and not _ends_chunk(characters.copied[text[start - 1]]):
        start -= 1
    while end < len(text) and not _ends_chunk(characters.copied[text[end]]):
        end += 1
    return start, end


@inline
def _leave_placeholder(output: Bytes, written: int) -> int:
    """Put `%b` in place of what was written of the present chunk."""
    while written and not _ends_chunk(output[written - 1]):
        written -= 1
    output[written], output[written + 1] = _PERCENT_BYTE, _B_BYTE
    return written + 2


@kernel
def _segment(characters: _Characters, text: bytes, room: Bytes) -> tuple[int, int]:
    """Fill `room` with the output and, behind it, the chunks set aside. Return their sizes."""
    output, aside = room[: 2 * len(text)], room[2 * len(text) :]
    position = written = set_aside = 0
    while True:
        copied = _copy_run(characters.copied, as_array(text)[position:], output[written:])
        position, written = position + copied, written + copied
        if position == len(text):
            break
        replacement, size = _replacement(characters, text, position)
        if not replacement:
            written = _leave_placeholder(output, written)
            start, position = _chunk_around(characters, text, position)
            for index in range(start, position):
                aside[set_aside + index - start] = text[index]
            set_aside += position - start + 1
            aside[set_aside - 1] = _SPACE_BYTE
            continue
        position += size
        while replacement:
            output[written] = replacement & 0xFF
            replacement >>= 8
            written += 1
    return written, set_aside
