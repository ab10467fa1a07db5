"""Searching by spelling: the lists of the rarer n-grams propose records, and their texts decide."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids, Longs
from gramvec._collection.lexical.candidates import InvertedIndex, propose
from gramvec._collection.lexical.dictionary import Dictionary
from gramvec._collection.lexical.ngrams import fold_spelling
from gramvec._collection.lexical.scoring import (
    Query,
    Scores,
    Statistics,
    score_records,
    weigh_query,
)
from gramvec._collection.records.filters import Selection
from gramvec._collection.records.stored import read_strings
from gramvec._native.jit import bind
from gramvec._store.arrays import Arrays

# The commonest n-grams have most of the postings and little of the weight. They are left to the
# exact scoring, once the rarer ones have this share of the weight and this many postings.
_WEIGHT_SHARE = 0.8
_FEWEST_POSTINGS = 200_000
_FEWEST_CANDIDATES = 200
_CANDIDATES_PER_HIT = 10
_ALL_SELECTED = np.empty(0, np.uint8)


def read_statistics(arrays: Arrays, size: int, ngrams: int) -> Statistics:
    keys = arrays.get("ngram_keys", np.uint64, None)
    dictionary = Dictionary(keys, arrays.get("ngram_slots", np.int32, None))
    frequencies = arrays.get("ngram_frequencies", np.int32, len(keys))
    return Statistics(dictionary, frequencies, size, ngrams / size)


class LexicalIndex:
    """The spelling index of `size` records, which have `ngrams` n-grams in all."""

    def __init__(self, arrays: Arrays, size: int, ngrams: int) -> None:
        self._statistics = read_statistics(arrays, size, ngrams)
        self._texts = read_strings(arrays, "spelling", size)
        self._norms = arrays.get("spelling_norms", np.float32, size)
        starts = arrays.get("segment_starts", np.int64, None)
        words = len(self._statistics.frequencies) // 64 + 1
        self._inverted = InvertedIndex(
            starts,
            arrays.get("segment_lists", np.uint64, len(starts) - 1, words, 2),
            arrays.get("list_starts", np.int64, None),
            arrays.get("postings", np.uint16, None),
            arrays.get("spelling_scales", np.float32, size),
        )

    def query(self, text: str) -> Query:
        return self._weigh(np.frombuffer(fold_spelling(text), np.uint8))

    def candidates(self, query: Query, k: int, selection: Selection | None = None) -> Longs:
        """Propose records that hold the best `k`, or nearly always do."""
        ngrams, weights, enough = self._rarest_first(query)
        count = min(_FEWEST_CANDIDATES + _CANDIDATES_PER_HIT * k, len(self._norms))
        selected = _ALL_SELECTED if selection is None else selection.bits
        # The rare n-grams may all be in records that a filter rules out.
        used = enough if selection is None else len(ngrams)
        rows = self._propose(ngrams[:used], weights[:used], selected, count)
        if used < len(ngrams) and rows[0] == ABSENT:
            rows = self._propose(ngrams, weights, selected, count)
        proposed: Longs = rows[rows != ABSENT]
        return proposed

    def scores(self, query: Query, rows: Longs) -> Scores:
        return self._score(query, rows)

    def _rarest_first(self, query: Query) -> tuple[Ids, Floats, int]:
        """The query's n-grams that some record has, their weights, and how many will do."""
        known = np.flatnonzero(query.ngrams != ABSENT)
        frequencies = self._statistics.frequencies[query.ngrams[known]]
        order = frequencies.argsort(kind="stable")
        cosine, bm25 = query.cosine_weights[known[order]], query.bm25_weights[known[order]]
        weights = cosine / cosine.sum() + bm25 / bm25.sum()
        enough = max(
            weights.cumsum().searchsorted(2 * _WEIGHT_SHARE) + 1,
            frequencies[order].cumsum().searchsorted(_FEWEST_POSTINGS),
        )
        return query.ngrams[known[order]], weights.astype(np.float32), int(enough)

    @cached_property
    def _weigh(self) -> Callable[[Bytes], Query]:
        return bind(weigh_query, self._statistics, example=(np.frombuffer(b"", np.uint8),))

    @cached_property
    def _propose(self) -> Callable[[Ids, Floats, Bytes, int], Longs]:
        example = (np.empty(0, np.int32), np.empty(0, np.float32), _ALL_SELECTED, 0)
        return bind(propose, self._inverted, example=example)

    @cached_property
    def _score(self) -> Callable[[Query, Longs], Scores]:
        fixed = self._texts, self._norms, self._statistics.mean_length
        return bind(score_records, *fixed, example=(self.query(""), np.empty(0, np.int64)))
