"""Proposing the records to score exactly, from rough sums over some n-grams' lists."""

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids, Longs
from gramvec._collection.lexical.counting import BLOCK_ROWS, Postings
from gramvec._collection.lexical.dictionary import Dictionary, find_ngrams
from gramvec._collection.lexical.ngrams import Keys
from gramvec._collection.lexical.postings import InvertedIndex
from gramvec._collection.records.filters import is_selected
from gramvec._native.intrinsics import count_bits, prefetch_item
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.rows import clear

_COMPARED_AT_ONCE = 32
_ONE = np.uint64(1)


@inline
def _find_lists(index: InvertedIndex, block: int, ngrams: Ids, bounds: Longs) -> None:
    """Find where each n-gram's list lies. In a loop of their own, the waits for memory overlap."""
    directory = index.block_lists[block]
    for place in range(len(ngrams)):
        bounds[place, 0] = bounds[place, 1] = 0
        if ngrams[place] == ABSENT:
            continue
        word, bit = ngrams[place] >> 6, _ONE << np.uint64(ngrams[place] & 63)
        number = np.int64(directory[word, 1]) + count_bits(directory[word, 0] & (bit - _ONE))
        if directory[word, 0] & bit and 0 <= number < len(index.list_starts) - 1:
            bounds[place, 0] = index.list_starts[number]
            bounds[place, 1] = index.list_starts[number + 1]
            prefetch_item(index.postings, bounds[place, 0])


@inline
def _add(postings: Postings, weight: np.float32, sums: Floats) -> None:
    for position in range(len(postings)):
        sums[postings[position]] += weight


@inline
def _replace_lowest(scores: Floats, rows: Longs, score: np.float32, row: int) -> None:
    """Put a record at the top of a heap, and sift it down. Of equals the later row goes first."""
    place = 0
    while 2 * place + 1 < len(rows):
        child = 2 * place + 1
        other = min(child + 1, len(rows) - 1)
        if (scores[other], -rows[other]) < (scores[child], -rows[child]):
            child = other
        if score <= scores[child]:
            break
        scores[place], rows[place], place = scores[child], rows[child], child
    scores[place], rows[place] = score, row


@inline
def _keep_best(
    sums: Floats, scales: Floats, first_row: int, selected: Bytes, scores: Floats, rows: Longs
) -> None:
    for start in range(0, len(scales), _COMPARED_AT_ONCE):
        some_sums = sums[start : start + _COMPARED_AT_ONCE]
        some_scales = scales[start : start + _COMPARED_AT_ONCE]
        # Few stretches hold a better record, and this loop finds that out without a branch.
        lowest, any_better = scores[0], len(some_scales) < _COMPARED_AT_ONCE
        if not any_better:
            for place in range(_COMPARED_AT_ONCE):
                any_better |= some_sums[place] * some_scales[place] > lowest
        for place in range(len(some_scales) if any_better else 0):
            score, row = some_sums[place] * some_scales[place], first_row + start + place
            if score > scores[0] and is_selected(selected, row):
                _replace_lowest(scores, rows, score, row)


@allocating_kernel
def propose(
    dictionary: Dictionary,
    index: InvertedIndex,
    start: int,
    keys: Keys,
    weights: Floats,
    selected: Bytes,
    scores: Floats,
    rows: Longs,
) -> None:
    """Put a segment's selected records whose n-grams weigh most into the heap `scores`, `rows`."""
    ngrams, bounds = np.empty(len(keys), np.int32), np.empty((len(keys), 2), np.int64)
    sums = np.empty(BLOCK_ROWS, np.float32)
    find_ngrams(dictionary, keys, ngrams)
    for block in range(len(index.block_lists)):
        first_row = max(index.block_starts[block], 0)
        scales = index.scales[first_row : index.block_starts[block + 1]][:BLOCK_ROWS]
        _find_lists(index, block, ngrams, bounds)
        clear(sums[: len(scales)])
        for place in range(len(ngrams)):
            _add(index.postings[bounds[place, 0] : bounds[place, 1]], weights[place], sums)
        _keep_best(sums, scales, start + first_row, selected, scores, rows)
