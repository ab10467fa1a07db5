"""Kernels that multiply rows by one query, and rank candidates by their exact cosines.

They run on the calling thread. BLAS would share the work among threads of its own, which spin while
the machine is busy, and whose number can only be set for the whole process.
"""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, Longs
from gramvec._native.intrinsics import prefetch_item
from gramvec._native.jit import brief_kernel, inline, kernel, tiny_kernel
from gramvec._tables.rows import Rows, dot_row, prefetch_row
from gramvec._tables.strings import Strings, pack

_ROWS_AHEAD = 8

Found = tuple[Longs, Floats]


class VectorTable(NamedTuple):
    """What an index searches: rows and their lengths.

    `labels`, if any, is what the caller reads next for each row found, such as its word.
    """

    vectors: Rows
    norms: Floats
    labels: Strings = pack([])


@tiny_kernel
def scale_to_unit(vector: Floats) -> bool:
    """Scale a vector to length 1 in place. Return False, unchanged, if it has no direction."""
    squares = 0.0
    for column in range(len(vector)):
        squares += np.float64(vector[column]) * np.float64(vector[column])
    if not 0 < squares < np.inf:
        return False
    scale = 1 / np.sqrt(squares)
    for column in range(len(vector)):
        vector[column] *= scale
    return True


@inline
def _cosine(vectors: Rows, norms: Floats, row: int, query: Floats, decoded: Floats) -> np.float32:
    cosine = dot_row(vectors, row, query, decoded) / norms[row]
    # Zero vectors and damaged rows give NaN.
    return min(max(cosine, np.float32(-1)), np.float32(1)) if np.isfinite(cosine) else np.float32(0)


@inline
def _prefetch_labels(labels: Strings, ids: Longs) -> None:
    """Start to load the rows' labels, for which Python would wait one after another."""
    for row in ids:
        if row < len(labels.offsets):
            prefetch_item(labels.text, labels.offsets[row])


@brief_kernel
def rank_candidates(
    vectors: Rows, norms: Floats, labels: Strings, query: Floats, ids: Longs, k: int, own_id: int
) -> Found:
    """The `k` candidates nearest to a unit query, best first, without `own_id` and `ABSENT`."""
    best, scores = np.empty(k + 1, np.int64), np.empty(k + 1, np.float32)
    decoded = np.empty(len(query), np.float32)
    count = 0
    for position in range(-_ROWS_AHEAD, len(ids)):
        if position + _ROWS_AHEAD < len(ids):
            prefetch_row(vectors, ids[position + _ROWS_AHEAD])
            prefetch_item(norms, ids[position + _ROWS_AHEAD])
        row = ids[position] if position >= 0 else ABSENT
        if row == own_id or not 0 <= row < len(norms):
            continue
        score = _cosine(vectors, norms, row, query, decoded)
        place = count
        # Of equal scores the earlier row comes first.
        while place > 0 and (score, -row) > (scores[place - 1], -best[place - 1]):
            best[place], scores[place] = best[place - 1], scores[place - 1]
            place -= 1
        best[place], scores[place] = row, score
        count = min(count + 1, k)
    _prefetch_labels(labels, best[:count])
    return best[:count], scores[:count]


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
