"""Nearest neighbours: FAISS or a full scan proposes candidates, and exact cosines rank them."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import faiss
import numpy as np

from gramvec._arrays import Floats, Ids, Longs
from gramvec._folder import Folder
from gramvec._jit import bind, brief_kernel
from gramvec._manifest import INDEX_FILE
from gramvec._rows import Rows, add_row, blocks, clear, dot, prefetch_row, take
from gramvec._vocabulary import ABSENT

TUNED_K = 10
# Past this many results a full scan is exact and not much slower.
_MOST_INDEXED_RESULTS = 250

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
    return np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors


@brief_kernel
def rank_candidates(vectors: Rows, norms: Floats, query: Floats, ids: Longs, k: int) -> Found:
    """The `k` candidates nearest to a unit query, best first. `ABSENT` ones are skipped."""
    for word in ids:
        if 0 <= word < len(norms):
            prefetch_row(vectors, word)
    best, scores = np.empty(k + 1, np.int64), np.empty(k + 1, np.float32)
    row = np.empty(len(query), np.float32)
    count = 0
    for word in ids:
        if not 0 <= word < len(norms):
            continue
        clear(row)
        add_row(vectors, word, np.float32(1), row)
        cosine = dot(row, query) / norms[word] if norms[word] > 0 else np.float32(0)
        score = min(max(cosine, np.float32(-1)), np.float32(1))
        place = count
        # Of equal scores the more frequent word comes first.
        while place > 0 and (score, -word) > (scores[place - 1], -best[place - 1]):
            best[place], scores[place] = best[place - 1], scores[place - 1]
            place -= 1
        best[place], scores[place] = word, score
        count = min(count + 1, k)
    return best[:count], scores[:count]


class Searcher:
    """Queries are unit vectors. `excluded` are word ids."""

    def __init__(self, folder: Folder) -> None:
        self._vectors, self._norms = folder.tables.vectors, folder.tables.norms
        self._settings = folder.manifest.index
        # FAISS trusts its file, so damage could crash the process.
        folder.verify(INDEX_FILE)
        self._file = np.frombuffer(folder.arrays.maps[INDEX_FILE], np.uint8)
        self._index = faiss.read_index(
            faiss.ZeroCopyIOReader(faiss.swig_ptr(self._file), len(self._file))
        )
        if self._settings.nprobe:
            self._index.nprobe = self._settings.nprobe
        example = (np.empty(0, np.float32), np.empty(0, np.int64), 0)
        self._rank = bind(rank_candidates, self._vectors, self._norms, example=example)

    def approximate(self, query: Floats, k: int, excluded: list[int]) -> Found:
        # The tuning allowed for one excluded word: the query itself.
        wanted = k + max(len(excluded) - 1, 0)
        if wanted <= _MOST_INDEXED_RESULTS:
            candidates = self._candidates(query, max(wanted / TUNED_K, 1))
            for word in excluded:
                candidates[candidates == word] = ABSENT
            found: Found = self._rank(query, candidates, k)
            if len(found[0]) == k:
                return found
        return self.exact(query, k, excluded, len(self._norms))

    def exact(self, query: Floats, k: int, excluded: list[int], most_frequent: int) -> Found:
        """Search the first `most_frequent` words."""
        products = [block @ query for _, block in blocks(self._vectors, most_frequent)]
        ids = np.arange(most_frequent)
        return self._best(query, k, excluded, ids, np.concatenate([query[:0], *products]))

    def among(self, query: Floats, k: int, excluded: list[int], ids: Ids) -> Found:
        return self._best(
            query, k, excluded, ids.astype(np.int64), take(self._vectors, ids) @ query
        )

    def _best(
        self, query: Floats, k: int, excluded: list[int], ids: Longs, products: Floats
    ) -> Found:
        scores = products / np.maximum(self._norms[ids], np.finfo(np.float32).tiny)
        kept = k + len(excluded)
        best = np.argpartition(-scores, kept)[:kept] if kept < len(ids) else np.arange(len(ids))
        candidates = ids[best[np.argsort(-scores[best])]]
        found: Found = self._rank(query, candidates[~np.isin(candidates, excluded)], k)
        return found

    def _candidates(self, query: Floats, widening: float) -> Longs:
        settings: Any = None
        if widening > 1 and self._settings.nprobe:
            settings = faiss.SearchParametersIVF(
                nprobe=math.ceil(self._settings.nprobe * math.sqrt(widening))
            )
        count = math.ceil(self._settings.candidates * widening)
        with faiss_threads(1):
            ids: Longs = self._index.search(pad(query[None]), count, params=settings)[1][0]
        return ids
