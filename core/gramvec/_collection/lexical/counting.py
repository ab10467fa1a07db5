"""The first pass over the records: in how many of them each n-gram occurs."""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Ids
from gramvec._collection.lexical.dictionary import Dictionary, fill_slots, find_slot
from gramvec._collection.lexical.ngrams import cut, most_ngrams
from gramvec._native.jit import allocating_kernel
from gramvec._store.draft import Draft
from gramvec._tables.strings import Strings, longest, string_at

_FIRST_CAPACITY = 1 << 12
_SLOTS_PER_NGRAM = 3


class _Table(NamedTuple):
    dictionary: Dictionary
    frequencies: Ids
    last_rows: Ids  # the last record that had each n-gram


class NgramCounter:
    """Counts the n-grams of folded texts. Memory grows with the number of distinct ones.

    Attributes:
        texts: The number of texts.
        total: The number of n-grams in them, repeats included.
    """

    def __init__(self) -> None:
        self.texts = self.total = self._size = 0
        no_ids = np.empty(0, np.int32)
        self._table = _Table(Dictionary(np.empty(0, np.uint64), no_ids), no_ids, no_ids)
        self._resize(_FIRST_CAPACITY)

    def add(self, texts: Strings) -> None:
        done, count = 0, len(texts.offsets) - 1
        while done < count:
            done, self._size, added = _count(self._table, self._size, texts, done, self.texts)
            self.total += added
            if done < count:
                self._resize(2 * self._size)
        self.texts += count

    def write(self, draft: Draft) -> None:
        self._resize(self._size)
        draft.write_array("ngram_keys", self._table.dictionary.keys)
        draft.write_array("ngram_slots", self._table.dictionary.slots)
        draft.write_array("ngram_frequencies", self._table.frequencies)

    def _resize(self, capacity: int) -> None:
        (keys, _), frequencies, last_rows = self._table
        slots = np.full(_SLOTS_PER_NGRAM * capacity, ABSENT, np.int32)
        dictionary = Dictionary(np.resize(keys, capacity), slots)
        fill_slots(dictionary, self._size)
        self._table = _Table(
            dictionary, np.resize(frequencies, capacity), np.resize(last_rows, capacity)
        )


@allocating_kernel
def _count(
    table: _Table, size: int, texts: Strings, start: int, first_row: int
) -> tuple[int, int, int]:
    """Count texts from `start` until the table is full. A text may safely be started again.

    Return the next text, the number of distinct n-grams, and the n-grams in the finished texts.
    """
    dictionary, frequencies, last_rows = table
    keys, total = np.empty(most_ngrams(longest(texts)), np.uint64), 0
    for index in range(start, len(texts.offsets) - 1):
        count, row = cut(string_at(texts, index), keys), first_row + index
        for key in keys[:count]:
            slot = np.uint64(find_slot(dictionary, key))
            if dictionary.slots[slot] == ABSENT:
                if size == len(frequencies):
                    return index, size, total
                dictionary.slots[slot], dictionary.keys[size] = size, key
                frequencies[size], last_rows[size] = 0, ABSENT
                size += 1
            ngram = np.uint32(dictionary.slots[slot])
            frequencies[ngram] += last_rows[ngram] != row
            last_rows[ngram] = row
        total += count
    return len(texts.offsets) - 1, size, total
