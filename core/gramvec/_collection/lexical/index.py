"""Searching by spelling: the lists of the rarer n-grams propose records, and their texts decide."""

from collections.abc import Callable

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats, Longs
from gramvec._collection.lexical.candidates import propose
from gramvec._collection.lexical.ngrams import Keys, fold_spelling
from gramvec._collection.lexical.scoring import (
    Query,
    Scores,
    count_query,
    score_records,
    weigh_query,
)
from gramvec._collection.records.filters import Selection
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._native.jit import bind

# The commonest n-grams have most of the postings and little of the weight. They are left to the
# exact scoring, once the rarer ones have this share of the weight and this many postings.
_WEIGHT_SHARE = 0.8
_FEWEST_POSTINGS = 200_000
_FEWEST_CANDIDATES = 200
_CANDIDATES_PER_HIT = 10
_ALL_SELECTED = np.empty(0, np.uint8)


class LexicalIndex:
    """Finds and scores a collection's records by their n-grams."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def query(self, text: str) -> Query:
        snapshot = self._snapshot
        own, counts = count_query(np.frombuffer(fold_spelling(text), np.uint8))
        frequencies = snapshot.frequencies(own.keys)
        weights = weigh_query(counts, frequencies, snapshot.manifest.size, snapshot.mean_length)
        return Query(own, frequencies, *weights)

    def candidates(self, query: Query, k: int, selection: Selection | None = None) -> Longs:
        """Propose records that hold the best `k`, or nearly always do."""
        keys, weights, enough = self._rarest_first(query)
        count = min(_FEWEST_CANDIDATES + _CANDIDATES_PER_HIT * k, self._snapshot.rows + 1)
        selection = selection or self._snapshot.live
        selected = _ALL_SELECTED if selection is None else selection.bits
        # The rare n-grams may all be in records that a filter rules out.
        used = enough if selection is self._snapshot.live else len(keys)
        rows = self._propose(keys[:used], weights[:used], selected, count)
        if used < len(keys) and rows[0] == ABSENT:
            rows = self._propose(keys, weights, selected, count)
        proposed: Longs = rows[rows != ABSENT]
        return proposed

    def scores(self, query: Query, rows: Longs) -> Scores:
        snapshot = self._snapshot
        norms = snapshot.norms(rows, exact=True)
        return score_records(snapshot.folded(rows), norms, snapshot.mean_length, query)

    def _rarest_first(self, query: Query) -> tuple[Keys, Floats, int]:
        """The query's n-grams that some record has, their weights, and how many will do."""
        known = np.flatnonzero(query.frequencies)
        known = known[query.frequencies[known].argsort(kind="stable")]
        cosine, bm25 = query.cosine_weights[known], query.bm25_weights[known]
        weights = cosine / cosine.sum() + bm25 / bm25.sum()
        enough = max(
            weights.cumsum().searchsorted(2 * _WEIGHT_SHARE) + 1,
            query.frequencies[known].cumsum().searchsorted(_FEWEST_POSTINGS),
        )
        return query.dictionary.keys[known], weights.astype(np.float32), int(enough)

    def _propose(self, keys: Keys, weights: Floats, selected: Bytes, count: int) -> Longs:
        scores, rows = np.zeros(count, np.float32), np.full(count, ABSENT, np.int64)
        for segment in self._snapshot.segments:
            segment.cached(_bind_proposing)(keys, weights, selected, scores, rows)
        return rows


def _bind_proposing(segment: Segment) -> Callable[[Keys, Floats, Bytes, Floats, Longs], None]:
    floats = np.empty(0, np.float32)
    example = (np.empty(0, np.uint64), floats, _ALL_SELECTED, floats, np.empty(0, np.int64))
    return bind(propose, segment.dictionary, segment.inverted, segment.start, example=example)
