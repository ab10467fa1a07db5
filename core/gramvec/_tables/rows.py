"""A table of vectors in one of the stored encodings, and reading rows from it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import numpy as np

from gramvec._base.arrays import Array, Bytes, Floats, Ids, Longs, frozen, row_spans
from gramvec._native.intrinsics import (
    CACHE_LINE,
    address_of,
    prefetch,
    prefetch_item,
    stack_array,
)
from gramvec._native.jit import inline, kernel, large_kernel, pasted
from gramvec._native.simd import (
    LANES,
    Lanes,
    load_float16,
    load_float32,
    load_int8,
    load_two_bits,
    registers,
    splat,
    store_float32,
)

Encoding = Literal["float32", "float16", "int8", "pq", "int2"]
_FLOAT32, _FLOAT16, _INT8, _PQ, _INT2 = range(5)
_STORED_TYPES = (np.float32, np.float16, np.int8, np.uint8)
PQ_CENTROIDS = 256
# This many running sums hide the latency of an addition, and fit any CPU's registers.
_SUMS = 4

NO_VALUES = frozen(np.empty(0, np.float32))
_NO_FLOATS = frozen(np.empty((0, 0), np.float32))


class Rows(NamedTuple):
    """A table of vectors. All encodings share this one type, so that kernels compile once."""

    encoding: int
    dim: int
    codes: Bytes  # the stored rows as bytes, whatever the encoding
    floats: Floats  # float32: the same memory as numbers
    scales: Floats  # int8, pq and int2: a factor for each row
    codebook: Floats  # pq: 256 centroids for each part of a row; int2: one row of columns' factors


def make_rows(
    dim: int, values: Array, scales: Floats = NO_VALUES, codebook: Floats = _NO_FLOATS
) -> Rows:
    """Wrap stored arrays. The type of `values` tells the encoding, or else the codebook."""
    encoding = _INT2 if len(codebook) == 1 else _STORED_TYPES.index(values.dtype.type)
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
    prefetch_item(rows.scales, row)
    start = address_of(rows.codes, row)
    for offset in range(0, rows.codes.shape[1], CACHE_LINE):
        prefetch(start + offset)


@inline
def _load(encoding: int, rows: Rows, row: int, column: int, count: int) -> Lanes:
    start = address_of(rows.codes, row)
    if encoding == _INT8:
        return load_int8(start + column, count)
    if encoding == _FLOAT16:
        return load_float16(start + 2 * column, count)
    return load_float32(start + 4 * column, count)


@inline
def _add_lanes(lanes: Lanes, total: Floats, column: int, count: int) -> None:
    place = address_of(total, column)
    store_float32(place, count, load_float32(place, count) + lanes)


@inline
def _add_values(encoding: int, rows: Rows, ids: Ids, weights: Floats, total: Floats) -> None:
    """Sum a few columns of all the rows at a time, so that the sums stay in registers."""
    whole = len(total) - len(total) % (_SUMS * LANES)
    for column in range(0, whole, _SUMS * LANES):
        sums = registers(splat(0), _SUMS)
        for index in range(len(ids)):
            for each in range(_SUMS):
                values = _load(encoding, rows, ids[index], column + each * LANES, LANES)
                sums[each] += splat(weights[index]) * values
        for each in range(_SUMS):
            _add_lanes(sums[each], total, column + each * LANES, LANES)
    for column in range(whole, len(total), LANES):
        lanes, count = splat(0), len(total) - column
        for index in range(len(ids)):
            lanes += splat(weights[index]) * _load(encoding, rows, ids[index], column, count)
        _add_lanes(lanes, total, column, count)


@inline
def _add_two_bits(rows: Rows, ids: Ids, weights: Floats, total: Floats) -> None:
    """Sum int2 rows. Byte i holds value i of each quarter of a row, with 1.5 added to it."""
    quarter, offset = rows.codes.shape[1], np.float32(0)
    for index in range(len(ids)):
        offset -= np.float32(1.5) * weights[index]
    for byte in range(0, quarter, LANES):
        sums, count = registers(splat(offset), 4), quarter - byte
        for index in range(len(ids)):
            codes = address_of(rows.codes, ids[index]) + byte
            for each in range(4):
                # A constant count spares CPUs without masked loads a branch for each byte.
                if count >= LANES:
                    sums[each] += splat(weights[index]) * load_two_bits(codes, LANES, 2 * each)
                else:
                    sums[each] += splat(weights[index]) * load_two_bits(codes, count, 2 * each)
        for each in range(4):
            column = each * quarter + byte
            kept = min(count, len(total) - column)
            factors = load_float32(address_of(rows.codebook[0], column), kept)
            _add_lanes(sums[each] * factors, total, column, kept)


@inline
def _add_centroids(rows: Rows, ids: Ids, weights: Floats, total: Floats) -> None:
    """Sum product-quantised rows, a part at a time."""
    width = rows.codebook.shape[1]
    for part in range(rows.codes.shape[1]):
        for offset in range(0, width, LANES):
            column = part * width + offset
            lanes, count = splat(0), min(width - offset, len(total) - column)
            centroids = address_of(rows.codebook, part * PQ_CENTROIDS) + 4 * offset
            for index in range(len(ids)):
                code = np.int64(rows.codes[np.uint32(ids[index]), part])
                lanes += splat(weights[index]) * load_float32(centroids + 4 * width * code, count)
            _add_lanes(lanes, total, column, count)


@large_kernel
def add_rows(rows: Rows, ids: Ids, weights: Floats, total: Floats) -> None:
    """total += Σ weights[i] × rows[ids[i]], in any encoding. `weights` are overwritten."""
    for index in range(len(ids) if len(rows.scales) else 0):
        weights[index] *= rows.scales[ids[index]]
    # Each call with a constant compiles to loops of its own.
    if rows.encoding == _FLOAT32:
        _add_values(_FLOAT32, rows, ids, weights, total)
    elif rows.encoding == _INT8:
        _add_values(_INT8, rows, ids, weights, total)
    elif rows.encoding == _FLOAT16:
        _add_values(_FLOAT16, rows, ids, weights, total)
    elif rows.encoding == _INT2:
        _add_two_bits(rows, ids, weights, total)
    else:
        _add_centroids(rows, ids, weights, total)


@pasted
def add_row(rows: Rows, row: int, weight: np.float32, total: Floats) -> None:
    """total += weight × rows[row]"""
    ids, weights = stack_array(np.int32, 1), stack_array(np.float32, 1)
    ids[0], weights[0] = row, weight
    add_rows(rows, ids, weights, total)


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
        add_row(rows, row, np.float32(1), vector)


@inline
def dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(first)):
        total += first[column] * second[column]
    return total


@inline
def dot_row(rows: Rows, row: int, vector: Floats, decoded: Floats) -> np.float32:
    """Multiply a row by `vector`. `decoded` is room for the row."""
    if rows.encoding == _FLOAT32:
        return dot(rows.floats[row], vector)
    if rows.encoding != _INT8:
        copy_row(rows, row, decoded)
        return dot(decoded, vector)
    total, codes = np.float32(0), rows.codes[row]
    for column in range(len(vector)):
        total += np.float32(np.int8(codes[column])) * vector[column]
    return np.float32(total * rows.scales[row])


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
