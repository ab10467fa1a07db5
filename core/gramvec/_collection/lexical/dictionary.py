"""Numbering distinct n-grams, in a hash table with linear probing."""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Ids
from gramvec._collection.lexical.ngrams import Keys
from gramvec._native.jit import inline, kernel
from gramvec._tables.vocabulary import scale_hash

_ODD = np.uint64(0xD6E8FEB86659FD93)


class Dictionary(NamedTuple):
    """Each n-gram's key, by number. A slot holds a number, or `ABSENT`."""

    keys: Keys
    slots: Ids


@inline
def find_slot(dictionary: Dictionary, key: np.uint64) -> int:
    """The slot that holds `key`, or else the free one where it belongs."""
    keys, slots = dictionary
    slot = scale_hash(key * _ODD, len(slots))
    # The bounds keep a damaged table from hanging or crashing the process.
    for _ in range(len(slots)):
        entry = np.uint32(slots[np.uint64(slot)])
        if entry >= len(keys) or keys[entry] == key:
            break
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@inline
def find_ngram(dictionary: Dictionary, key: np.uint64) -> int:
    entry = int(dictionary.slots[np.uint64(find_slot(dictionary, key))])
    return entry if 0 <= entry < len(dictionary.keys) else ABSENT


@inline
def find_ngrams(dictionary: Dictionary, keys: Keys, ngrams: Ids) -> None:
    """Look up a text's keys. In a loop of their own, the waits for memory overlap."""
    for place in range(len(keys)):
        ngrams[place] = find_ngram(dictionary, keys[place])


@kernel
def fill_slots(dictionary: Dictionary, count: int) -> None:
    """Enter the first `count` keys into slots that are all free."""
    for entry in range(count):
        dictionary.slots[find_slot(dictionary, dictionary.keys[entry])] = entry


@kernel
def add_frequencies(own_keys: Keys, slots: Ids, frequencies: Ids, keys: Keys, totals: Ids) -> None:
    """Add to `totals` the frequency that one dictionary has for each of `keys`."""
    dictionary = Dictionary(own_keys, slots)
    for place in range(len(keys)):
        ngram = find_ngram(dictionary, keys[place])
        if ngram != ABSENT:
            totals[place] += frequencies[ngram]
