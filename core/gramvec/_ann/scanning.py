"""Multiplying a table's rows by one query, on the calling thread.

BLAS would share the work among threads of its own, which spin while the machine is busy. Their
number can only be set for the whole process, which belongs to the caller.
"""

import numpy as np

from gramvec._base.arrays import Floats, Longs
from gramvec._native.jit import inline, kernel
from gramvec._tables.rows import Rows, copy_row, dot, prefetch_row

_ROWS_AHEAD = 8


def row_products(rows: Rows, ids: Longs, query: Floats) -> Floats:
    """Compute the dot product of `query` with each of the rows `ids`."""
    products = np.empty(len(ids), np.float32)
    _multiply(rows, ids, query, np.empty_like(query), products)
    return products


@kernel
def _multiply(rows: Rows, ids: Longs, query: Floats, decoded: Floats, products: Floats) -> None:
    in_fours = len(ids) // 4 * 4 if len(rows.floats) else 0
    for start in range(0, in_fours, 4):
        for ahead in range(start + _ROWS_AHEAD, min(start + _ROWS_AHEAD + 4, len(ids))):
            prefetch_row(rows, ids[ahead])
        _multiply_four(rows.floats, ids, start, query, products)
    for position in range(in_fours, len(ids)):
        if position + _ROWS_AHEAD < len(ids):
            prefetch_row(rows, ids[position + _ROWS_AHEAD])
        copy_row(rows, ids[position], decoded)
        products[position] = dot(decoded, query)


@inline
def _multiply_four(table: Floats, ids: Longs, start: int, query: Floats, products: Floats) -> None:
    """Four sums at once keep the processor busy, where one would wait for its own additions."""
    a, b = table[ids[start]], table[ids[start + 1]]
    c, d = table[ids[start + 2]], table[ids[start + 3]]
    sum_a = sum_b = sum_c = sum_d = np.float32(0)
    for column in range(len(query)):
        sum_a += a[column] * query[column]
        sum_b += b[column] * query[column]
        sum_c += c[column] * query[column]
        sum_d += d[column] * query[column]
    products[start], products[start + 1] = sum_a, sum_b
    products[start + 2], products[start + 3] = sum_c, sum_d
