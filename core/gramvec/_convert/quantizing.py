"""Writing a model's tables in fewer bits."""

import math

import faiss
import numpy as np

from gramvec._ann.searcher import faiss_threads
from gramvec._base.arrays import Bytes, Floats, Longs, unit
from gramvec._base.progress import Progress
from gramvec._base.resources import available_cpus
from gramvec._convert.rewriting import tracked_rows
from gramvec._model.folder import TABLES
from gramvec._model.writer import ModelDraft
from gramvec._tables.encoders import FLOAT16, INT8, Coded, Encoder
from gramvec._tables.rows import PQ_CENTROIDS, Encoding, Rows, take
from gramvec._tables.storing import read_rows

# Sampled rows for each centroid, and rounds of k-means. On a taught model's n-grams the quick way
# takes a sixth of the time, and gives rows a cosine of 0.948 to their originals instead of 0.950.
_THOROUGH, _QUICK = (100, 12), (32, 6)
# FAISS has vector instructions for parts of this width, and a row of 256 values is one cache line.
_COMPACT_NGRAM_DSUB = 4


def compact(draft: ModelDraft, dim: int, progress: Progress) -> None:
    """Store a draft's words in 8 bits and its n-grams in 2 bits a value, in place of float32."""
    for name, dsub in (("vectors", 1), ("ngram_vectors", _COMPACT_NGRAM_DSUB)):
        rows = read_rows(draft.arrays(), name, None, dim)
        write_compressed(draft, name, rows, "pq", dsub, progress, effort=_QUICK)


def write_compressed(
    draft: ModelDraft,
    name: str,
    rows: Rows,
    method: Encoding,
    dsub: int,
    progress: Progress,
    ids: Longs | None = None,
    effort: tuple[int, int] = _THOROUGH,
) -> None:
    """Write the rows `ids` (default: all) as the table `name`. `pq` codes `dsub` values a byte."""
    ids = np.arange(len(rows.codes)) if ids is None else ids
    with faiss_threads(available_cpus()):
        encoder = _choose_encoder(method, rows, ids, dsub, effort)
        blocks = tracked_rows(rows, f"compressing the {TABLES[name]}", progress, ids)
        draft.write_table(name, rows.dim, blocks, encoder)


def _choose_encoder(
    method: Encoding, rows: Rows, ids: Longs, dsub: int, effort: tuple[int, int]
) -> Encoder:
    if method == "float16":
        return FLOAT16
    dsub = min(dsub, rows.dim)
    parts = math.ceil(rows.dim / dsub)
    # A codebook saves nothing at one value a byte, or on a small table.
    if method == "int8" or len(ids) * (rows.dim - parts) <= 4 * PQ_CENTROIDS * parts * dsub:
        return INT8
    size, rounds = min(len(ids), effort[0] * PQ_CENTROIDS), effort[1]
    sample = np.sort(np.random.default_rng(0).choice(ids, size, replace=False))
    quantizer = _ProductQuantizer(take(rows, sample), parts, dsub, rounds)
    return Encoder(quantizer.encode, quantizer.codebook())


class _ProductQuantizer:
    """Codes each row's direction. Its scale restores the row's length."""

    def __init__(self, sample: Floats, parts: int, dsub: int, rounds: int) -> None:
        self._quantizer = faiss.ProductQuantizer(parts * dsub, parts, 8)
        self._quantizer.cp.niter = rounds
        self._quantizer.cp.min_points_per_centroid = 1
        self._quantizer.train(self._directions(sample))

    def codebook(self) -> Floats:
        centroids: Floats = faiss.vector_to_array(self._quantizer.centroids)
        return centroids.reshape(-1, self._quantizer.dsub)

    def encode(self, block: Floats) -> Coded:
        codes: Bytes = self._quantizer.compute_codes(self._directions(block))
        lengths = np.linalg.norm(self._quantizer.decode(codes)[:, : block.shape[1]], axis=1)
        return codes, np.linalg.norm(block, axis=1) / np.where(lengths > 0, lengths, 1)

    def _directions(self, block: Floats) -> Floats:
        """Scale rows to length 1, and pad them, because FAISS wants parts of equal width."""
        return np.pad(unit(block), ((0, 0), (0, self._quantizer.d - block.shape[1])))
