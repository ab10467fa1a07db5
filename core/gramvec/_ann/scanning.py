"""Multiplying a table's rows by one query, on the calling thread.

BLAS would share the work among threads of its own, which spin while the machine is busy. Their
number can only be set for the whole process, which belongs to the caller.
"""

import numpy as np

from gramvec._base.arrays import Floats, Longs
from gramvec._native.jit import kernel
from gramvec._tables.rows import Rows, dot_row, prefetch_row

_ROWS_AHEAD = 8


def row_products(rows: Rows, ids: Longs, query: Floats) -> Floats:
    """Compute the dot product of `query` with each of the rows `ids`."""
    products = np.empty(len(ids), np.float32)
    _multiply(rows, ids, query, np.empty_like(query), products)
    return products


@kernel
def _multiply(rows: Rows, ids: Longs, query: Floats, decoded: Floats, products: Floats) -> None:
    for position in range(len(ids)):
        prefetch_row(rows, ids[min(position + _ROWS_AHEAD, len(ids) - 1)])
        products[position] = dot_row(rows, ids[position], query, decoded)
