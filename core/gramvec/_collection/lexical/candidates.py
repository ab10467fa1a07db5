"""Proposing the records to score exactly, from rough sums over some n-grams' lists."""

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Doubles, Floats, Ids, Longs
from gramvec._collection.lexical.counting import BLOCK_ROWS, Postings
from gramvec._collection.lexical.dictionary import Dictionary, find_ngrams
from gramvec._collection.lexical.ngrams import Keys, cut, most_ngrams
from gramvec._collection.lexical.postings import InvertedIndex
from gramvec._collection.lexical.scoring import BM25, COSINE
from gramvec._collection.records.filters import is_selected
from gramvec._native.intrinsics import CACHE_LINE, count_bits, prefetch_item
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.rows import clear
from gramvec._tables.strings import Strings, longest, string_at

# The processor reads ahead by itself only once a list is well under way.
_PREFETCHED = 512
# Rounding must not lose a record that ties with the lowest.
_ROUNDED_DOWN = 0.999
_ONE = np.uint64(1)
# An entry of the heap is the bits of a score above the row subtracted from this. So one comparison
# orders entries by score, and equals by row.
LAST_ROW = (1 << 32) - 1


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
            for end in range(2):  # Damaged bounds must not make a loop endless.
                bounds[place, end] = min(
                    max(index.list_starts[number + end], 0), len(index.postings)
                )
            prefetch_item(index.postings, bounds[place, 0])


@inline
def _add(
    postings: Postings,
    weight: np.float32,
    once: bool,
    least: np.float32,
    sums: Floats,
    passed: Postings,
    count: int,
) -> int:
    """Add to the sums of a list's records. List those that pass `least`, and count them."""
    for position in range(len(postings)):
        place = postings[position]
        if once and position and place == postings[position - 1]:
            continue
        before = sums[place]
        after = sums[place] = before + weight
        if after > least:
            passed[min(count, BLOCK_ROWS)] = place
            count += before <= least
    return count


@inline
def _offer(heap: Longs, entry: int) -> None:
    """Let an entry replace the lowest of a heap."""
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += heap[min(child + 1, len(heap) - 1)] < heap[child]
        if entry <= heap[child]:
            break
        heap[place], place = heap[child], child
    heap[place] = entry


@allocating_kernel
def propose(
    dictionary: Dictionary,
    index: InvertedIndex,
    start: int,
    top_scale: float,
    keys: Keys,
    weights: Floats,
    by_presence: bool,
    selected: Bytes,
    heap: Longs,
) -> None:
    """Put a segment's selected records whose n-grams weigh most into `heap`.

    A record scores its sum times its scale, which is at most `top_scale`. `by_presence` counts
    each n-gram once and adds 1 to the scales, so that a record's length settles only ties.
    """
    ngrams, bounds = np.empty(len(keys), np.int32), np.empty((len(keys), 2), np.int64)
    sums, passed = np.zeros(BLOCK_ROWS, np.float32), np.empty(BLOCK_ROWS + 1, np.uint16)
    flat, postings = np.float32(by_presence), index.postings
    find_ngrams(dictionary, keys, ngrams)
    for block in range(len(index.block_lists)):
        first_row, count = max(index.block_starts[block], 0), 0
        scales = index.scales[first_row : index.block_starts[block + 1]]
        lowest = np.int32(heap[0] >> 32).view(np.float32)
        least = np.float32(_ROUNDED_DOWN * lowest / (flat + top_scale))
        _find_lists(index, block, ngrams, bounds)
        for each in range(len(keys)):
            if each + 1 < len(keys):
                first, stop = bounds[each + 1, 0], bounds[each + 1, 1]
                for ahead in range(first, min(stop, first + _PREFETCHED), CACHE_LINE // 2):
                    prefetch_item(postings, ahead)
            listed = postings[bounds[each, 0] : bounds[each, 1]]
            count = _add(listed, weights[each], by_presence, least, sums, passed, count)
        for place in passed[:count]:
            prefetch_item(scales, place)
        for place in passed[:count]:
            if place < len(scales):  # Only a damaged list says otherwise.
                score, sums[place] = np.float32(sums[place] * (flat + scales[place])), 0
                row = start + first_row + place
                entry = np.int64(score.view(np.int32)) << 32 | LAST_ROW - row
                if entry > heap[0] and is_selected(selected, row):
                    _offer(heap, entry)
        if least:
            clear(sums[: len(scales)])


@allocating_kernel
def _shares(frequencies: Ids, weights: Doubles) -> Doubles:
    """Each n-gram's share of what those that some record has can add to a score."""
    shares, cosine, bm25 = np.zeros(len(frequencies)), 0.0, 0.0
    for entry in range(len(shares)):
        if frequencies[entry]:
            cosine, bm25 = cosine + weights[COSINE, entry], bm25 + weights[BM25, entry]
    for entry in range(len(shares)):
        if frequencies[entry]:
            shares[entry] = (weights[COSINE, entry] / cosine + weights[BM25, entry] / bm25) / 2
    return shares


@inline
def _hand_on(
    word: Ids, frequencies: Ids, chosen: Doubles, shares: Doubles, handed_on: Doubles
) -> None:
    """Pass the shares of a word's other n-grams to its chosen ones, or else to its rarest."""
    rarest, kept, rest = ABSENT, 0.0, 0.0
    for entry in word:
        if entry != ABSENT and frequencies[entry]:
            kept, rest, shares[entry] = kept + chosen[entry], rest + shares[entry], 0
            if rarest == ABSENT or frequencies[entry] <= frequencies[rarest]:
                rarest = entry
    for entry in word:
        if entry != ABSENT:
            handed_on[entry] += rest * (chosen[entry] / kept if kept else entry == rarest)


@allocating_kernel
def choose_lists(
    query: Dictionary,
    frequencies: Ids,
    order: Longs,
    weights: Doubles,
    words: Strings,
    limits: tuple[float, float, float],
) -> tuple[Keys, Floats]:
    """Choose the n-grams whose lists to read, rarest first, and give each its weight.

    The commonest have most of the postings and little of the weight. So lists are read until they
    hold `limits[0]` postings and the share `limits[1]` of the weight. Beyond that each of the
    query's `words` is stood for by its rarest n-gram alone, until they hold the share `limits[2]`.
    """
    shares, postings, total = _shares(frequencies, weights), 0, 0.0
    chosen = np.zeros(len(shares))
    for entry in order:
        if postings >= limits[0] and total >= limits[1]:
            break
        chosen[entry], shares[entry] = shares[entry], 0
        postings, total = postings + frequencies[entry], total + chosen[entry]
    keys, handed_on = np.empty(most_ngrams(longest(words)), np.uint64), np.zeros(len(shares))
    entries = np.empty(len(keys), np.int32)
    for word in range(len(words.offsets) - 1):
        size = cut(string_at(words, word), keys)
        find_ngrams(query, keys[:size], entries)
        _hand_on(entries[:size], frequencies, chosen, shares, handed_on)
    taken, taken_weights, count = (
        np.empty(len(order), np.uint64),
        np.empty(len(order), np.float32),
        0,
    )
    for entry in order:
        if chosen[entry] or (handed_on[entry] and total < limits[2]):
            taken[count], taken_weights[count] = query.keys[entry], chosen[entry] + handed_on[entry]
            count, total = count + 1, total + handed_on[entry]
    return taken[:count], taken_weights[:count]
