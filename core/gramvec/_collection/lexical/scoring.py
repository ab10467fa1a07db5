"""The n-gram score: the mean of a TF-IDF cosine and of BM25 as a share of the query's own."""

import math

import numpy as np

from gramvec._base.arrays import ABSENT, Doubles, Ids, Longs
from gramvec._collection.lexical.dictionary import Dictionary, find_ngram, find_slot
from gramvec._collection.lexical.ngrams import Keys, cut, most_ngrams
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.strings import Strings, longest, string_at

# The rows of a query's weights. `_SHARE` adds up to 1 over its own n-grams.
COSINE, BM25, _SHARE, _SQUARED_IDF = range(4)

# BM25's usual constants, as in Lucene.
_K1, _B = 1.2, 0.75
# In a nearly empty table, an n-gram that the query lacks is told from one slot.
_SLOTS_PER_QUERY_NGRAM = 16
_MOST_SPARE_SLOTS = 1 << 16


@inline
def _idf(frequency: int, records: int) -> float:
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
def tally(keys: Keys, offsets: Longs, credits: Doubles) -> tuple[Keys, Ids, Ids, Doubles]:
    """Number the n-grams of a query, which is the first text, and of its variants.

    Return the arrays of a `Dictionary`, and each n-gram's count in the query and first credit.
    """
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
    return own.keys[:size], own.slots, counts[:size], firsts[:size]


@allocating_kernel
def weigh(counts: Ids, credits: Doubles, frequencies: Ids, records: int, mean: float) -> Doubles:
    """Weigh a query's n-grams. Those that no record has lower its scores, and a variant's add."""
    weights, length = np.zeros((4, len(counts))), 0
    for count in counts:
        length += count
    squares = own_bm25 = total = 1e-30
    for entry in range(len(counts)):
        rarity = _idf(frequencies[entry], records)
        weight = damped(counts[entry]) * rarity if counts[entry] else credits[entry] * rarity
        weights[COSINE, entry], weights[BM25, entry] = weight * rarity, weight
        weights[_SQUARED_IDF, entry] = rarity * rarity
        if counts[entry]:
            weights[_SHARE, entry] = weight
            squares, total = squares + weight * weight, total + weight
            own_bm25 += weight * _saturated(counts[entry], length, mean)
    for entry in range(len(counts)):
        weights[COSINE, entry] /= math.sqrt(squares)
        weights[BM25, entry] /= own_bm25
        weights[_SHARE, entry] /= total
    return weights


@allocating_kernel
def score_texts(
    query_keys: Keys, slots: Ids, weights: Doubles, mean_length: float, texts: Strings
) -> Doubles:
    """Return each folded text's n-gram score, and the share of the query's n-grams that it has.

    In a text's norm, the n-grams that the query lacks count as if they were as rare as the query's.
    That ranks as well as the true norm, which every write would put out of date.
    """
    query, scores = Dictionary(query_keys, slots), np.empty((2, len(texts.offsets) - 1))
    keys = np.empty(most_ngrams(longest(texts)), np.uint64)
    counts, shared = np.zeros(len(query_keys), np.int32), np.empty(len(query_keys) + 1, np.int32)
    usual, own = 0.0, 0
    for entry in range(len(query_keys)):
        if weights[_SHARE, entry]:
            usual, own = usual + weights[_SQUARED_IDF, entry], own + 1
    usual /= max(own, 1)
    for text in range(len(texts.offsets) - 1):
        length, found = cut(string_at(texts, text), keys), 0
        for key in keys[:length]:
            entry = find_ngram(query, key)
            if entry != ABSENT:
                shared[found] = entry
                found += counts[entry] == 0
                counts[entry] += 1
        product, bm25, share, squares = 0.0, 0.0, 0.0, length * usual
        for entry in shared[:found]:
            count, counts[entry] = counts[entry], 0
            product += weights[COSINE, entry] * damped(count)
            squares += weights[_SQUARED_IDF, entry] * damped(count) ** 2 - count * usual
            bm25 += weights[BM25, entry] * _saturated(count, length, mean_length)
            share += weights[_SHARE, entry]
        scores[0, text] = (min(product / math.sqrt(max(squares, 1)), 1) + min(bm25, 1)) / 2
        scores[1, text] = share
    return scores
