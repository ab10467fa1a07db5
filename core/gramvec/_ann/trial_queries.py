"""Queries with exact answers, on which an index is tuned and measured."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramvec._ann.ranking import VectorTable
from gramvec._ann.searcher import TUNED_K
from gramvec._base.arrays import ABSENT, Floats, Longs, spans, unit
from gramvec._native.jit import kernel
from gramvec._tables.rows import take

# The rows are dealt into this many samples, so that no two share one.
SAMPLES = 4
_KNOWN_QUERIES = 300  # Their 3,000 neighbours give the recall to within about half a point.
_SCANNED_AT_ONCE = 1024
_COMPARED_AT_ONCE = 64

# Given a sample's number and `SAMPLES`, makes likely queries that are not rows of the table.
OutsideQueries = Callable[[int, int], Floats]


class Queries(NamedTuple):
    vectors: Floats
    own_ids: Longs  # a row is not its own neighbour
    neighbors: Longs
    last_scores: Floats  # that of each query's farthest true neighbour

    @property
    def are_rows(self) -> bool:
        return bool(self.own_ids[0] != ABSENT)


def draw_queries(
    table: VectorTable, outside_queries: OutsideQueries | None, sample: int
) -> dict[str, Queries]:
    """Draw one sample of queries, by kind. A kind is left out if there are no such queries.

    The first rows, which are the frequent ones, and queries from outside the table are harder
    than the average, so each is a kind of its own.
    """
    ids = np.flatnonzero(table.norms)[sample::SAMPLES]
    if not len(ids) or len(table.norms) < 2:
        return {}
    shuffled = np.random.default_rng(sample).permutation(ids)
    own_ids = {"frequent": ids[:_KNOWN_QUERIES], "any": shuffled[:_KNOWN_QUERIES]}
    vectors = [take(table.vectors, chosen) for chosen in own_ids.values()]
    if outside_queries and len(unknown := outside_queries(sample, SAMPLES)):
        own_ids["unknown"] = np.full(len(unknown), ABSENT)
        vectors.append(unknown)
    # One scan of the table answers all kinds.
    together = _answered(table, np.concatenate(vectors), np.concatenate([*own_ids.values()]))
    bounds = itertools.pairwise(itertools.accumulate(map(len, vectors), initial=0))
    return {
        kind: Queries._make(field[start:stop] for field in together)
        for kind, (start, stop) in zip(own_ids, bounds, strict=True)
    }


def _answered(table: VectorTable, vectors: Floats, own_ids: Longs) -> Queries:
    vectors, rows = unit(vectors), len(table.norms)
    shape = (len(vectors), min(TUNED_K, rows - 1))
    best, scores = np.zeros(shape, np.int64), np.full(shape, -np.inf, np.float32)
    for start, stop in spans(rows, _SCANNED_AT_ONCE):
        block = unit(take(table.vectors, np.arange(start, stop)))
        _keep_best(vectors @ block.T, start, own_ids, best, scores)
    return Queries(vectors, own_ids, best, scores[:, -1])


@kernel
def _keep_best(cosines: Floats, start: int, own_ids: Longs, best: Longs, scores: Floats) -> None:
    """Merge the cosines of the rows from `start` on into each query's sorted results.

    FAISS's own `knn_ground_truth` takes three times as long.
    """
    last = best.shape[1] - 1
    for query in range(len(cosines)):
        for first in range(0, cosines.shape[1], _COMPARED_AT_ONCE):
            some = cosines[query, first : first + _COMPARED_AT_ONCE]
            # Few stretches hold a better result, and this loop finds that out without a branch.
            lowest, any_better = scores[query, last], False
            for column in range(len(some)):
                any_better |= some[column] > lowest
            for column in range(len(some) if any_better else 0):
                row, cosine = start + first + column, some[column]
                if cosine > scores[query, last] and row != own_ids[query]:
                    place = last
                    while place > 0 and cosine > scores[query, place - 1]:
                        best[query, place] = best[query, place - 1]
                        scores[query, place] = scores[query, place - 1]
                        place -= 1
                    best[query, place], scores[query, place] = row, cosine
