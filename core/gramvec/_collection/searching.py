"""Answering a search: checking its options, gathering candidates, and taking a page of hits."""

import itertools
import numbers
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gramvec._base.arrays import Longs, spans
from gramvec._base.errors import QueryError
from gramvec._base.results import Hit, Hits
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.ranking.aligner import Inspection
from gramvec._collection.ranking.ranker import Ranker, Scores
from gramvec._collection.ranking.terms import Suggest
from gramvec._collection.records.filters import Filter, Selection
from gramvec._collection.records.values import Row, value_text
from gramvec._collection.snapshot import Snapshot
from gramvec._io.tables.record import listed
from gramvec._model.neighbors import check_k

if TYPE_CHECKING:
    from gramvec._collection.dense.index import DenseIndex

# Pages from the same candidates neither overlap nor leave gaps, so these grow in a few steps.
_FEWEST_CANDIDATES, _CANDIDATES_PER_HIT = 200, 4
# So few records are scored in less time than the indexes take to propose some.
_MOST_SCORED_OUTRIGHT = 400
_SCORED_AT_ONCE = 1 << 13
# The size of a step. While `group_by` finds too few groups, it takes more, up to this number.
_WIDENING, _MOST_GROUPED = 8, 16_000


class SearchOptions(NamedTuple):
    """A search's checked options."""

    k: int
    selection: Selection | None
    min_score: float
    meaning: float | None
    exact: bool
    offset: int
    prefix: bool
    group_by: str | None


def is_weight(value: object) -> bool:
    return isinstance(value, numbers.Real) and 0 <= float(value) <= 1


class RecordFinder:
    """Answers queries with the hits of one snapshot. `suggest` mends their typos."""

    def __init__(self, snapshot: Snapshot, suggest: Suggest) -> None:
        self._snapshot, self._lexical, self._suggest = snapshot, LexicalIndex(snapshot), suggest
        self._dense: DenseIndex | None = None
        if snapshot.model_folder and snapshot.manifest.meaning:
            # Collections without a model never pay for importing FAISS.
            from gramvec._collection.dense import index

            self._dense = index.DenseIndex(
                snapshot, snapshot.model_folder, snapshot.manifest.meaning
            )

    def options(
        self,
        k: int,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        exact: bool = False,
        offset: int = 0,
        prefix: bool = False,
        group_by: str | None = None,
    ) -> SearchOptions:
        """Check a search's options, and work out its filter."""
        manifest = self._snapshot.manifest
        k = min(check_k(k), manifest.size)
        for name, value in ("min_score", min_score), ("meaning", 0 if meaning is None else meaning):
            if not is_weight(value):
                raise QueryError(f"{name} must be a number from 0 to 1, not {value!r:.80}", name)
        if meaning and self._dense is None:
            problem = "this collection has no model, so meaning must be 0 or left out"
            raise QueryError(f"{problem}; build it again with a model", "meaning")
        if not isinstance(offset, numbers.Integral) or offset < 0:
            raise QueryError(f"offset must be a whole number from 0, not {offset!r:.80}", "offset")
        if group_by is not None and group_by not in manifest.columns and manifest.size:
            problem = f"no record has the field {group_by!r:.80} to group by"
            raise QueryError(f"{problem}; the fields are {listed(manifest.columns)}", "group_by")
        selection, offset = self._snapshot.select(filter), min(int(offset), manifest.size)
        return SearchOptions(
            k, selection, min_score, meaning, exact, offset, bool(prefix), group_by
        )

    def find(self, text: str, options: SearchOptions) -> Hits:
        ranker = Ranker(self._snapshot, self._lexical, text, self._suggest, options.prefix)
        if self._dense is not None:
            query = self._dense.query(ranker.likeliest_text())
            ranker.add_meaning(self._dense, query, options.meaning)
        return self._page(ranker, options, None)

    def similar(self, row: int, options: SearchOptions) -> Hits:
        """Find the other records most like one, by its text and its stored vector."""
        (text,) = self._snapshot.texts([row])
        ranker = Ranker(self._snapshot, self._lexical, text, None)
        if self._dense is not None:
            ranker.add_meaning(self._dense, self._dense.query(text, row), options.meaning)
        return self._page(ranker, options, row)

    def _page(self, ranker: Ranker, options: SearchOptions, left_out: int | None) -> Hits:
        wanted = options.offset + options.k
        count = _FEWEST_CANDIDATES
        while count < _CANDIDATES_PER_HIT * wanted:
            count *= _WIDENING
        while True:
            rows = self._candidates(ranker, options, count)
            rows = rows if left_out is None else rows[rows != left_out]
            scores = ranker.score(rows, wanted)
            found = list(itertools.islice(_one_of_each(ranker, rows, scores, options), wanted))
            may_be_more = 2 * np.count_nonzero(scores.bounds > options.min_score) >= count
            if len(found) == wanted or not may_be_more or count * _WIDENING > _MOST_GROUPED:
                break
            count *= _WIDENING
        found.sort(key=lambda each: -each[0].score)
        hits = Hits(hit for hit, _ in found[options.offset :])
        hits.corrected = ranker.aligner.corrected(inspection for _, inspection in found)
        hits.meaning = ranker.meaning
        return hits

    def _candidates(self, ranker: Ranker, options: SearchOptions, count: int) -> Longs:
        """Choose about `count` rows to rank, in order."""
        selection, rows = options.selection, self._snapshot.rows
        passing = rows if selection is None else selection.count
        if passing > max(_MOST_SCORED_OUTRIGHT, count) and not options.exact:
            return ranker.candidates(count, count // 2, selection)
        every = (np.arange(*span) for span in spans(rows, _SCORED_AT_ONCE))
        best, count = np.empty(0, np.int64), max(count, _MOST_SCORED_OUTRIGHT)
        for block in every if selection is None else selection.blocks():
            for start, stop in spans(len(block), _SCORED_AT_ONCE):
                if len(best := np.concatenate([best, block[start:stop]])) > count:
                    order = np.argsort(-ranker.score(best).bounds, kind="stable")
                    best = best[np.sort(order[:count])]
        return best


def _one_of_each(
    ranker: Ranker, rows: Longs, scores: Scores, options: SearchOptions
) -> Iterator[tuple[Hit, Inspection]]:
    """Yield the hits in order, but only the first of each group. One without a value is alone."""
    field, seen = options.group_by, set[str]()

    def is_new(record: Row) -> bool:
        return field is None or value_text(record.get(field)) not in seen

    for hit, inspection in ranker.in_order(rows, scores, options.min_score, is_new):
        if is_new(hit.record):
            if field is not None and (group := value_text(hit.record.get(field))):
                seen.add(group)
            yield hit, inspection
