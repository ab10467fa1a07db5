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

_AT_ONCE = 256
# The processor reads ahead by itself only once a list is well under way.
_PREFETCHED = 512
# Rounding must not lose a record that ties with the lowest.
_ROUNDED_DOWN = 0.999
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
            for end in range(2):  # Damaged bounds must not make a loop endless.
                bounds[place, end] = min(
                    max(index.list_starts[number + end], 0), len(index.postings)
                )
            prefetch_item(index.postings, bounds[place, 0])


@inline
def _add(postings: Postings, weight: np.float32, sums: Floats) -> None:
    for position in range(len(postings)):
        sums[postings[position]] += weight


@inline
def _add_once(postings: Postings, weight: np.float32, sums: Floats) -> None:
    for position in range(len(postings)):
        if position == 0 or postings[position] != postings[position - 1]:
            sums[postings[position]] += weight


@inline
def _add_lists(
    postings: Postings, bounds: Longs, weights: Floats, once: bool, sums: Floats
) -> None:
    for place in range(len(weights)):
        if place + 1 < len(weights):
            start, stop = bounds[place + 1, 0], bounds[place + 1, 1]
            for ahead in range(start, min(stop, start + _PREFETCHED), CACHE_LINE // 2):
                prefetch_item(postings, ahead)
        if once:
            _add_once(postings[bounds[place, 0] : bounds[place, 1]], weights[place], sums)
        else:
            _add(postings[bounds[place, 0] : bounds[place, 1]], weights[place], sums)


@inline
def _offer(scores: Floats, rows: Longs, score: np.float32, row: int) -> None:
    """Let a record replace the lowest of a heap, if it is better. Of equals the earlier row is."""
    if (score, -row) <= (scores[0], -rows[0]):
        return
    place = 0
    while 2 * place + 1 < len(rows):
        child = 2 * place + 1
        other = min(child + 1, len(rows) - 1)
        if (scores[other], -rows[other]) < (scores[child], -rows[child]):
            child = other
        if (score, -row) <= (scores[child], -rows[child]):
            break
        scores[place], rows[place], place = scores[child], rows[child], child
    scores[place], rows[place] = score, row


@inline
def _collect(
    postings: Postings, least: np.float32, sums: Floats, places: Postings, found: Floats
) -> int:
    """Clear the sums of a list's records, keep those above `least`, and return their number."""
    count = np.uint64(0)
    for position in range(len(postings)):
        place = places[count] = postings[position]
        total = found[count] = sums[place]
        sums[place] = 0
        count += np.uint64(total > least)
    return int(count)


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
    scores: Floats,
    rows: Longs,
) -> None:
    """Put a segment's selected records whose n-grams weigh most into the heap `scores`, `rows`.

    A record scores its sum times its scale, which is at most `top_scale`. `by_presence` counts
    each n-gram once and adds 1 to the scales, so that a record's length settles only ties.
    """
    ngrams, bounds = np.empty(len(keys), np.int32), np.empty((len(keys), 2), np.int64)
    sums, flat = np.zeros(BLOCK_ROWS, np.float32), np.float32(by_presence)
    places, found = np.empty(_AT_ONCE + 1, np.uint16), np.empty(_AT_ONCE + 1, np.float32)
    find_ngrams(dictionary, keys, ngrams)
    rest = np.zeros(len(keys) + 1, np.float32)
    for place in range(len(keys) - 1, -1, -1):
        rest[place] = rest[place + 1] + weights[place]
    for block in range(len(index.block_lists)):
        first_row = max(index.block_starts[block], 0)
        scales = index.scales[first_row : index.block_starts[block + 1]]
        offset = start + first_row
        _find_lists(index, block, ngrams, bounds)
        _add_lists(index.postings, bounds, weights, by_presence, sums)
        # Reading the lists again takes less than reading every record's sum.
        for place in range(len(ngrams)):
            if rest[place] * (flat + top_scale) < _ROUNDED_DOWN * scores[0]:
                clear(sums[: len(scales)])  # No record gets in by the remaining lists alone.
                break
            postings = index.postings[bounds[place, 0] : bounds[place, 1]]
            for first in range(0, len(postings), _AT_ONCE):
                least = np.float32(_ROUNDED_DOWN * scores[0] / (flat + top_scale))
                count = _collect(postings[first : first + _AT_ONCE], least, sums, places, found)
                for each in range(count):
                    if places[each] >= len(scales):  # Only a damaged list says so.
                        continue
                    score, row = found[each] * (flat + scales[places[each]]), offset + places[each]
                    if score >= scores[0] and is_selected(selected, row):
                        _offer(scores, rows, score, row)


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
