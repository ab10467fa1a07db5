"""Many strings in two flat arrays, which compiled code can read."""

from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

import numpy as np

from gramvec._base.arrays import Bytes, Longs, frozen
from gramvec._native.intrinsics import prefetch_item
from gramvec._native.jit import allocating_kernel, inline, pasted
from gramvec._native.word_lists import NOT_TEXT, encode_list


class Strings(NamedTuple):
    """UTF-8 strings end to end: string i is `text[offsets[i]:offsets[i + 1]]`."""

    text: Bytes
    offsets: Longs


class HoldsStrings(Protocol):
    @property
    def text(self) -> Bytes: ...
    @property
    def offsets(self) -> Longs: ...


def pack(strings: Sequence[bytes]) -> Strings:
    """Lay encoded strings end to end."""
    # NumPy's own sum would take several microseconds, however few the strings.
    offsets = array("q", accumulate(map(len, strings), initial=0)).tobytes()
    return Strings(np.frombuffer(b"".join(strings), np.uint8), np.frombuffer(offsets, np.int64))


def pack_words(words: list[str]) -> Strings:
    """Encode and `pack`. Raises what `str.encode` does."""
    text, offsets = encode_list(id(words))
    if offsets[-1] == NOT_TEXT:
        return pack(list(map(str.encode, words)))
    return Strings(frozen(text), frozen(offsets))


def take_strings(strings: Strings, chosen: Longs) -> Strings:
    """Copy the strings at these places."""
    text, offsets = _take(frozen(strings.text), frozen(strings.offsets), frozen(chosen))
    return Strings(frozen(text), frozen(offsets))


@allocating_kernel
def _take(text: Bytes, offsets: Longs, chosen: Longs) -> tuple[Bytes, Longs]:
    ends = np.zeros(len(chosen) + 1, np.int64)
    for place, index in enumerate(chosen):
        prefetch_item(text, offsets[index])
        prefetch_item(text, offsets[index + 1] - 1)
        ends[place + 1] = ends[place] + len(text[offsets[index] : offsets[index + 1]])
    taken = np.empty(ends[-1], np.uint8)
    for place, index in enumerate(chosen):
        source, target = text[offsets[index] : offsets[index + 1]], taken[ends[place] :]
        for position in range(len(source)):
            target[position] = source[position]
    return taken, ends


@pasted
def string_at(strings: HoldsStrings, index: int) -> Bytes:
    return strings.text[strings.offsets[np.uint64(index)] : strings.offsets[np.uint64(index + 1)]]


@inline
def longest(strings: Strings) -> int:
    """Measure the longest string, in bytes."""
    length = 0
    for index in range(len(strings.offsets) - 1):
        length = max(length, strings.offsets[index + 1] - strings.offsets[index])
    return length
