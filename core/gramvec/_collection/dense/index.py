"""Searching by meaning: FAISS proposes records, and their stored vectors decide.

What all records have in common says nothing about any, so cosines are taken around their mean.
That moves with each write, and is therefore subtracted here and not from the stored vectors.
"""

import math
from typing import NamedTuple

import numpy as np

from gramvec._ann.ranking import VectorTable, row_products
from gramvec._ann.searcher import MOST_INDEXED_RESULTS, Searcher
from gramvec._base.arrays import Floats, Longs, unit
from gramvec._collection.dense.embedding import Embedder
from gramvec._collection.manifest import MeaningInfo
from gramvec._collection.records.filters import Selection
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._model.folder import ModelFolder
from gramvec._store.arrays import Arrays
from gramvec._tables.rows import make_rows

# Scanning this many records takes about as long as a wide search of the index.
MOST_SCANNED = 10_000
# The mean of a few records says little about what they have in common.
_RECORDS_FOR_HALF_CENTRING = 10


class DenseQuery(NamedTuple):
    """A query's centred unit vector, and the share of the query that has a meaning."""

    vector: Floats
    understood: float


def read_table(arrays: Arrays, rows: int, dim: int) -> VectorTable:
    codes = arrays.get("vectors", np.int8, rows, dim)
    scales, norms = (arrays.get(f"vector_{name}", np.float32, rows) for name in ("scales", "norms"))
    return VectorTable(make_rows(dim, codes, scales), norms)


def stored_vectors(snapshot: Snapshot, rows: Longs, dim: int) -> Floats:
    vectors, order, done = np.empty((len(rows), dim), np.float32), np.argsort(rows), 0
    for segment, places in snapshot.split(rows[order]):
        codes = segment.arrays.get("vectors", np.int8, segment.rows, dim)[places]
        scales = segment.arrays.get("vector_scales", np.float32, segment.rows)[places]
        vectors[order[done : (done := done + len(places))]] = codes * scales[:, None]
    return vectors


def _table(segment: Segment, dim: int) -> VectorTable:
    return read_table(segment.arrays, segment.rows, dim)


def _searcher(segment: Segment, dim: int) -> Searcher | None:
    index = segment.info.index
    return None if index is None else Searcher(segment.cached(_table, dim), segment, index)


def _embedder(segment: Segment, model: ModelFolder) -> Embedder:
    if "word_weights" not in segment.arrays:
        return Embedder(model)
    return Embedder(
        model, segment.arrays.get("word_weights", np.float32, len(model.vocabulary) + 1)
    )


class DenseIndex:
    """The vectors of a collection's records, and the way to a query's."""

    def __init__(self, snapshot: Snapshot, model: ModelFolder, info: MeaningInfo) -> None:
        self._snapshot, self.info, self._dim = snapshot, info, model.manifest.settings.dim
        self._embedder = snapshot.segments[0].cached(_embedder, model)
        centres = np.zeros((2, self._dim), np.float32)
        if snapshot.manifest.format_version == 1:  # Its vectors were stored centred.
            centres[1] = snapshot.segments[0].arrays.get("vector_centre", np.float32, self._dim)
        else:
            sums = (
                each.arrays.get("vector_sums", np.float64, 2, self._dim)
                for each in snapshot.segments
            )
            centres[:] = sum(sums) / (snapshot.manifest.size + _RECORDS_FOR_HALF_CENTRING)
        self._centre, self._centre_of_queries = centres

    def query(self, text: str, row: int | None = None) -> DenseQuery:
        """Embed a text, or take the vector that is stored for it at `row`."""
        if row is None:
            vector, centre = self._embedder.vectors([text])[0], self._centre_of_queries
        else:
            vector = stored_vectors(self._snapshot, np.array([row]), self._dim)[0]
            centre = self._centre
        if not vector.any():
            return DenseQuery(vector, 0.0)
        return DenseQuery(unit(vector - centre), self._embedder.understood(text))

    def cosines(self, query: DenseQuery, rows: Longs) -> Floats:
        """The cosines of rows in order, with 0 for any below that or without a vector."""
        centre, parts = self._centre, []
        for segment, places in self._snapshot.split(rows):
            table = segment.cached(_table, self._dim)
            dots = (row_products(table.vectors, places, each) for each in (query.vector, centre))
            parts.append([*dots, table.norms[places]])
        products, centred, norms = np.concatenate(parts, axis=1)
        lengths = np.sqrt(np.fmax(1 - 2 * centred + centre @ centre, 1e-12))
        cosines: Floats = np.fmax(norms * (products - query.vector @ centre) / lengths, 0)
        return cosines

    def candidates(self, query: DenseQuery, wanted: int, selection: Selection | None) -> Longs:
        """Propose the `wanted` nearest records that are selected, or nearly always those."""
        segments = self._snapshot.segments
        rows = np.concatenate([self._proposed(each, query, wanted, selection) for each in segments])
        if len(rows) <= wanted:
            return rows
        rows.sort()
        return rows[np.argpartition(-self.cosines(query, rows), wanted)[:wanted]]

    def _proposed(
        self, segment: Segment, query: DenseQuery, wanted: int, selection: Selection | None
    ) -> Longs:
        """Ask a segment's index, if it has one and enough of its rows are selected."""
        size = self._snapshot.rows
        count = size if selection is None else selection.count
        asked, searcher = wanted * size // count, segment.cached(_searcher, self._dim)
        if searcher and asked <= MOST_INDEXED_RESULTS and count >= MOST_SCANNED:
            # The index holds the vectors as they are stored, so the query is moved among them.
            reach = math.sqrt(max(1 - float(self._centre @ self._centre), 0))
            moved = unit((self._centre + reach * query.vector).astype(np.float32))
            rows = segment.start + searcher.approximate(moved, asked, [])[0]
            rows = rows if selection is None else rows[selection.holds(rows)]
            if 2 * len(rows) >= wanted:
                return rows
        rows = np.arange(segment.start, segment.start + segment.rows)
        return rows if selection is None else rows[selection.holds(rows)]
