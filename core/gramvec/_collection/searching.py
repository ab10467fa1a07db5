"""Answering a query: candidates come from spelling and from meaning, and are scored by both."""

import math
import numbers
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gramvec._base.arrays import Floats, Longs, spans
from gramvec._base.errors import QueryError
from gramvec._base.results import Hit
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.lexical.scoring import Query, Scores
from gramvec._collection.records.filters import Filter, Selection
from gramvec._collection.snapshot import Snapshot
from gramvec._model.neighbors import check_k

if TYPE_CHECKING:
    from gramvec._collection.dense.index import DenseIndex

# So few records are scored in less time than the indexes take to propose some.
_MOST_SCORED_OUTRIGHT = 500
_SCORED_AT_ONCE = 1 << 16
# Rounding errors stay below this, so that a perfect match scores 1.
_DECIMALS = 6


class SearchOptions(NamedTuple):
    """A search's checked options."""

    k: int
    selection: Selection | None
    min_score: float
    meaning: float | None
    exact: bool


def is_weight(value: object) -> bool:
    return isinstance(value, numbers.Real) and 0 <= float(value) <= 1


class RecordFinder:
    """Answers queries with hits."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._spelling = snapshot, LexicalIndex(snapshot)
        self._meaning: DenseIndex | None = None
        if snapshot.model_folder and snapshot.manifest.meaning:
            # Collections without a model never pay for importing FAISS.
            from gramvec._collection.dense import index

            self._meaning = index.DenseIndex(
                snapshot, snapshot.model_folder, snapshot.manifest.meaning
            )

    def options(
        self, k: int, filter: Filter | None, min_score: float, meaning: float | None, exact: bool
    ) -> SearchOptions:
        """Check a search's options, and work out its filter."""
        k = min(check_k(k), self._snapshot.manifest.size)
        if not is_weight(min_score):
            problem = f"min_score must be a number from 0 to 1, not {min_score!r:.80}"
            raise QueryError(problem, "min_score")
        if meaning is not None and not is_weight(meaning):
            problem = f"meaning must be a number from 0 to 1, not {meaning!r:.80}"
            raise QueryError(problem, "meaning")
        if meaning and self._meaning is None:
            problem = "this collection has no model, so meaning must be 0 or left out"
            raise QueryError(f"{problem}; build it again with a model", "meaning")
        selection = self._snapshot.select(filter)
        count = self._snapshot.rows if selection is None else selection.count
        return SearchOptions(
            k, selection, min_score, meaning, exact or count <= _MOST_SCORED_OUTRIGHT
        )

    def find(self, text: str, options: SearchOptions) -> list[Hit]:
        query, vector, weight = self._spelling.query(text), None, 0.0
        if self._meaning is not None and (vector := self._meaning.query(text)).any():
            weight = self._meaning.weight if options.meaning is None else float(options.meaning)
        blocks = (
            self._blocks(options)
            if options.exact
            else self._proposed(query, vector, weight, options)
        )
        rows, parts = np.empty(0, np.int64), np.empty((3, 0))
        for block in blocks:
            rows = np.concatenate([rows, block])
            parts = np.concatenate([parts, self._score(query, vector, weight, block)], axis=1)
            kept = np.flatnonzero(parts[0] >= max(options.min_score, math.ulp(0)))
            # Of equal scores the earlier row comes first.
            best = kept[np.argsort(-parts[0, kept], kind="stable")[: options.k]]
            rows, parts = rows[best], parts[:, best]
        return list(map(self._hit, rows.tolist(), *parts.tolist()))

    def similar(self, row: int, options: SearchOptions) -> list[Hit]:
        """Search for a record's text, and leave the record out."""
        own = self._snapshot.id_of(row, self._snapshot.read(row))
        hits = self.find(self._snapshot.texts([row])[0], options._replace(k=options.k + 1))
        return [hit for hit in hits if hit.id != own][: options.k]

    def _blocks(self, options: SearchOptions) -> Iterator[Longs]:
        """Yield every row that passes the filter, in order."""
        if options.selection is not None:
            return options.selection.blocks()
        return (np.arange(*span) for span in spans(self._snapshot.rows, _SCORED_AT_ONCE))

    def _proposed(
        self, query: Query, vector: Floats | None, weight: float, options: SearchOptions
    ) -> Iterable[Longs]:
        rows = self._spelling.candidates(query, options.k, options.selection)
        if self._meaning is None or vector is None or not weight:
            return [np.sort(rows)]
        near = self._meaning.candidates(vector, options.k, options.selection)
        return [np.union1d(rows, near)]

    def _score(self, query: Query, vector: Floats | None, weight: float, rows: Longs) -> Scores:
        """The rows' scores, spellings and meanings."""
        parts = np.zeros((3, len(rows)))
        parts[1] = self._spelling.scores(query, rows)
        if self._meaning is not None and vector is not None:
            parts[2] = self._meaning.scores(vector, rows)
        parts[0] = (1 - weight) * parts[1] + weight * parts[2]
        return parts.round(_DECIMALS)

    def _hit(self, row: int, score: float, spelling: float, meaning: float) -> Hit:
        record = self._snapshot.read(row)
        name = self._snapshot.id_of(row, record)
        return Hit(name, score, spelling, None if self._meaning is None else meaning, record)
