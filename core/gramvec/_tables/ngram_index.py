"""Which buckets have a row, and which n-grams occur in the vocabulary."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Ids, Longs, frozen
from gramvec._native.intrinsics import count_bits, prefetch_item
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.strings import Strings, longest, string_at
from gramvec._tables.subwords import BUCKET, IDENTITY, Subwords, hash_ngrams, most_ngrams
from gramvec._tables.vocabulary import scale_hash

Marks = NDArray[np.uint32]

_FULLEST = 0.8  # The usual limit for linear probing, past which searches grow long.


class NgramIndex(NamedTuple):
    """Finds a bucket's row, and whether an n-gram occurs in the vocabulary.

    Rows are in bucket order, so a bucket's row is the number of set bits before its own.
    """

    bitmap: NDArray[np.uint64]
    rows_before: Ids  # for each word of the bitmap
    seen: Marks  # a hash set of n-gram identities; 0 is a free slot

    def buckets(self) -> Longs:
        """The bucket of each row."""
        used = np.flatnonzero(self.bitmap)
        bits = np.flatnonzero(np.unpackbits(self.bitmap[used].view(np.uint8), bitorder="little"))
        buckets: Longs = used[bits >> 6] << 6 | bits & 63
        return buckets


@inline
def row_of_bucket(index: NgramIndex, bucket: np.uint64) -> int:
    word = bucket >> np.uint64(6)
    bit = np.uint64(1) << (bucket & np.uint64(63))
    if not index.bitmap[word] & bit:
        return ABSENT
    return int(index.rows_before[word] + count_bits(index.bitmap[word] & (bit - np.uint64(1))))


@inline
def _mark_of(identity: np.uint64) -> np.uint32:
    return np.uint32(identity | np.uint64(1))


@inline
def _seen_slot(seen: Marks, identity: np.uint64) -> int:
    slot = scale_hash(identity, len(seen))
    for _ in range(len(seen)):
        if seen[slot] == 0 or seen[slot] == _mark_of(identity):
            break
        slot = slot + 1 if slot + 1 < len(seen) else 0
    return slot


@inline
def prefetch_bucket(index: NgramIndex, bucket: np.uint64) -> None:
    """Start to load what `row_of_bucket` will read."""
    prefetch_item(index.bitmap, np.int64(bucket >> np.uint64(6)))  # type: ignore[arg-type]
    prefetch_item(index.rows_before, np.int64(bucket >> np.uint64(6)))  # type: ignore[arg-type]


@inline
def prefetch_identity(index: NgramIndex, identity: np.uint64) -> None:
    """Start to load what `was_seen` will read."""
    prefetch_item(index.seen, scale_hash(identity, len(index.seen)))


@inline
def was_seen(index: NgramIndex, identity: np.uint64) -> bool:
    return bool(index.seen[_seen_slot(index.seen, identity)] != 0)


@allocating_kernel
def _mark_ngrams(words: Strings, subwords: Subwords, rows: NgramIndex, seen: Marks) -> bool:
    """Enter the words' n-grams in the set `seen`, and return whether they all fitted."""
    hashes = np.empty((most_ngrams(longest(words), subwords), 2), np.uint64)
    room = int(_FULLEST * len(seen))
    for index in range(len(words.offsets) - 1):
        word = string_at(words, index)
        for ngram in range(hash_ngrams(word, subwords, hashes)):
            slot = _seen_slot(seen, hashes[ngram, IDENTITY])
            if seen[slot] == 0 and row_of_bucket(rows, hashes[ngram, BUCKET]) != ABSENT:
                seen[slot] = _mark_of(hashes[ngram, IDENTITY])
                room -= 1
                if room <= 0:
                    return False
    return True


def build_ngram_index(words: Strings, subwords: Subwords, buckets: Ids | Longs) -> NgramIndex:
    """Index `buckets`, which have a row each. The n-grams of `words` in them count as seen."""
    bitmap = np.zeros(subwords.buckets // 64 + 1, np.uint64)
    np.bitwise_or.at(bitmap, buckets >> 6, np.uint64(1) << (buckets & 63).astype(np.uint64))
    rows_before = np.zeros(len(bitmap), np.int32)
    np.cumsum(np.bitwise_count(bitmap[:-1]), dtype=np.int32, out=rows_before[1:])
    index = NgramIndex(frozen(bitmap), frozen(rows_before), frozen(np.empty(0, np.uint32)))

    seen = np.zeros(16 + (4 * len(words.offsets) if subwords.maxn else 0), np.uint32)
    while not _mark_ngrams(words, subwords, index, seen):
        seen = np.zeros(len(seen) * 3 // 2, np.uint32)
    return index._replace(seen=frozen(seen))
