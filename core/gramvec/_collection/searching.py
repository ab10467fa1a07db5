"""Answering a search: checking its options, gathering candidates, and taking a page of hits."""

import itertools
import numbers
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gramvec._base.arrays import Longs, spans
from gramvec._base.errors import QueryError
from gramvec._base.results import Hits
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.ranking.ranker import Found, Ranker
from gramvec._collection.records.filters import Filter, Selection
from gramvec._collection.records.values import Row, value_text
from gramvec._collection.snapshot import Snapshot
from gramvec._io.tables.record import listed
from gramvec._model.neighbors import check_k
from gramvec._spelling.corrector import Corrector

if TYPE_CHECKING:
    from gramvec._collection.dense.index import DenseIndex

# Hits are ranked in rounds. Each takes `_WIDENING` times the candidates of the one before, and
# settles the hits up to its share of them. So no hit's place depends on the page asked for.
_FEWEST_CANDIDATES, _CANDIDATES_PER_HIT, _WIDENING = 200, 4, 8
# So few records are scored in less time than the indexes take to propose some.
_MOST_SCORED_OUTRIGHT = 400
_SCORED_AT_ONCE = 1 << 13
# While `group_by` finds too few groups, rounds go on up to this many candidates.
_MOST_GROUPED = 16_000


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
    """Answers queries with the hits of one snapshot. `corrector` mends their typos."""

    def __init__(self, snapshot: Snapshot, corrector: Callable[[], Corrector]) -> None:
        self._snapshot, self._lexical, self._corrector = snapshot, LexicalIndex(snapshot), corrector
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
        ranker = Ranker(self._snapshot, self._lexical, text, self._corrector, True, options.prefix)
        if self._dense is not None:
            query = self._dense.query(ranker.likeliest_text())
            ranker.add_meaning(self._dense, query, options.meaning)
        return self._page(ranker, options, [])

    def similar(self, row: int, options: SearchOptions) -> Hits:
        """Find the other records most like one, by its text and its stored vector."""
        (text,) = self._snapshot.texts([row])
        ranker = Ranker(self._snapshot, self._lexical, text, self._corrector, False)
        if self._dense is not None:
            ranker.add_meaning(self._dense, self._dense.query(text, row), options.meaning)
        return self._page(ranker, options, [row])

    def _page(self, ranker: Ranker, options: SearchOptions, left_out: list[int]) -> Hits:
        ranked = self._ranked(ranker, options, left_out)
        found = list(itertools.islice(ranked, options.offset + options.k))
        # A later round may find a better record than the last of the round before.
        hits = Hits(sorted((hit for _, hit, _ in found[options.offset :]), key=lambda x: -x.score))
        hits.corrected = ranker.aligner.corrected(inspection for _, _, inspection in found)
        hits.meaning = ranker.meaning
        return hits

    def _ranked(self, ranker: Ranker, options: SearchOptions, taken: list[int]) -> Iterator[Found]:
        """Yield all hits but those at the rows `taken`, and only the first of each group."""
        count, field, groups = _FEWEST_CANDIDATES, options.group_by, set[str]()

        def is_new(record: Row) -> bool:
            return field is None or value_text(record.get(field)) not in groups

        while True:
            rows, share = self._candidates(ranker, options, count), count // _CANDIDATES_PER_HIT
            scores = ranker.score(rows, None if options.exact else 2 * share)
            hits = np.count_nonzero(scores.bounds > options.min_score)
            may_be_more = len(rows) > 2 * share and 2 * hits >= min(count, len(scores.rows))
            if taken:
                scores.bounds[np.isin(scores.rows, taken)] = 0
            for row, hit, inspection in ranker.in_order(scores, options.min_score, is_new):
                if is_new(hit.record):
                    # A record without a value stands alone.
                    if field is not None and (group := value_text(hit.record.get(field))):
                        groups.add(group)
                    yield row, hit, inspection
                    taken.append(row)
                    if len(taken) >= share:
                        break
            if len(taken) < share and not (may_be_more and count * _WIDENING <= _MOST_GROUPED):
                return
            count *= _WIDENING

    def _candidates(self, ranker: Ranker, options: SearchOptions, count: int) -> Longs:
        """Choose about `count` rows to rank, in order."""
        selection, rows = options.selection, self._snapshot.rows
        passing = rows if selection is None else selection.count
        if passing > max(_MOST_SCORED_OUTRIGHT, count) and not options.exact:
            return ranker.candidates(count, count // 2, selection)
        every = np.arange(rows) if selection is None else selection.rows()
        best, count = every[:0], max(count, _MOST_SCORED_OUTRIGHT)
        for start, stop in spans(len(every), _SCORED_AT_ONCE):
            if len(best := np.concatenate([best, every[start:stop]])) > count:
                order = np.argsort(-ranker.score(best).bounds, kind="stable")
                best = best[np.sort(order[:count])]
        return best
