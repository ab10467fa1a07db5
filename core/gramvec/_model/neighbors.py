"""Neighbour queries on a model's words: their filters, and the choice of search."""

import itertools
import math
import operator
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gramvec._ann.ranking import VectorTable
from gramvec._base.arrays import Floats, Longs
from gramvec._base.errors import QueryError
from gramvec._base.results import Neighbor
from gramvec._model.folder import ModelFolder
from gramvec._model.lookalikes import look_alike
from gramvec._model.resolver import Resolver
from gramvec._tables.composing import Tables
from gramvec._tables.strings import Strings

_FIRST_WIDENING = 8
# In a vocabulary of codes, every word may look like the query.
_MOST_LOOKALIKES = 2000


def word_table(tables: Tables) -> VectorTable:
    """Pick out what the index searches."""
    return VectorTable(
        tables.vectors, tables.norms, Strings(tables.words.text, tables.words.offsets)
    )


class Limits(NamedTuple):
    """What a query may return: words that are `allowed` (None: any) and not `excluded`."""

    k: int
    exact: bool
    min_score: float | None
    allowed: Longs | None
    excluded: list[int]


class NeighborFinder:
    """Answers neighbour queries with words."""

    def __init__(self, folder: ModelFolder, resolver: Resolver) -> None:
        # Programs that only look vectors up never pay for importing FAISS.
        from gramvec._ann.searcher import Searcher

        self.searcher = Searcher(word_table(folder.tables), folder, folder.manifest.index)
        self._vocabulary, self._resolver = folder.vocabulary, resolver
        self._size = len(folder.vocabulary)

    def limits(
        self,
        k: int,
        exact: bool,
        min_score: float | None,
        min_count: int | None,
        among: Iterable[str] | None,
        exclude: Iterable[str] | None,
    ) -> Limits:
        """Check a query's options, and turn its words into ids."""
        k = min(check_k(k), self._size)
        if min_score is not None and math.isnan(min_score):
            raise QueryError("min_score must be a number, not NaN", "min_score")
        excluded = [] if exclude is None else self._resolver.known_ids(exclude, "exclude").tolist()
        frequent = self._words_with_count(min_count) if min_count else self._size
        allowed = np.arange(frequent) if frequent < self._size else None
        if among is not None:
            ids = self._resolver.known_ids(among, "among")
            allowed = ids[ids < frequent].astype(np.int64)
        return Limits(k, exact or allowed is not None, min_score, allowed, excluded)

    def find(self, vector: Floats, own_ids: list[int], limits: Limits) -> list[Neighbor]:
        """Find the words nearest to `vector`, which is scaled in place, leaving out `own_ids`."""
        k, exact, min_score, allowed, excluded = limits
        excluded, searcher = [*{*own_ids, *excluded}] if excluded else own_ids, self.searcher
        if not searcher.scale_to_unit(vector):
            return []
        if exact:
            ids, scores = searcher.exact(vector, k, excluded, allowed)
        else:
            ids, scores = searcher.approximate(vector, k, excluded, bool(own_ids))
        found = map(Neighbor, self._vocabulary.spell(ids.tolist()), scores.tolist())
        return list(found) if min_score is None else [n for n in found if n.score >= min_score]

    def find_unlike(
        self, vector: Floats, own_ids: list[int], limits: Limits, spellings: list[str]
    ) -> list[Neighbor]:
        """`find`, without the words that look like one of `spellings`."""
        for asked in sorted((_FIRST_WIDENING * limits.k, limits.k + _MOST_LOOKALIKES)):
            found = self.find(vector, own_ids, limits._replace(k=min(asked, self._size)))
            unlike = (
                neighbor
                for neighbor in found
                if not any(look_alike(neighbor.word, each) for each in spellings)
            )
            kept = list(itertools.islice(unlike, limits.k))
            if len(kept) == limits.k or len(found) < asked:
                break
        return kept

    def _words_with_count(self, min_count: int) -> int:
        if not self._vocabulary.has_counts:
            raise QueryError("min_count needs word counts, which this model lacks", "min_count")
        return int(np.count_nonzero(self._vocabulary.counts >= min_count))


def check_k(k: int) -> int:
    if not isinstance(k, (int, np.integer)) or k < 1:
        raise QueryError(f"k must be a whole number of at least 1, not {k!r}", "k")
    return operator.index(k)


def checked_vector(values: ArrayLike, dim: int) -> Floats:
    """Copy a caller's query vector as float32, or say what is wrong with it."""
    try:
        vector = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise QueryError("a query is a word or a vector of numbers", "vector") from None
    if vector.shape != (dim,):
        found = len(vector) if vector.ndim == 1 else f"the shape {vector.shape}"
        raise QueryError(f"vector must have {dim} values, but has {found}", "vector")
    if not np.isfinite(vector).all():
        raise QueryError("vector must not hold NaN or infinite values", "vector")
    # Only the direction matters, and this keeps huge and tiny values within float32.
    return (vector / (np.abs(vector).max() or 1)).astype(np.float32)
