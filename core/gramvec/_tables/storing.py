"""Reading and writing a vocabulary and tables of rows in a stored folder."""

import math
from collections.abc import Iterable

import numpy as np

from gramvec._base.arrays import Floats
from gramvec._base.errors import InputError
from gramvec._store.arrays import Arrays
from gramvec._store.draft import Draft
from gramvec._tables.encoders import FLOAT32, Encoder
from gramvec._tables.rows import PQ_CENTROIDS, Rows, make_rows
from gramvec._tables.vocabulary import Vocabulary, WordTable


def read_vocabulary(arrays: Arrays) -> Vocabulary:
    counts = arrays.get("word_counts", np.int64, None)
    table = WordTable(
        arrays.get("word_text", np.uint8, None),
        arrays.get("word_offsets", np.int64, len(counts) + 1),
        arrays.get("word_slots", np.int32, 2 * len(counts) + 1),
    )
    return Vocabulary(table, counts)


def write_vocabulary(draft: Draft, vocabulary: Vocabulary) -> None:
    draft.write_arrays("word", vocabulary.table)
    draft.write_array("word_counts", vocabulary.counts)


def read_rows(arrays: Arrays, name: str, count: int | None, dim: int) -> Rows:
    """Open the table `name`, whose type tells its encoding. A `count` of None allows any."""
    values = arrays.get(name, (np.float32, np.float16, np.int8, np.uint8), count, None)
    if values.dtype != np.uint8 and values.shape[1] != dim:
        raise arrays.damaged(f"{name}.npy has the wrong shape or type")
    if values.dtype.kind == "f":
        return make_rows(dim, values)
    scales = arrays.get(f"{name}_scales", np.float32, len(values))
    if values.dtype == np.int8:
        return make_rows(dim, values, scales)
    codebook, parts = arrays.get(f"{name}_codebook", np.float32, None, None), values.shape[1]
    is_int2 = (parts, codebook.shape) == (math.ceil(dim / 4), (1, dim))
    if not is_int2 and len(codebook) != parts * PQ_CENTROIDS:
        raise arrays.damaged(f"{name}_codebook.npy has the wrong shape or type")
    return make_rows(dim, values, scales, codebook)


def write_rows(
    draft: Draft, name: str, dim: int, blocks: Iterable[Floats], encoder: Encoder = FLOAT32
) -> None:
    """Encode and store float32 rows that arrive in blocks."""
    codes, no_scales = encoder.encode(np.empty((0, dim), np.float32))
    scales = [no_scales]
    with draft.appending(name, codes.dtype.type, codes.shape[1]) as append:
        for codes, its_scales in map(encoder.encode, map(finite, blocks)):
            append(codes)
            scales.append(its_scales)
    if codes.dtype.kind != "f":
        draft.write_array(f"{name}_scales", finite(np.concatenate(scales)))
    if encoder.codebook is not None:
        draft.write_array(f"{name}_codebook", encoder.codebook)


def finite(values: Floats) -> Floats:
    """Pass values through, unless one is NaN or infinite."""
    if not np.isfinite(values).all():
        raise InputError("the vectors hold NaN or infinite values, so no model was written")
    return values
