"""The n-gram score: the mean of a TF-IDF cosine and of BM25 as a share of the query's own."""

import math
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Doubles, Ids, Longs
from gramvec._collection.lexical.dictionary import Dictionary, find_ngram, find_slot
from gramvec._collection.lexical.ngrams import Keys, cut, most_ngrams
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.strings import Strings, longest, string_at

# The rows of a query's weights, and of the sums that a record gets from them. The last is the
# share of the query's n-grams that the record has, however long it is.
COSINE, BM25, SHARE = range(3)

# BM25's usual constants, as in Lucene.
_K1, _B = 1.2, 0.75
# In a nearly empty table, an n-gram that the query lacks is told from one slot.
_SLOTS_PER_QUERY_NGRAM = 16
_MOST_SPARE_SLOTS = 1 << 16


class Tally(NamedTuple):
    """The distinct n-grams of a query and of its variants."""

    dictionary: Dictionary
    counts: Ids  # in the query itself
    credits: Doubles  # of the first text that has each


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
def cut_all(texts: Strings) -> tuple[Keys, Longs]:
    """The n-grams of folded texts end to end, and the offset of each text's."""
    keys = np.empty(most_ngrams(len(texts.text)) + 8 * len(texts.offsets), np.uint64)
    offsets = np.zeros(len(texts.offsets), np.int64)
    for index in range(len(offsets) - 1):
        offsets[index + 1] = offsets[index] + cut(string_at(texts, index), keys[offsets[index] :])
    return keys[: offsets[-1]], offsets


@allocating_kernel
def tally(keys: Keys, offsets: Longs, credits: Doubles) -> Tally:
    """Number the n-grams of a query, which is the first text, and of its variants."""
    slots = 2 * len(keys) + 1 + min(_SLOTS_PER_QUERY_NGRAM * len(keys), _MOST_SPARE_SLOTS)
    own = Dictionary(np.empty(len(keys), np.uint64), np.full(slots, ABSENT, np.int32))
    counts, firsts, size = np.zeros(len(keys), np.int32), np.empty(len(keys)), 0
    for text in range(len(credits)):
        for key in keys[offsets[text] : offsets[text + 1]]:
            slot = find_slot(own, key)
            if own.slots[slot] == ABSENT:
                own.slots[slot], own.keys[size], firsts[size] = size, key, credits[text]
                size += 1
            counts[own.slots[slot]] += text == 0
    return Tally(Dictionary(own.keys[:size], own.slots), counts[:size], firsts[:size])


@allocating_kernel
def weigh(counts: Ids, credits: Doubles, frequencies: Ids, records: int, mean: float) -> Doubles:
    """Weigh a query's n-grams. Those that no record has lower its scores, and a variant's add."""
    weights, length = np.zeros((3, len(counts))), 0
    for count in counts:
        length += count
    squares = own_bm25 = total = 1e-30
    for entry in range(len(counts)):
        rarity = idf(frequencies[entry], records)
        weight = damped(counts[entry]) * rarity if counts[entry] else credits[entry] * rarity
        weights[COSINE, entry], weights[BM25, entry] = weight * rarity, weight
        if counts[entry]:
            weights[SHARE, entry] = weight
            squares, total = squares + weight * weight, total + weight
            own_bm25 += weight * _saturated(counts[entry], length, mean)
    for entry in range(len(counts)):
        weights[COSINE, entry] /= math.sqrt(squares)
        weights[BM25, entry] /= own_bm25
        weights[SHARE, entry] /= total
    return weights


@allocating_kernel
def sum_weights(
    query_keys: Keys, slots: Ids, weights: Doubles, mean_length: float, texts: Strings
) -> Doubles:
    """Sum a query's weights in each folded text. The cosine is still to be divided by its norm."""
    query, sums = Dictionary(query_keys, slots), np.zeros((3, len(texts.offsets) - 1))
    keys = np.empty(most_ngrams(longest(texts)), np.uint64)
    counts, shared = np.zeros(len(query_keys), np.int32), np.empty(len(query_keys) + 1, np.int32)
    for text in range(len(texts.offsets) - 1):
        length, found = cut(string_at(texts, text), keys), 0
        for key in keys[:length]:
            entry = find_ngram(query, key)
            if entry != ABSENT:
                shared[found] = entry
                found += counts[entry] == 0
                counts[entry] += 1
        for entry in shared[:found]:
            count, counts[entry] = counts[entry], 0
            sums[COSINE, text] += weights[COSINE, entry] * damped(count)
            sums[BM25, text] += weights[BM25, entry] * _saturated(count, length, mean_length)
            sums[SHARE, text] += weights[SHARE, entry]
    return sums
