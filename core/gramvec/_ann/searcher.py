"""Nearest neighbours: FAISS or a full scan proposes candidates, and exact cosines rank them."""

import contextlib
import math
from collections.abc import Callable, Iterator

import faiss
import numpy as np

from gramvec._ann.faiss_internals import (
    centroids_of,
    has_lists,
    read_index,
    search_all,
    search_lists,
)
from gramvec._ann.index_info import INDEX_FILE, IndexInfo
from gramvec._ann.probing import bind_choosing
from gramvec._ann.ranking import Found, VectorTable, rank_candidates, row_products, scale_to_unit
from gramvec._base.arrays import ABSENT, Floats, Longs
from gramvec._native.jit import bind
from gramvec._store.folder import Verifiable

TUNED_K = 10
# Past this many results a full scan is exact and not much slower.
MOST_INDEXED_RESULTS = 250
_A_QUERY = np.empty(0, np.float32)


@contextlib.contextmanager
def faiss_threads(count: int) -> Iterator[None]:
    """Set how many threads FAISS uses on the calling thread, and restore that afterwards."""
    previous = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(count)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(previous)


def pad(vectors: Floats) -> Floats:
    """Add a zero column to an odd dimension, because the index codes pairs of values."""
    if vectors.shape[-1] % 2 == 0:
        return vectors
    return np.concatenate([vectors, np.zeros((*vectors.shape[:-1], 1), np.float32)], axis=-1)


def bind_ranking(table: VectorTable) -> Callable[[Floats, Longs, int, int], Found]:
    example = (_A_QUERY, np.empty(0, np.int64), 0, 0)
    return bind(rank_candidates, *table, example=example)


class Searcher:
    """Finds the rows of `table` nearest to a query, with the index in `folder` if it has one.

    Queries are contiguous float32 unit vectors, and `excluded` are row ids.
    """

    def __init__(self, table: VectorTable, folder: Verifiable, settings: IndexInfo) -> None:
        self._vectors, self._norms = table.vectors, table.norms
        self._tuned_candidates = min(settings.candidates, len(self._norms))
        self.scale_to_unit: Callable[[Floats], bool] = bind(scale_to_unit, example=(_A_QUERY,))
        self._rank = bind_ranking(table)
        self._choose_lists, self._reach = None, settings.reach or math.inf
        self._known_reach = settings.known_reach or self._reach
        self._has_index = INDEX_FILE in folder.arrays.maps
        if not self._has_index:
            return
        folder.verify(INDEX_FILE)
        self._index = read_index(folder.arrays.maps[INDEX_FILE])
        if self._index.d != self._vectors.dim + self._vectors.dim % 2:
            raise folder.arrays.damaged(f"{INDEX_FILE} belongs to other vectors")
        if has_lists(self._index):
            self._index.nprobe = min(max(settings.nprobe, 1), self._index.nlist)
            self._choose_lists = bind_choosing(centroids_of(self._index))

    def approximate(
        self, query: Floats, k: int, excluded: list[int], is_row: bool = False
    ) -> Found:
        """Search the index. A query that `is_row` is amid its neighbours, so reads fewer lists."""
        # The tuning allowed for one excluded row: the query itself.
        wanted = k + max(len(excluded) - 1, 0)
        if self._has_index and wanted <= MOST_INDEXED_RESULTS:
            reach = self._known_reach if is_row else self._reach
            candidates = self._candidates(query, reach, max(wanted / TUNED_K, 1))
            for row in excluded[1:]:
                candidates[candidates == row] = ABSENT
            found = self._rank(query, candidates, k, excluded[0] if excluded else ABSENT)
            if len(found[0]) == k:
                return found
        return self.exact(query, k, excluded)

    def exact(self, query: Floats, k: int, excluded: list[int], ids: Longs | None = None) -> Found:
        """Scan the rows `ids` (default: all), which are distinct and in order."""
        ids = np.arange(len(self._norms)) if ids is None else ids
        products = row_products(self._vectors, ids, query)
        distances = -products / np.maximum(self._norms[ids], np.finfo(np.float32).tiny)
        kept = k + len(excluded)
        if kept < len(ids):
            near = np.flatnonzero(distances <= np.partition(distances, kept)[kept])
            ids, distances = ids[near], distances[near]
        # The kernel sorts by insertion, so it is given them in order.
        candidates = ids[np.argsort(distances, kind="stable")[:kept]]
        return self._rank(query, candidates[~np.isin(candidates, excluded)], k, ABSENT)

    def _candidates(self, query: Floats, reach: float, widening: float) -> Longs:
        """Ask the index for the tuned number of candidates, or `widening` times as many."""
        query, count = pad(query), math.ceil(self._tuned_candidates * widening)
        if self._choose_lists is None:
            with faiss_threads(1):
                return search_all(self._index, query, count)
        stretch, parameters = math.sqrt(widening), None
        lists, distances = self._choose_lists(query, reach, stretch)
        if widening > 1:
            nprobe = min(math.ceil(self._index.nprobe * stretch), len(lists))
            parameters = faiss.SearchParametersIVF(nprobe=nprobe)
        return search_lists(self._index, query, count, lists, distances, parameters)
