"""Hashing words ahead of their counting, which any thread can do.

Words are read eight bytes at a time, so most take one step and no branch on their length.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Ids, Longs, frozen
from gramvec._native.jit import kernel
from gramvec._native.wide_reads import eight_bytes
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


@kernel
def _fill_hashes(words: HashedWords) -> None:
    for index in range(len(words.ids)):
        start, end, hashed = words.starts[index], words.ends[index], np.uint64(0)
        while start < end:
            hashed = mix(hashed ^ eight_bytes(words.text, start, end))
            start += 8
        words.hashes[index] = hashed
