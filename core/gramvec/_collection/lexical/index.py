"""Searching by n-grams: the lists of the rarer ones propose records, and their texts decide."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Doubles, Floats, Ids, Longs
from gramvec._collection.lexical import scoring
from gramvec._collection.lexical.candidates import LAST_ROW, choose_lists, propose
from gramvec._collection.lexical.dictionary import Dictionary
from gramvec._collection.lexical.folding import folding_of
from gramvec._collection.lexical.ngrams import Keys
from gramvec._collection.records.filters import Selection
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._native.jit import bind
from gramvec._tables.strings import Strings, pack, pack_words

# See `choose_lists`. They balance time and recall on the records of benchmarks/search_speed.py.
_LIMITS = 100_000.0, 0.65, 0.95
_LIMITS_WITH_FILTER, _NO_LIMITS = (500_000.0, 0.8, 1.0), (math.inf, 1.0, 1.0)
_ALL_SELECTED = np.empty(0, np.uint8)


class NgramQuery(NamedTuple):
    """A query's distinct n-grams, in how many records each occurs, and their weights."""

    dictionary: Dictionary
    frequencies: Ids
    weights: Doubles


class LexicalIndex:
    """The n-grams of a collection's records."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self.folding = snapshot, folding_of(snapshot.manifest.format_version)
        self.size = snapshot.manifest.size

    def query(self, folded: bytes, variants: Sequence[tuple[str, float]] = ()) -> NgramQuery:
        """Weigh the n-grams of a folded text, and by their credits those of its variants."""
        texts = pack([folded, *(variant.encode() for variant, _ in variants)])
        credits = np.array([1.0, *(credit for _, credit in variants)])
        keys, slots, counts, credits = scoring.tally(*scoring.cut_all(texts), credits)
        snapshot, frequencies = self._snapshot, self._snapshot.frequencies(keys)
        size, mean_length = snapshot.manifest.size, snapshot.mean_length
        weights = scoring.weigh(counts, credits, frequencies, size, mean_length)
        return NgramQuery(Dictionary(keys, slots), frequencies, weights)

    def word_frequencies(self, words: list[str]) -> list[int]:
        """In how many records each folded word occurs at most: as many as its rarest n-gram."""
        keys, offsets = scoring.cut_all(pack_words(words))
        frequencies = self._snapshot.frequencies(keys).tolist()
        return [max(min(frequencies[start:stop]), 0) for start, stop in pairwise(offsets.tolist())]

    def candidates(
        self, query: NgramQuery, words: list[str], count: int, selection: Selection | None
    ) -> Longs:
        """Propose the records with the best n-gram scores, or nearly always those."""
        order = query.frequencies.argsort(kind="stable")
        given = query.dictionary, query.frequencies, order, query.weights, pack_words(words)
        # The rare words may all be in records that a filter rules out.
        limits = _LIMITS if selection is self._snapshot.live else _LIMITS_WITH_FILTER
        rows = self._propose(*choose_lists(*given, limits), False, count, selection)
        if len(rows) < count and query.frequencies.sum() > limits[0]:
            return self._propose(*choose_lists(*given, _NO_LIMITS), False, count, selection)
        return rows

    def holders(
        self, words: Sequence[tuple[str, float]], count: int, selection: Selection | None
    ) -> Longs:
        """Propose the records that have the most of these weighted words, however long they are."""
        keys, offsets = scoring.cut_all(pack([word.encode() for word, _ in words]))
        weights = np.array([weight for _, weight in words], np.float32)
        return self._propose(keys[offsets[1:] - 1], weights, True, count, selection)

    def scores(self, query: NgramQuery, texts: Strings) -> Doubles:
        """See `score_texts`."""
        mean_length = self._snapshot.mean_length
        return scoring.score_texts(*query.dictionary, query.weights, mean_length, texts)

    def _propose(
        self,
        keys: Keys,
        weights: Floats,
        by_presence: bool,
        count: int,
        selection: Selection | None,
    ) -> Longs:
        heap = np.zeros(min(count, self._snapshot.rows + 1), np.int64)
        selected = _ALL_SELECTED if selection is None else selection.bits
        for segment in self._snapshot.segments:
            segment.cached(_bind_proposing)(keys, weights, by_presence, selected, heap)
        proposed: Longs = LAST_ROW - (heap[heap > 0] & LAST_ROW)
        return proposed


def _bind_proposing(segment: Segment) -> Callable[..., None]:
    keys, weights, heap = (np.empty(0, kind) for kind in (np.uint64, np.float32, np.int64))
    example = keys, weights, False, _ALL_SELECTED, heap
    top_scale = float(segment.inverted.scales.max(initial=1e-9))
    return bind(
        propose, segment.dictionary, segment.inverted, segment.start, top_scale, example=example
    )
