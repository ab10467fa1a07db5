"""The second pass over the records: for each n-gram, the list of those that have it.

The lists are made for a segment of the records at a time. So building takes bounded memory, a
record's number takes two bytes, and a query's running sums stay in the processor's cache.
"""

import collections
import itertools
import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Floats, Ids, Longs
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._collection.lexical.dictionary import Dictionary, find_ngrams
from gramvec._collection.lexical.ngrams import cut, most_ngrams
from gramvec._collection.lexical.scoring import Statistics, damped, idf
from gramvec._native.jit import allocating_kernel, kernel
from gramvec._store.draft import Draft
from gramvec._tables.strings import Strings, longest, string_at

Postings = NDArray[np.uint16]

SEGMENT_ROWS = 1 << 16
_MOST_SEGMENT_BYTES = 1 << 23
# One thread writes all that these make.
_MOST_THREADS = 8


class _Segment(NamedTuple):
    sizes: Ids  # of each n-gram's list
    postings: Postings
    norms: Floats
    scales: Floats


def write_postings(
    draft: Draft, texts: Strings, statistics: Statistics, threads: int, progress: Progress
) -> None:
    """Write the lists of all segments, and the norm and scale of each record."""
    starts = _segment_starts(texts.offsets)
    draft.write_array("segment_starts", np.array(starts, np.int64))
    words = len(statistics.frequencies) // 64 + 1
    lists = postings = 0
    with (
        draft.appending("segment_lists", np.uint64, words, 2) as append_directory,
        draft.appending("list_starts", np.int64) as append_starts,
        draft.appending("postings", np.uint16) as append_postings,
        draft.appending("spelling_norms", np.float32) as append_norms,
        draft.appending("spelling_scales", np.float32) as append_scales,
    ):
        append_starts([0])
        segments = _segments(texts, statistics, starts, min(threads, _MOST_THREADS))
        for done, segment in enumerate(segments, 1):
            sizes = segment.sizes[segment.sizes > 0]
            append_directory([_directory(segment.sizes, words, lists)])
            append_starts(postings + np.cumsum(sizes, dtype=np.int64))
            append_postings(segment.postings)
            append_norms(segment.norms)
            append_scales(segment.scales)
            lists, postings = lists + len(sizes), postings + len(segment.postings)
            progress(ProgressEvent("indexing spellings", starts[done], starts[-1], "records"))


def _segment_starts(offsets: Longs) -> list[int]:
    starts = [0]
    while (start := starts[-1]) < len(offsets) - 1:
        fitting = int(offsets.searchsorted(offsets[start] + _MOST_SEGMENT_BYTES, "right")) - 1
        starts.append(min(max(fitting, start + 1), start + SEGMENT_ROWS))
    return starts


def _directory(sizes: Ids, words: int, first_list: int) -> NDArray[np.uint64]:
    """For each 64 n-grams: a bit for those that have a list, and the number of the first list."""
    has_list = np.pad(sizes > 0, (0, 64 * words - len(sizes)))
    bits = np.packbits(has_list, bitorder="little").view(np.uint64)
    counts = np.bitwise_count(bits).astype(np.uint64)
    return np.stack([bits, np.cumsum(counts) - counts + np.uint64(first_list)], axis=1)


def _segments(
    texts: Strings, statistics: Statistics, starts: list[int], threads: int
) -> Iterator[_Segment]:
    """Yield the segments in order, with no more in the making than there are threads."""
    rarities = _rarities(statistics.frequencies, statistics.records)
    waiting: collections.deque[Future[_Segment]] = collections.deque()
    with ThreadPoolExecutor(threads, "index") as pool:
        for start, stop in itertools.pairwise(starts):
            some = Strings(texts.text, texts.offsets[start : stop + 1])
            waiting.append(pool.submit(_invert, some, statistics.dictionary, rarities))
            if len(waiting) == threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _invert(texts: Strings, dictionary: Dictionary, rarities: Floats) -> _Segment:
    rows = len(texts.offsets) - 1
    norms, scales = np.zeros(rows, np.float32), np.zeros(rows, np.float32)
    sizes = np.zeros(len(rarities), np.int32)
    listed, ends = _list_ngrams(texts, dictionary, rarities, sizes, norms, scales)
    postings = np.empty(len(listed), np.uint16)
    _scatter(listed, ends, np.cumsum(sizes).astype(np.uint32), postings)
    return _Segment(sizes, postings, norms, scales)


@allocating_kernel
def _rarities(frequencies: Ids, records: int) -> Floats:
    rarities = np.empty(len(frequencies), np.float32)
    for ngram in range(len(frequencies)):
        rarities[ngram] = idf(frequencies[ngram], records)
    return rarities


@allocating_kernel
def _list_ngrams(
    texts: Strings,
    dictionary: Dictionary,
    rarities: Floats,
    sizes: Ids,
    norms: Floats,
    scales: Floats,
) -> tuple[NDArray[np.uint32], Longs]:
    """List the n-grams of the records end to end, and fill `sizes`, `norms` and `scales`.

    A frequent n-gram is listed several times, so that postings need no counts.
    """
    keys = np.empty(most_ngrams(longest(texts)), np.uint64)
    listed = np.empty(most_ngrams(texts.offsets[-1] - texts.offsets[0]), np.uint32)
    ends, counts = np.empty(len(norms), np.int64), np.zeros(len(rarities), np.int32)
    ngrams, end = np.empty(len(keys), np.int32), 0
    for row in range(len(norms)):
        length, start, squares = cut(string_at(texts, row), keys), end, 0.0
        find_ngrams(dictionary, keys[:length], ngrams)
        for place in range(length):
            ngram = np.uint32(ngrams[place])
            counts[ngram] += 1
            if counts[ngram] == 1:
                listed[end] = ngram
                end += 1
        for ngram in listed[start:end]:
            weight = damped(counts[ngram])
            squares += (weight * rarities[ngram]) ** 2
            counts[ngram] = 0
            sizes[ngram] += 1
            for _ in range(int(weight - 0.5)):
                listed[end] = ngram
                sizes[ngram] += 1
                end += 1
        ends[row], norms[row] = end, math.sqrt(squares)
        # The cosine falls with the norm, and BM25 about as the root of the length.
        scales[row] = (squares * length) ** -0.25 if length else 0
    return listed[:end], ends


@kernel
def _scatter(
    listed: NDArray[np.uint32], ends: Longs, list_ends: NDArray[np.uint32], postings: Postings
) -> None:
    """Fill each list from its end, so that it ends up in order."""
    for row in range(len(ends) - 1, -1, -1):
        for ngram in listed[ends[row - 1] if row else 0 : ends[row]]:
            list_ends[ngram] -= 1
            postings[list_ends[ngram]] = row
