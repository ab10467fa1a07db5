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
from gramvec._tables.encoders import FLOAT16, FLOAT32, INT8, Coded, Encoder, int2_encoder
from gramvec._tables.rows import PQ_CENTROIDS, Encoding, Rows, encoding_of, take
from gramvec._tables.storing import read_rows

_SAMPLED_ROWS = 100 * PQ_CENTROIDS
_CLUSTERING_ROUNDS = 12


def compact(draft: ModelDraft, dim: int, progress: Progress) -> None:
    """Store a draft's words in 8 bits and its n-grams in 2 bits a value, in place of float32."""
    methods: dict[str, Encoding] = {"vectors": "int8", "ngram_vectors": "int2"}
    for name, method in methods.items():
        write_compressed(draft, name, read_rows(draft.arrays(), name, None, dim), method, progress)


def write_compressed(
    draft: ModelDraft,
    name: str,
    rows: Rows,
    method: Encoding,
    progress: Progress,
    dsub: int = 1,
    ids: Longs | None = None,
) -> None:
    """Write the rows `ids` (default: all) as the table `name`. `pq` codes `dsub` values a byte."""
    ids = np.arange(len(rows.codes)) if ids is None else ids
    with faiss_threads(available_cpus()):
        encoder = _choose_encoder(method, rows, ids, dsub)
        blocks = tracked_rows(rows, f"compressing the {TABLES[name]}", progress, ids)
        draft.write_table(name, rows.dim, blocks, encoder)


def encoder_like(like: Rows | Encoding, sample: Floats) -> Encoder:
    """Make an encoder for rows such as `sample`, of the same precision as a stored table's."""
    method = like if isinstance(like, str) else encoding_of(like)
    if method == "pq" and isinstance(like, Rows):
        quantizer = _ProductQuantizer(sample, like.codes.shape[1], like.codebook.shape[1])
        return Encoder(quantizer.encode, quantizer.codebook())
    plain = {"float32": FLOAT32, "float16": FLOAT16, "int8": INT8}
    return plain.get(method) or int2_encoder(sample)


def _choose_encoder(method: Encoding, rows: Rows, ids: Longs, dsub: int) -> Encoder:
    if method == "float16":
        return FLOAT16
    if method == "int2":
        return int2_encoder(_sample(rows, ids))
    dsub = min(dsub, rows.dim)
    parts = math.ceil(rows.dim / dsub)
    # A codebook saves nothing at one value a byte, or on a small table.
    if method == "int8" or len(ids) * (rows.dim - parts) <= 4 * PQ_CENTROIDS * parts * dsub:
        return INT8
    quantizer = _ProductQuantizer(_sample(rows, ids), parts, dsub)
    return Encoder(quantizer.encode, quantizer.codebook())


def _sample(rows: Rows, ids: Longs) -> Floats:
    chosen = np.random.default_rng(0).choice(ids, min(len(ids), _SAMPLED_ROWS), replace=False)
    return take(rows, np.sort(chosen))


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
