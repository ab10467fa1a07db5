"""Numbering and counting the n-grams of folded texts, and listing the texts that have each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Array, Ids, Longs
from gramvec._collection.lexical.dictionary import Dictionary, fill_slots, find_ngrams, find_slot
from gramvec._collection.lexical.ngrams import Keys, cut, most_ngrams
from gramvec._collection.lexical.scoring import damped
from gramvec._native.jit import allocating_kernel, kernel
from gramvec._tables.strings import Strings, longest, string_at

Postings = NDArray[np.uint16]
# The n-grams of texts end to end, the offset of each text's, and the texts' lengths.
_Listing = tuple[NDArray[np.uint32], Longs, Ids]

BLOCK_ROWS = 1 << 16

_FIRST_CAPACITY = 1 << 13
# A table that is a third full finds most keys at the first try.
_SLOTS_PER_NGRAM = 3


class Block(NamedTuple):
    """For each n-gram in at most `BLOCK_ROWS` texts, the list of the texts that have it."""

    ngrams: Longs  # those that have a list, in order
    starts: Longs  # list j is postings[starts[j]:starts[j + 1]]
    postings: Postings
    lengths: Ids  # the number of n-grams in each text, repeats included


class _Table(NamedTuple):
    dictionary: Dictionary
    frequencies: Ids
    list_sizes: Ids  # in the block that is being made


class NgramCounter:
    """Counts in how many texts each n-gram occurs. Memory grows with the distinct n-grams."""

    def __init__(self) -> None:
        self._size, no_ids = 0, np.empty(0, np.int32)
        self._table = _Table(Dictionary(np.empty(0, np.uint64), no_ids), no_ids, no_ids)
        self._resize(_FIRST_CAPACITY)

    @property
    def keys(self) -> Keys:
        """The n-grams so far, in the order of their numbers."""
        return self._table.dictionary.keys[: self._size]

    def add(self, texts: Strings) -> Block:
        """Count at most `BLOCK_ROWS` texts, and return their lists."""
        listed, offsets, lengths = self._count(texts, 1)
        sizes = self._table.list_sizes[: self._size]
        ngrams, ends = np.flatnonzero(sizes), np.cumsum(sizes, dtype=np.uint32)
        starts = np.concatenate([[0], ends[ngrams]]).astype(np.int64)
        postings = np.empty(starts[-1], np.uint16)
        _scatter(listed, offsets, ends, postings)
        return Block(ngrams, starts, postings, lengths)

    def subtract(self, texts: Strings) -> Ids:
        """Count texts that were deleted, and return their lengths."""
        return self._count(texts, -1)[2]

    def finish(self) -> tuple[Dictionary, Ids]:
        """Return the dictionary and the frequencies, without room to spare."""
        self._resize(self._size)
        return self._table.dictionary, self._table.frequencies

    def _count(self, texts: Strings, step: int) -> _Listing:
        rows, done = len(texts.offsets) - 1, 0
        # Pages take no memory until they are written.
        listed = np.empty(most_ngrams(len(texts.text)), np.uint32)
        listing = listed, np.zeros(rows + 1, np.int64), np.zeros(rows, np.int32)
        self._table.list_sizes[:] = 0
        while True:
            done, self._size = _list_ngrams(self._table, self._size, texts, done, step, listing)
            if done == rows:
                return listing
            self._resize(2 * self._size)

    def _resize(self, capacity: int) -> None:
        (keys, _), frequencies, list_sizes = self._table
        slots = np.full(_SLOTS_PER_NGRAM * capacity + 1, ABSENT, np.int32)

        def resized(array: Array) -> Array:
            return np.concatenate(
                [array[: self._size], np.zeros(capacity - self._size, array.dtype)]
            )

        self._table = _Table(
            Dictionary(resized(keys), slots), resized(frequencies), resized(list_sizes)
        )
        fill_slots(self._table.dictionary, self._size)


@allocating_kernel
def _list_ngrams(
    table: _Table, size: int, texts: Strings, first: int, step: int, listing: _Listing
) -> tuple[int, int]:
    """List the texts from `first` until the table is full, and add `step` to the frequencies.

    Return the next text, and the number of distinct n-grams.
    """
    dictionary, frequencies, list_sizes = table
    listed, offsets, lengths = listing
    keys = np.empty(most_ngrams(longest(texts)), np.uint64)
    ngrams, counts = np.empty(len(keys), np.int32), np.zeros(len(frequencies), np.int32)
    for row in range(first, len(lengths)):
        length = lengths[row] = cut(string_at(texts, row), keys)
        find_ngrams(dictionary, keys[:length], ngrams)
        end = offsets[row]
        for place in range(length):
            if ngrams[place] == ABSENT:
                slot = find_slot(dictionary, keys[place])
                if dictionary.slots[slot] == ABSENT:
                    if size == len(frequencies):
                        return row, size
                    dictionary.slots[slot], dictionary.keys[size] = size, keys[place]
                    size += 1
                ngrams[place] = dictionary.slots[slot]
            ngram = listed[np.uint64(end)] = np.uint32(ngrams[place])
            end += counts[ngram] == 0
            counts[ngram] += 1
        for ngram in listed[offsets[row] : end]:
            count, counts[ngram] = counts[ngram], 0
            frequencies[ngram] += step
            list_sizes[ngram] += 1
            # A frequent n-gram is listed several times, so that postings need no counts.
            for _ in range(1, int(damped(count) + 0.5)):
                listed[end] = ngram
                list_sizes[ngram] += 1
                end += 1
        offsets[row + 1] = end
    return len(lengths), size


@kernel
def _scatter(
    listed: NDArray[np.uint32], offsets: Longs, list_ends: NDArray[np.uint32], postings: Postings
) -> None:
    """Fill each list from its end, so that it ends up in order."""
    for row in range(len(offsets) - 2, -1, -1):
        for ngram in listed[offsets[row] : offsets[row + 1]]:
            list_ends[ngram] -= 1
            postings[list_ends[ngram]] = row
