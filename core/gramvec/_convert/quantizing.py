"""Turning float32 rows into the smaller encodings that `_rows` reads."""

import math
from collections.abc import Callable
from typing import NamedTuple

import faiss
import numpy as np

from gramvec._base.arrays import Bytes, Floats, Longs, unit
from gramvec._base.errors import InputError
from gramvec._tables.rows import PQ_CENTROIDS, CodedBlock, Encoding, Rows, take

_SAMPLED_ROWS = 100 * PQ_CENTROIDS
_CLUSTERING_ROUNDS = 12


class Encoder(NamedTuple):
    encoding: Encoding
    encode: Callable[[Floats], CodedBlock]
    codebook: Floats | None = None


def choose_encoder(method: Encoding, rows: Rows, ids: Longs, dsub: int) -> Encoder:
    """An encoder for the rows `ids`. `pq` codes `dsub` values in a byte."""
    if method == "float16":
        return Encoder("float16", _halve)
    dsub = min(dsub, rows.dim)
    parts = math.ceil(rows.dim / dsub)
    # A codebook saves nothing at one value a byte, or on a small table.
    if method == "int8" or len(ids) * (rows.dim - parts) <= 4 * PQ_CENTROIDS * parts * dsub:
        return Encoder("int8", _round_to_bytes)
    sample = np.random.default_rng(0).choice(ids, min(len(ids), _SAMPLED_ROWS), replace=False)
    quantizer = _ProductQuantizer(take(rows, np.sort(sample)), parts, dsub)
    return Encoder("pq", quantizer.encode, quantizer.codebook())


def _halve(block: Floats) -> CodedBlock:
    if np.abs(block).max(initial=0) > np.finfo(np.float16).max:
        raise InputError("the vectors hold values too large for float16; use int8 or pq")
    return block.astype(np.float16), None


def _round_to_bytes(block: Floats) -> CodedBlock:
    scales = np.abs(block).max(axis=1) / np.float32(127)
    return np.rint(block / np.where(scales > 0, scales, 1)[:, None]).astype(np.int8), scales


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

    def encode(self, block: Floats) -> CodedBlock:
        codes: Bytes = self._quantizer.compute_codes(self._directions(block))
        lengths = np.linalg.norm(self._quantizer.decode(codes)[:, : block.shape[1]], axis=1)
        return codes, np.linalg.norm(block, axis=1) / np.where(lengths > 0, lengths, 1)

    def _directions(self, block: Floats) -> Floats:
        """Scale rows to length 1, and pad them, because FAISS wants parts of equal width."""
        return np.pad(unit(block), ((0, 0), (0, self._quantizer.d - block.shape[1])))
