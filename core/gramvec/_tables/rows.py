"""A table of vectors in one of the stored encodings, and reading rows from it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import numpy as np

from gramvec._base.arrays import Array, Bytes, Floats, Ids, Longs, frozen, row_spans
from gramvec._native.intrinsics import CACHE_LINE, address_of, prefetch
from gramvec._native.jit import inline, kernel

Encoding = Literal["float32", "float16", "int8", "pq"]
_FLOAT32, _FLOAT16, _INT8, _PQ = range(4)
_STORED_TYPES = (np.float32, np.float16, np.int8, np.uint8)
PQ_CENTROIDS = 256

NO_SCALES = frozen(np.empty(0, np.float32))
_NO_FLOATS = frozen(np.empty((0, 0), np.float32))


class Rows(NamedTuple):
    """A table of vectors.

    All encodings share this one type, so that kernels compile once.
    """

    encoding: int
    dim: int
    codes: Bytes  # the stored rows as bytes, whatever the encoding
    floats: Floats  # float32: the same memory as numbers
    scales: Floats  # int8 and pq: a factor for each row
    codebook: Floats  # pq: 256 centroids for each part of a row; float16: every value


def make_rows(
    dim: int, values: Array, scales: Floats = NO_SCALES, codebook: Floats = _NO_FLOATS
) -> Rows:
    """Wrap stored arrays. The type of `values` tells the encoding."""
    encoding = _STORED_TYPES.index(values.dtype.type)
    if encoding == _FLOAT16:
        # Numba has no float16, so a table holds the value of each bit pattern.
        codebook = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)[None]
    return Rows(
        encoding,
        dim,
        frozen(values).view(np.uint8),
        frozen(values) if encoding == _FLOAT32 else _NO_FLOATS,
        frozen(scales),
        frozen(codebook),
    )


def encoding_of(rows: Rows) -> Encoding:
    name: Encoding = get_args(Encoding)[rows.encoding]
    return name


@inline
def prefetch_row(rows: Rows, row: int) -> None:
    start = address_of(rows.codes, row)
    for offset in range(0, rows.codes.shape[1], CACHE_LINE):
        prefetch(start + offset)


@kernel
def _add_coded_row(rows: Rows, row: int, weight: np.float32, total: Floats) -> None:
    codes = rows.codes[row]
    if rows.encoding == _FLOAT16:
        for column in range(len(total)):
            bits = np.uint16(codes[2 * column]) | np.uint16(codes[2 * column + 1]) << np.uint16(8)
            total[column] += weight * rows.codebook[0, bits]
    elif rows.encoding == _INT8:
        scale = weight * rows.scales[row]
        for column in range(len(total)):
            total[column] += scale * np.float32(np.int8(codes[column]))
    else:
        scale = weight * rows.scales[row]
        width = rows.codebook.shape[1]
        for part in range(len(codes)):
            centroid = rows.codebook[part * PQ_CENTROIDS + codes[part]]
            for column in range(min(width, len(total) - part * width)):
                total[part * width + column] += scale * centroid[column]


@inline
def add_row(rows: Rows, row: int, weight: np.float32, total: Floats) -> None:
    """total += weight × rows[row]"""
    if rows.encoding == _FLOAT32:
        values = rows.floats[row]
        for column in range(len(total)):
            total[column] += weight * values[column]
    else:
        _add_coded_row(rows, row, weight, total)


@inline
def add_rows(rows: Rows, ids: Ids, weights: Floats, total: Floats) -> None:
    """total += Σ weights[i] × rows[ids[i]]"""
    # Four at a time, `total` is read and written less, and four rows arrive from memory at once.
    grouped = len(ids) // 4 * 4 if rows.encoding == _FLOAT32 else 0
    for first in range(0, grouped, 4):
        a, b = rows.floats[ids[first]], rows.floats[ids[first + 1]]
        c, d = rows.floats[ids[first + 2]], rows.floats[ids[first + 3]]
        wa, wb, wc, wd = weights[first], weights[first + 1], weights[first + 2], weights[first + 3]
        for column in range(len(total)):
            total[column] += wa * a[column] + wb * b[column] + wc * c[column] + wd * d[column]
    for index in range(grouped, len(ids)):
        add_row(rows, ids[index], weights[index], total)


@inline
def clear(vector: Floats) -> None:
    for column in range(len(vector)):
        vector[column] = 0


@inline
def copy_row(rows: Rows, row: int, vector: Floats) -> None:
    if rows.encoding == _FLOAT32:
        values = rows.floats[row]
        for column in range(len(vector)):
            vector[column] = values[column]
    else:
        clear(vector)
        _add_coded_row(rows, row, np.float32(1), vector)


@inline
def dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(first)):
        total += first[column] * second[column]
    return total


@kernel
def _decode(rows: Rows, ids: Longs, decoded: Floats) -> None:
    for index in range(len(ids)):
        copy_row(rows, ids[index], decoded[index])


def take(rows: Rows, ids: Ids | Longs) -> Floats:
    """The given rows as a new float32 matrix."""
    if rows.encoding == _FLOAT32:
        return rows.floats[ids]
    decoded = np.empty((len(ids), rows.dim), np.float32)
    _decode(rows, ids.astype(np.int64), decoded)
    return decoded


def blocks(rows: Rows, count: int | None = None) -> Iterator[tuple[int, Floats]]:
    """The first `count` rows (default: all) as (start, float32 block), a few MB at a time."""
    for start, stop in row_spans(len(rows.codes) if count is None else count, rows.dim):
        plain = rows.encoding == _FLOAT32
        yield start, rows.floats[start:stop] if plain else take(rows, np.arange(start, stop))
