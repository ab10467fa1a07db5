"""Searching by meaning: FAISS proposes records, and their stored vectors decide."""

from collections.abc import Iterable

import numpy as np

from gramvec._ann.ranking import VectorTable
from gramvec._ann.scanning import row_products
from gramvec._ann.searcher import MOST_INDEXED_RESULTS, Searcher
from gramvec._base.arrays import Floats, Longs
from gramvec._collection.dense.pooling import Pooler, Weighting
from gramvec._collection.folder import CollectionFolder
from gramvec._collection.manifest import MeaningInfo
from gramvec._collection.records.filters import Selection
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


class DenseIndex:
    """The vectors of a collection's records, and the way to a query's."""

    def __init__(self, folder: CollectionFolder, model: ModelFolder, info: MeaningInfo) -> None:
        arrays, dim = folder.arrays, model.manifest.settings.dim
        weighting = Weighting(
            arrays.get("word_weights", np.float32, len(model.vocabulary) + 1),
            arrays.get("vector_centre", np.float32, dim),
        )
        self._pooler = Pooler(model, weighting)
        self.weight = info.chosen_weight if info.weight is None else info.weight
        self._table = read_table(arrays, folder.manifest.size, dim)
        self._searcher = Searcher(self._table, folder, info.index)

    def query(self, text: str) -> Floats:
        """A query's vector, which is zero if the model knows none of its words."""
        # Rounded as the records are, so that an equal text has a cosine of 1.
        codes, scales = to_int8(self._pooler.vectors([text]))
        vector: Floats = codes[0] * scales[0]
        return vector

    def scores(self, vector: Floats, rows: Longs) -> Floats:
        """The cosines of these records, with 0 for any below that."""
        return np.fmin(np.fmax(row_products(self._table.vectors, rows, vector), 0), 1)

    def candidates(
        self, vector: Floats, k: int, selection: Selection | None, blocks: Iterable[Longs]
    ) -> Longs:
        """Propose the nearest records that pass a filter, which `blocks` lists."""
        size = len(self._table.norms)
        count = size if selection is None else selection.count
        wanted = min(k + _SPARE_CANDIDATES, count)
        asked = wanted * size // count
        if asked <= MOST_INDEXED_RESULTS and (count == size or count > _MOST_SCANNED_OUTRIGHT):
            rows = self._searcher.approximate(vector, asked, [])[0]
            rows = rows if selection is None else rows[selection.holds(rows)]
            if 2 * len(rows) >= wanted + k:
                return rows
        best, cosines = np.empty(0, np.int64), np.empty(0, np.float32)
        for block in blocks:
            best = np.concatenate([best, block])
            cosines = np.concatenate([cosines, self.scores(vector, block)])
            kept = np.argpartition(-cosines, min(wanted, len(best)) - 1)[:wanted]
            best, cosines = best[kept], cosines[kept]
        return best
