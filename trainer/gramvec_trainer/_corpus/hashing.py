"""Hashing words ahead of their counting, which any thread can do.

Words are read eight bytes at a time, so most take one step and no branch on their length.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Ids, Longs, frozen
from gramvec._native.jit import inline, intrinsic, kernel
from gramvec._tables.strings import Strings
from gramvec._tables.vocabulary import mix


class HashedWords(NamedTuple):
    """Word i is `text[starts[i]:ends[i]]`, and counting sets `ids[i]` unless it is negative."""

    text: Bytes
    starts: Longs
    ends: Longs
    hashes: NDArray[np.uint64]
    ids: Ids


def hash_words(words: Strings) -> HashedWords:
    ids = np.zeros(len(words.offsets) - 1, np.int32)
    return hash_spans(words.text, words.offsets[:-1], words.offsets[1:], ids)


def hash_spans(text: Bytes, starts: Longs, ends: Longs, ids: Ids) -> HashedWords:
    hashes = np.empty(len(ids), np.uint64)
    words = HashedWords(frozen(text), frozen(starts), frozen(ends), hashes, ids)
    _fill_hashes(words)
    return words


@intrinsic
def _load_eight(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], ir.IntType(64).as_pointer()), align=1)

    return types.uint64(types.int64), generate


@inline
def eight_bytes(text: Bytes, start: int, end: int) -> np.uint64:
    """Read up to eight bytes from the start of `text[start:end]`, which is not empty."""
    size = min(end - start, 8)
    if start + 8 <= len(text):
        loaded: np.uint64 = _load_eight(np.int64(text.ctypes.data) + start)
        return loaded << np.uint64(64 - 8 * size)
    gathered = np.uint64(0)
    for position in range(start, start + size):
        gathered = gathered >> np.uint64(8) | np.uint64(text[position]) << np.uint64(56)
    return gathered


@kernel
def _fill_hashes(words: HashedWords) -> None:
    for index in range(len(words.ids)):
        start, end, hashed = words.starts[index], words.ends[index], np.uint64(0)
        while start < end:
            hashed = mix(hashed ^ eight_bytes(words.text, start, end))
            start += 8
        words.hashes[index] = hashed
