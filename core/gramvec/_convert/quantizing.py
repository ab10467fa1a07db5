"""Writing a model's tables in fewer bits."""

import math

import faiss
import numpy as np

from gramvec._ann.searcher import faiss_threads
from gramvec._base.arrays import Floats, Longs, unit
from gramvec._base.progress import Progress
from gramvec._base.resources import available_cpus
from gramvec._convert.rewriting import tracked_rows
from gramvec._model.folder import TABLES
from gramvec._model.writer import ModelDraft
from gramvec._tables.encoders import FLOAT16, FLOAT32, INT8, Coded, Encoder, int2_encoder
from gramvec._tables.rows import PQ_CENTROIDS, Encoding, Rows, encoding_of, take
from gramvec._tables.storing import read_rows

# For speed, about half of FAISS's defaults, which are 256 rows a centroid and 25 rounds.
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
        return _product_encoder(sample, like.codes.shape[1], like.codebook.shape[1])
    plain = {"float32": FLOAT32, "float16": FLOAT16, "int8": INT8}
    return plain.get(method) or int2_encoder(sample)


def _choose_encoder(method: Encoding, rows: Rows, ids: Longs, dsub: int) -> Encoder:
    chosen = np.random.default_rng(0).choice(ids, min(len(ids), _SAMPLED_ROWS), replace=False)
    sample = take(rows, np.sort(chosen))
    if method != "pq":
        return encoder_like(method, sample)
    dsub = min(dsub, rows.dim)
    parts = math.ceil(rows.dim / dsub)
    # A codebook saves nothing at one value a byte, or on a small table.
    if len(ids) * (rows.dim - parts) <= 4 * PQ_CENTROIDS * parts * dsub:
        return INT8
    return _product_encoder(sample, parts, dsub)


def _product_encoder(sample: Floats, parts: int, dsub: int) -> Encoder:
    """Make an encoder that codes each row's direction. Its scale restores the row's length."""
    quantizer, dim = faiss.ProductQuantizer(parts * dsub, parts, 8), sample.shape[1]
    quantizer.cp.niter, quantizer.cp.min_points_per_centroid = _CLUSTERING_ROUNDS, 1
    padding = (0, 0), (0, quantizer.d - dim)  # FAISS wants parts of equal width.
    quantizer.train(np.pad(unit(sample), padding))

    def encode(block: Floats) -> Coded:
        codes = quantizer.compute_codes(np.pad(unit(block), padding))
        lengths = np.linalg.norm(quantizer.decode(codes)[:, :dim], axis=1)
        return codes, np.linalg.norm(block, axis=1) / np.where(lengths > 0, lengths, 1)

    return Encoder(encode, faiss.vector_to_array(quantizer.centroids).reshape(-1, dsub))
