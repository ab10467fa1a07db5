"""Choosing how much of an index a query searches, and measuring the recall that results."""

import itertools
import math
from typing import Any

import numpy as np

from gramvec._arrays import Longs, unit
from gramvec._composing import Tables
from gramvec._index_file import centroids_of, has_lists
from gramvec._manifest import IndexInfo, Recall
from gramvec._rows import take
from gramvec._search import TUNED_K, bind_ranking, pad
from gramvec._trial_queries import SAMPLES, Queries, draw_queries
from gramvec._vocabulary import Vocabulary

PROMISED_RECALL = 0.97
# Above the promise, because the settings are chosen on a sample.
_TUNING_RECALL = 0.98
# The share of true neighbours that lie in the searched lists. The codes lose a few more.
_LIST_RECALL = 0.986
_CANDIDATE_STEPS = (256, 1024, 4096)
_RAISE = 1.5
_SCORE_TIE = 1e-6
_MISSED = np.iinfo(np.int64).max


def tune(index: Any, index_type: str, vocabulary: Vocabulary, tables: Tables) -> IndexInfo | None:
    """Return None if no settings reach the promised recall."""
    nprobe, candidates = 0, 2 * TUNED_K
    if has_lists(index):
        kinds = draw_queries(vocabulary, tables, 0).values()
        nprobe = max(_lists_needed(index, tables, queries) for queries in kinds)
        candidates = _candidates_needed(index, tables, list(kinds), nprobe)
        if candidates == _MISSED:
            return None
    for sample in range(1, SAMPLES):
        recall = _measure(
            index, tables, draw_queries(vocabulary, tables, sample), nprobe, candidates
        )
        lowest = recall.known if recall.unknown is None else min(recall.known, recall.unknown)
        if lowest >= PROMISED_RECALL or not has_lists(index):
            return IndexInfo(type=index_type, nprobe=nprobe, candidates=candidates, recall=recall)
        nprobe = min(math.ceil(nprobe * _RAISE), index.nlist)
        candidates = math.ceil(candidates * _RAISE)
    return None


def _lists_needed(index: Any, tables: Tables, queries: Queries) -> int:
    """No search is needed for this: a neighbour is in reach once its list is among the nearest."""
    neighbors = pad(unit(take(tables.vectors, queries.neighbors.ravel())))
    homes = index.quantizer.assign(neighbors, 1).reshape(queries.neighbors.shape)
    centroids = centroids_of(index)
    distances = (centroids**2).sum(axis=1) - 2 * pad(queries.vectors) @ centroids.T
    home_distances = np.take_along_axis(distances, homes, axis=1)
    places = (distances[:, None, :] < home_distances[:, :, None]).sum(axis=2)
    return _reach(places, _LIST_RECALL)


def _candidates_needed(index: Any, tables: Tables, kinds: list[Queries], nprobe: int) -> int:
    """One generous search shows the recall of every smaller number of candidates."""
    for most in _CANDIDATE_STEPS:
        places = (_places_found(index, tables, queries, nprobe, most) for queries in kinds)
        needed = max(map(_reach, places, itertools.repeat(_TUNING_RECALL)))
        if needed != _MISSED:
            return max(needed, 2 * TUNED_K)
    return _MISSED


def _reach(places: Longs, share: float) -> int:
    """How many leading places hold that share of the neighbours."""
    place = int(np.sort(places, axis=None)[math.ceil(share * places.size) - 1])
    return min(place + 1, _MISSED)


def _measure(
    index: Any, tables: Tables, kinds: dict[str, Queries], nprobe: int, candidates: int
) -> Recall:
    recalls = {}
    for kind, queries in kinds.items():
        places = _places_found(index, tables, queries, nprobe, candidates)
        recalls[kind] = round(float(np.mean(places != _MISSED)), 4)
    unknown = recalls.pop("unknown", None)
    count = sum(len(queries.vectors) for queries in kinds.values())
    return Recall(known=min(recalls.values(), default=1.0), unknown=unknown, queries=count)


def _places_found(
    index: Any, tables: Tables, queries: Queries, nprobe: int, candidates: int
) -> Longs:
    """Where each query's true neighbours stand among its candidates, or `_MISSED`.

    A result as close as the last true neighbour is a hit, so that ties count.
    """
    if nprobe:
        index.nprobe = nprobe
    _, proposed = index.search(pad(queries.vectors), candidates)
    places: Longs = np.full(queries.neighbors.shape, _MISSED)
    rank = bind_ranking(tables)
    for row, ids in enumerate(proposed):
        query, own_id = queries.vectors[row], int(queries.own_ids[row])
        best, scores = rank(query, ids, places.shape[1], own_id)
        hits = best[scores >= queries.last_scores[row] - _SCORE_TIE]
        places[row, : len(hits)] = (hits[:, None] == ids).argmax(axis=1)
    return places
