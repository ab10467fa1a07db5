"""The spelling score: the mean of a TF-IDF cosine and of BM25 as a share of the query's own."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids
from gramvec._collection.lexical.dictionary import Dictionary, find_ngram, find_slot
from gramvec._collection.lexical.ngrams import cut, most_ngrams
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.strings import Strings, longest, string_at

Scores = NDArray[np.float64]

_K1, _B = 1.2, 0.75
# In a nearly empty table, an n-gram that the query lacks is told from one slot.
_SLOTS_PER_QUERY_NGRAM = 16
_MOST_SPARE_SLOTS = 1 << 16


class Query(NamedTuple):
    """A query's distinct n-grams, and what each adds to either half of the score."""

    dictionary: Dictionary
    frequencies: Ids  # in how many records each occurs
    cosine_weights: Scores
    bm25_weights: Scores


@inline
def idf(frequency: int, records: int) -> float:
    return math.log((records + 1) / (frequency + 1)) + 1


@inline
def damped(count: int) -> float:
    """What `count` occurrences in one text weigh in the cosine."""
    return 1.0 if count == 1 else 1 + math.log(count)


@inline
def _saturated(count: int, length: int, mean_length: float) -> float:
    """What `count` occurrences in a text of `length` n-grams weigh in BM25."""
    return count / (count + _K1 * (1 - _B + _B * length / mean_length))


@allocating_kernel
def count_query(folded: Bytes) -> tuple[Dictionary, Ids]:
    """Return a query's distinct n-grams, and how often it has each."""
    keys = np.empty(most_ngrams(len(folded)), np.uint64)
    length = cut(folded, keys)
    slots = 2 * length + 1 + min(_SLOTS_PER_QUERY_NGRAM * length, _MOST_SPARE_SLOTS)
    own = Dictionary(np.empty(length, np.uint64), np.full(slots, ABSENT, np.int32))
    counts, size = np.zeros(length, np.int32), 0
    for key in keys[:length]:
        slot = find_slot(own, key)
        if own.slots[slot] == ABSENT:
            own.slots[slot], own.keys[size] = size, key
            size += 1
        counts[own.slots[slot]] += 1
    return Dictionary(own.keys[:size], own.slots), counts[:size]


@allocating_kernel
def weigh_query(
    counts: Ids, frequencies: Ids, records: int, mean_length: float
) -> tuple[Scores, Scores]:
    """Weigh a query's n-grams. Those that no record has lower all its scores, as they should."""
    size, length = len(counts), counts.sum()
    cosine_weights, bm25_weights = np.empty(size), np.empty(size)
    squares = own_bm25 = 0.0
    for entry in range(size):
        rarity = idf(frequencies[entry], records)
        weight = damped(counts[entry]) * rarity
        cosine_weights[entry], bm25_weights[entry] = weight * rarity, weight
        squares += weight * weight
        own_bm25 += weight * _saturated(counts[entry], length, mean_length)
    for entry in range(size):
        cosine_weights[entry] /= math.sqrt(squares)
        bm25_weights[entry] /= own_bm25
    return cosine_weights, bm25_weights


@allocating_kernel
def score_records(texts: Strings, norms: Floats, mean_length: float, query: Query) -> Scores:
    """Score records exactly, from their folded texts."""
    keys, scores = np.empty(most_ngrams(longest(texts)), np.uint64), np.zeros(len(norms))
    counts = np.zeros(len(query.frequencies), np.int32)
    shared = np.empty(len(query.frequencies) + 1, np.int32)
    for place in range(len(norms)):
        length, found = cut(string_at(texts, place), keys), 0
        for key in keys[:length]:
            entry = find_ngram(query.dictionary, key)
            if entry != ABSENT:
                shared[found] = entry
                found += counts[entry] == 0
                counts[entry] += 1
        product = bm25 = 0.0
        for entry in shared[:found]:
            product += query.cosine_weights[entry] * damped(counts[entry])
            bm25 += query.bm25_weights[entry] * _saturated(counts[entry], length, mean_length)
            counts[entry] = 0
        if found:
            scores[place] = (min(product / norms[place], 1.0) + min(bm25, 1.0)) / 2
    return scores
