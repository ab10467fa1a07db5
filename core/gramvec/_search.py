"""Nearest neighbours: FAISS or a full scan proposes candidates, and exact cosines rank them."""

import contextlib
import math
from collections.abc import Callable, Iterator

import faiss
import numpy as np
from faiss import swig_ptr

from gramvec._arrays import Floats, Ids, Longs
from gramvec._composing import Tables
from gramvec._folder import Folder
from gramvec._index_file import centroids_of, has_lists, read_index
from gramvec._jit import bind
from gramvec._manifest import INDEX_FILE, damaged
from gramvec._probing import bind_choosing
from gramvec._ranking import Found, rank_candidates, scale_to_unit
from gramvec._rows import blocks, take
from gramvec._vocabulary import ABSENT

TUNED_K = 10
# Past this many results a full scan is exact and not much slower.
_MOST_INDEXED_RESULTS = 250
_A_QUERY = np.empty(0, np.float32)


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


def bind_ranking(tables: Tables) -> Callable[[Floats, Longs, int, int], Found]:
    example = (_A_QUERY, np.empty(0, np.int64), 0, 0)
    return bind(rank_candidates, tables.words, tables.vectors, tables.norms, example=example)


class Searcher:
    """Queries are contiguous float32 unit vectors. `excluded` are word ids."""

    def __init__(self, folder: Folder) -> None:
        self._vectors, self._norms = folder.tables.vectors, folder.tables.norms
        settings = folder.manifest.index
        self._tuned_candidates = min(settings.candidates, len(self._norms))
        folder.verify(INDEX_FILE)
        self._index = read_index(folder.arrays.maps[INDEX_FILE])
        if self._index.d != self._vectors.dim + self._vectors.dim % 2:
            raise damaged(folder.path, f"{INDEX_FILE} belongs to another model")
        self.scale_to_unit: Callable[[Floats], bool] = bind(scale_to_unit, example=(_A_QUERY,))
        self._rank = bind_ranking(folder.tables)
        self._choose_lists, self._reach = None, settings.reach or math.inf
        if has_lists(self._index):
            self._index.nprobe = min(max(settings.nprobe, 1), self._index.nlist)
            self._choose_lists = bind_choosing(centroids_of(self._index))

    def approximate(self, query: Floats, k: int, excluded: list[int]) -> Found:
        # The tuning allowed for one excluded word: the query itself.
        wanted = k + max(len(excluded) - 1, 0)
        if wanted <= _MOST_INDEXED_RESULTS:
            candidates = self._candidates(query, max(wanted / TUNED_K, 1))
            for word in excluded[1:]:
                candidates[candidates == word] = ABSENT
            found = self._rank(query, candidates, k, excluded[0] if excluded else ABSENT)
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
        return self._rank(query, candidates[~np.isin(candidates, excluded)], k, ABSENT)

    def _candidates(self, query: Floats, widening: float) -> Longs:
        """This calls the methods under FAISS's Python wrappers, whose checks take too long."""
        count = math.ceil(self._tuned_candidates * widening)
        query, scores, ids = pad(query), np.empty(count, np.float32), np.empty(count, np.int64)
        question, answer = (1, swig_ptr(query), count), (swig_ptr(scores), swig_ptr(ids))
        if self._choose_lists is None:
            with faiss_threads(1):
                self._index.search_c(*question, *answer)
            return ids
        stretch, parameters = math.sqrt(widening), None
        lists, distances = self._choose_lists(query, self._reach, stretch)
        if widening > 1:
            nprobe = min(math.ceil(self._index.nprobe * stretch), len(lists))
            parameters = faiss.SearchParametersIVF(nprobe=nprobe)
        self._index.search_preassigned_c(
            *question, swig_ptr(lists), swig_ptr(distances), *answer, False, parameters
        )
        return ids
