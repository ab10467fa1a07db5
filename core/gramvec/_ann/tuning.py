"""Choosing how much of an index a query searches, and measuring the recall that results."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gramvec._ann.faiss_internals import centroids_of, has_lists
from gramvec._ann.index_info import IndexInfo, Recall
from gramvec._ann.probing import SKIPPED, bind_choosing, remoteness_by_place
from gramvec._ann.ranking import VectorTable
from gramvec._ann.searcher import TUNED_K, bind_ranking, pad
from gramvec._ann.trial_queries import SAMPLES, OutsideQueries, Queries, draw_queries
from gramvec._base.arrays import Floats, Longs, unit
from gramvec._tables.rows import take

PROMISED_RECALL = 0.97
# Above the promise, because the settings are chosen on a sample.
_TUNING_RECALL = 0.98
# The share of true neighbours that lie in the searched lists. The codes lose a few more.
_LIST_RECALL = 0.986
_CANDIDATE_STEPS = (256, 1024, 4096)
# If a fresh sample falls short, a query gets about 1.5 times the candidates and the lists.
_MORE_CANDIDATES, _MORE_REACH = 1.5, 1.08
_SCORE_TIE = 1e-6
_MISSED = np.iinfo(np.int64).max

_Propose = Callable[[Queries, int], Longs]


def tune(
    index: Any, index_type: str, table: VectorTable, outside_queries: OutsideQueries | None
) -> IndexInfo | None:
    """Find the least searching that reaches the promised recall, or None if none does."""
    if not has_lists(index):
        candidates, kinds = 2 * TUNED_K, draw_queries(table, outside_queries, 1)
        recall = _measure(lambda q, n: index.search(pad(q.vectors), n)[1], table, kinds, candidates)
        return IndexInfo(type=index_type, nprobe=0, candidates=candidates, recall=recall)

    lists, tuning = _Lists(index), list(draw_queries(table, outside_queries, 0).values())
    needed = [(lists.reach_needed(table, queries), queries.are_rows) for queries in tuning]
    known_reach = max(reach for reach, are_rows in needed if are_rows)
    lists.set_reach(max(needed)[0], known_reach, tuning)
    candidates = _candidates_needed(lists.propose, table, tuning)
    if candidates == _MISSED:
        return None
    for sample in range(1, SAMPLES):
        kinds = draw_queries(table, outside_queries, sample)
        recall = _measure(lists.propose, table, kinds, candidates)
        lowest = recall.known if recall.unknown is None else min(recall.known, recall.unknown)
        if lowest >= PROMISED_RECALL:
            return IndexInfo(
                type=index_type,
                nprobe=index.nprobe,
                reach=lists.reach,
                known_reach=lists.known_reach,
                candidates=candidates,
                recall=recall,
            )
        lists.set_reach(lists.reach * _MORE_REACH, lists.known_reach * _MORE_REACH, tuning)
        candidates = math.ceil(candidates * _MORE_CANDIDATES)
    return None


class _Lists:
    """An index with lists, searched as `Searcher` does it but for many queries at once."""

    def __init__(self, index: Any) -> None:
        self._index, self._choose = index, bind_choosing(centroids_of(index))
        self.reach = self.known_reach = math.inf

    def reach_needed(self, table: VectorTable, queries: Queries) -> float:
        """Find the reach that takes in the lists of nearly all true neighbours, with no search."""
        neighbors = pad(unit(take(table.vectors, queries.neighbors.ravel())))
        homes = self._index.quantizer.assign(neighbors, 1).reshape(queries.neighbors.shape)
        needed = []
        for query, its_homes in zip(pad(queries.vectors), homes, strict=True):
            order, distances = self._choose(query, math.inf, 1.0)
            places = (its_homes[:, None] == order).argmax(axis=1)
            needed.append(remoteness_by_place(distances)[places])
        return float(np.quantile(needed, _LIST_RECALL, method="inverted_cdf"))

    def set_reach(self, reach: float, known_reach: float, kinds: list[Queries]) -> None:
        """Set the reaches, and cap the lists searched at the most that these queries need."""
        self.reach, self.known_reach = (
            max(math.ceil(1000 * each) / 1000, 1.0) for each in (reach, known_reach)
        )
        counts = [(self._chosen(queries)[0] != SKIPPED).sum(axis=1) for queries in kinds]
        self._index.nprobe = int(np.concatenate(counts).max())

    def propose(self, queries: Queries, candidates: int) -> Longs:
        chosen = (
            np.ascontiguousarray(each[:, : self._index.nprobe]) for each in self._chosen(queries)
        )
        vectors = pad(queries.vectors)
        proposed: Longs = self._index.search_preassigned(vectors, candidates, *chosen)[1]
        return proposed

    def _chosen(self, queries: Queries) -> tuple[Longs, Floats]:
        reach = self.known_reach if queries.are_rows else self.reach
        lists, distances = zip(
            *(self._choose(query, reach, 1.0) for query in pad(queries.vectors)), strict=True
        )
        return np.array(lists), np.array(distances)


def _candidates_needed(propose: _Propose, table: VectorTable, kinds: list[Queries]) -> int:
    """Find how many candidates give the wanted recall.

    One generous search shows the recall of every smaller number of candidates.
    """
    for most in _CANDIDATE_STEPS:
        places = (_places_found(propose, table, queries, most) for queries in kinds)
        last = max(np.sort(x, axis=None)[math.ceil(_TUNING_RECALL * x.size) - 1] for x in places)
        if last != _MISSED:
            return max(int(last) + 1, 2 * TUNED_K)
    return _MISSED


def _measure(
    propose: _Propose, table: VectorTable, kinds: dict[str, Queries], candidates: int
) -> Recall:
    recalls = {}
    for kind, queries in kinds.items():
        places = _places_found(propose, table, queries, candidates)
        recalls[kind] = round(float(np.mean(places != _MISSED)), 4)
    unknown = recalls.pop("unknown", None)
    count = sum(len(queries.vectors) for queries in kinds.values())
    return Recall(known=min(recalls.values(), default=1.0), unknown=unknown, queries=count)


def _places_found(
    propose: _Propose, table: VectorTable, queries: Queries, candidates: int
) -> Longs:
    """Where each query's true neighbours stand among its candidates, or `_MISSED`.

    A result as close as the last true neighbour is a hit, so that ties count.
    """
    places: Longs = np.full(queries.neighbors.shape, _MISSED)
    rank = bind_ranking(table)
    for row, ids in enumerate(propose(queries, candidates)):
        query, own_id = queries.vectors[row], int(queries.own_ids[row])
        best, scores = rank(query, ids, places.shape[1], own_id)
        hits = best[scores >= queries.last_scores[row] - _SCORE_TIE]
        places[row, : len(hits)] = (hits[:, None] == ids).argmax(axis=1)
    return places
