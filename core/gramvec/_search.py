"""Nearest neighbours: FAISS or a full scan proposes candidates, and exact cosines rank them."""

import contextlib
import math
from collections.abc import Iterator

import faiss
import numpy as np

from gramvec._arrays import Floats, Ids, Longs
from gramvec._folder import Folder
from gramvec._index_file import has_lists, read_index
from gramvec._jit import bind, brief_kernel, inline
from gramvec._manifest import INDEX_FILE, damaged
from gramvec._rows import Rows, add_row, blocks, clear, dot, prefetch_row, take
from gramvec._vocabulary import ABSENT

TUNED_K = 10
# Past this many results a full scan is exact and not much slower.
_MOST_INDEXED_RESULTS = 250
_ROWS_AHEAD = 8

Found = tuple[Longs, Floats]


@contextlib.contextmanager
def faiss_threads(count: int) -> Iterator[None]:
    """The setting belongs to the calling thread, which may use FAISS for other work too."""
    previous = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(count)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(previous)


def pad(vectors: Floats) -> Floats:
    """The index codes pairs of values, so an odd dimension gets a zero column."""
    if vectors.shape[-1] % 2 == 0:
        return vectors
    return np.concatenate([vectors, np.zeros((*vectors.shape[:-1], 1), np.float32)], axis=-1)


@inline
def _cosine(vectors: Rows, norms: Floats, word: int, query: Floats, decoded: Floats) -> np.float32:
    if len(vectors.floats):
        product = dot(vectors.floats[word], query)
    else:
        clear(decoded)
        add_row(vectors, word, np.float32(1), decoded)
        product = dot(decoded, query)
    cosine = product / norms[word]
    # Zero vectors and damaged rows give NaN.
    return min(max(cosine, np.float32(-1)), np.float32(1)) if np.isfinite(cosine) else np.float32(0)


@brief_kernel
def rank_candidates(
    vectors: Rows, norms: Floats, query: Floats, ids: Longs, k: int, own_id: int
) -> Found:
    """The `k` candidates nearest to a unit query, best first, without `own_id` and `ABSENT`."""
    best, scores = np.empty(k + 1, np.int64), np.empty(k + 1, np.float32)
    decoded = np.empty(len(query), np.float32)
    count = 0
    for position in range(-_ROWS_AHEAD, len(ids)):
        if position + _ROWS_AHEAD < len(ids):
            prefetch_row(vectors, ids[position + _ROWS_AHEAD])
        word = ids[position] if position >= 0 else ABSENT
        if word == own_id or not 0 <= word < len(norms):
            continue
        score = _cosine(vectors, norms, word, query, decoded)
        place = count
        # Of equal scores the more frequent word comes first.
        while place > 0 and (score, -word) > (scores[place - 1], -best[place - 1]):
            best[place], scores[place] = best[place - 1], scores[place - 1]
            place -= 1
        best[place], scores[place] = word, score
        count = min(count + 1, k)
    return best[:count], scores[:count]


class Searcher:
    """Queries are contiguous float32 unit vectors. `excluded` are word ids."""

    def __init__(self, folder: Folder) -> None:
        self._vectors, self._norms = folder.tables.vectors, folder.tables.norms
        self._settings = folder.manifest.index
        folder.verify(INDEX_FILE)
        self._index = read_index(folder.arrays.maps[INDEX_FILE])
        if self._index.d != self._vectors.dim + self._vectors.dim % 2:
            raise damaged(folder.path, f"{INDEX_FILE} belongs to another model")
        self._has_lists = has_lists(self._index)
        if self._has_lists:
            self._index.nprobe = max(self._settings.nprobe, 1)
        example = (np.empty(0, np.float32), np.empty(0, np.int64), 0, 0)
        self._rank = bind(rank_candidates, self._vectors, self._norms, example=example)

    def approximate(self, query: Floats, k: int, excluded: list[int]) -> Found:
        # The tuning allowed for one excluded word: the query itself.
        wanted = k + max(len(excluded) - 1, 0)
        if wanted <= _MOST_INDEXED_RESULTS:
            candidates = self._candidates(query, max(wanted / TUNED_K, 1))
            for word in excluded[1:]:
                candidates[candidates == word] = ABSENT
            found: Found = self._rank(query, candidates, k, excluded[0] if excluded else ABSENT)
            if len(found[0]) == k:
                return found
        return self.exact(query, k, excluded, len(self._norms))

    def exact(self, query: Floats, k: int, excluded: list[int], most_frequent: int) -> Found:
        """Search the first `most_frequent` words."""
        products = [block @ query for _, block in blocks(self._vectors, most_frequent)]
        ids = np.arange(most_frequent)
        return self._best(query, k, excluded, ids, np.concatenate([query[:0], *products]))

    def among(self, query: Floats, k: int, excluded: list[int], ids: Ids) -> Found:
        """`ids` are distinct and in order."""
        products = take(self._vectors, ids) @ query
        return self._best(query, k, excluded, ids.astype(np.int64), products)

    def _best(
        self, query: Floats, k: int, excluded: list[int], ids: Longs, products: Floats
    ) -> Found:
        distances = -products / np.maximum(self._norms[ids], np.finfo(np.float32).tiny)
        kept = k + len(excluded)
        if kept < len(ids):
            near = np.flatnonzero(distances <= np.partition(distances, kept)[kept])
            ids, distances = ids[near], distances[near]
        # The kernel sorts by insertion, so it is given them in order.
        candidates = ids[np.argsort(distances, kind="stable")[:kept]]
        found: Found = self._rank(query, candidates[~np.isin(candidates, excluded)], k, ABSENT)
        return found

    def _candidates(self, query: Floats, widening: float) -> Longs:
        parameters = None
        if widening > 1 and self._has_lists:
            nprobe = math.ceil(self._index.nprobe * math.sqrt(widening))
            parameters = faiss.SearchParametersIVF(nprobe=nprobe)
        count = math.ceil(self._settings.candidates * widening)
        query, distances, ids = pad(query), np.empty(count, np.float32), np.empty(count, np.int64)
        # The method under FAISS's Python wrapper, whose checks take several microseconds.
        pointer = faiss.swig_ptr
        self._index.search_c(1, pointer(query), count, pointer(distances), pointer(ids), parameters)
        return ids
