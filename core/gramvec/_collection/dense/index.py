"""Searching by meaning: FAISS proposes records, and their stored vectors decide."""

import numpy as np

from gramvec._ann.ranking import VectorTable
from gramvec._ann.scanning import row_products
from gramvec._ann.searcher import MOST_INDEXED_RESULTS, Searcher
from gramvec._base.arrays import Floats, Longs
from gramvec._collection.dense.pooling import Pooler, Weighting
from gramvec._collection.manifest import MeaningInfo
from gramvec._collection.records.filters import Selection
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._model.folder import ModelFolder
from gramvec._store.arrays import Arrays
from gramvec._tables.encoders import to_int8
from gramvec._tables.rows import make_rows

# A record that is fair on both counts can beat those that lead on one.
_SPARE_CANDIDATES = 40
# Scanning this many records takes about as long as a wide search of the index.
_MOST_SCANNED_OUTRIGHT = 10_000


def read_table(arrays: Arrays, size: int, dim: int) -> VectorTable:
    codes = arrays.get("vectors", np.int8, size, dim)
    scales = arrays.get("vector_scales", np.float32, size)
    return VectorTable(make_rows(dim, codes, scales), arrays.get("vector_norms", np.float32, size))


def read_weighting(segment: Segment, model: ModelFolder) -> Weighting:
    return Weighting(
        segment.arrays.get("word_weights", np.float32, len(model.vocabulary) + 1),
        segment.arrays.get("vector_centre", np.float32, model.manifest.settings.dim),
    )


def _table(segment: Segment, dim: int) -> VectorTable:
    return read_table(segment.arrays, segment.rows, dim)


def _searcher(segment: Segment, dim: int) -> Searcher | None:
    index = segment.info.index
    return Searcher(segment.cached(_table, dim), segment, index) if index else None


class DenseIndex:
    """The vectors of a collection's records, and the way to a query's."""

    def __init__(self, snapshot: Snapshot, model: ModelFolder, info: MeaningInfo) -> None:
        self._snapshot = snapshot
        self._pooler = Pooler(model, read_weighting(snapshot.segments[0], model))
        self.weight = info.chosen_weight if info.weight is None else info.weight

    def query(self, text: str) -> Floats:
        """A query's vector, which is zero if the model knows none of its words."""
        # Rounded as the records are, so that an equal text has a cosine of 1.
        codes, scales = to_int8(self._pooler.vectors([text]))
        vector: Floats = codes[0] * scales[0]
        return vector

    def scores(self, vector: Floats, rows: Longs) -> Floats:
        """The cosines of these records, with 0 for any below that."""
        cosines = np.empty(len(rows), np.float32)
        for segment, positions, places in self._snapshot.split(rows):
            vectors = segment.cached(_table, len(vector)).vectors
            cosines[positions] = row_products(vectors, places, vector)
        return np.fmin(np.fmax(cosines, 0), 1)

    def candidates(self, vector: Floats, k: int, selection: Selection | None) -> Longs:
        """Propose the nearest selected records of each segment."""
        segments = self._snapshot.segments
        return np.concatenate([self._nearest(each, vector, k, selection) for each in segments])

    def _nearest(
        self, segment: Segment, vector: Floats, k: int, selection: Selection | None
    ) -> Longs:
        size, wanted = self._snapshot.rows, k + _SPARE_CANDIDATES
        count = size if selection is None else selection.count
        asked = wanted * size // count
        is_wide = count == size or count > _MOST_SCANNED_OUTRIGHT
        searcher = segment.cached(_searcher, len(vector))
        if searcher and asked <= MOST_INDEXED_RESULTS and is_wide:
            rows = segment.start + searcher.approximate(vector, asked, [])[0]
            rows = rows if selection is None else rows[selection.holds(rows)]
            if 2 * len(rows) >= wanted + k:
                return rows
        rows = np.arange(segment.start, segment.start + segment.rows)
        rows = rows if selection is None else rows[selection.holds(rows)]
        if len(rows) <= wanted:
            return rows
        return rows[np.argpartition(-self.scores(vector, rows), wanted)[:wanted]]
