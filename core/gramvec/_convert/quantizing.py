"""Choosing an encoder for a table, and training a product quantiser."""

import math

import faiss
import numpy as np

from gramvec._base.arrays import Bytes, Floats, Longs, unit
from gramvec._tables.encoders import FLOAT16, INT8, Coded, Encoder
from gramvec._tables.rows import PQ_CENTROIDS, Encoding, Rows, take

_SAMPLED_ROWS = 100 * PQ_CENTROIDS
_CLUSTERING_ROUNDS = 12


def choose_encoder(method: Encoding, rows: Rows, ids: Longs, dsub: int) -> Encoder:
    """An encoder for the rows `ids`. `pq` codes `dsub` values in a byte."""
    if method == "float16":
        return FLOAT16
    dsub = min(dsub, rows.dim)
    parts = math.ceil(rows.dim / dsub)
    # A codebook saves nothing at one value a byte, or on a small table.
    if method == "int8" or len(ids) * (rows.dim - parts) <= 4 * PQ_CENTROIDS * parts * dsub:
        return INT8
    sample = np.random.default_rng(0).choice(ids, min(len(ids), _SAMPLED_ROWS), replace=False)
    quantizer = _ProductQuantizer(take(rows, np.sort(sample)), parts, dsub)
    return Encoder(quantizer.encode, quantizer.codebook())


class _ProductQuantizer:
    """Codes each row's direction. Its scale restores the row's length."""

    def __init__(self, sample: Floats, parts: int, dsub: int) -> None:
        self._quantizer = faiss.ProductQuantizer(parts * dsub, parts, 8)
        self._quantizer.cp.niter = _CLUSTERING_ROUNDS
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
