"""What a replica changed in a round, and merging the changes of several.

A change is held as a byte for each value and a scale for each row. That quarters its memory and
traffic, and the rounding, under 1% of the change, is lost in the noise of the gradients. The
library's `to_int8` is not used, as it would need every change in float32 first.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Floats, Ids, Longs, frozen
from gramvec._toolkit.kernels import inline, kernel

_LARGEST_CODE = 127
# Keeps the inverse of a vanishing scale finite.
_SMALLEST_SCALE = 1e-30


class Deltas(NamedTuple):
    """The rows that a replica changed, and by how much.

    Row `rows[i]` moved by `scales[i] × codes[i]`. Rows are in rising order.
    """

    rows: Ids
    scales: Floats
    codes: NDArray[np.int8]

    @classmethod
    def with_room(cls, rows: int, dim: int) -> "Deltas":
        """Allocate room for `rows`. Only the pages that get written take up memory."""
        codes = np.empty((rows, dim), np.int8)
        return cls(np.empty(rows, np.int32), np.empty(rows, np.float32), codes)

    def first(self, count: int) -> "Deltas":
        return Deltas._make(array[:count] for array in self)

    def split(self, parts: int, all_rows: int) -> list["Deltas"]:
        """Cut into equal ranges of the table's rows."""
        cuts = np.searchsorted(self.rows, np.arange(1, parts) * all_rows // parts)
        return list(map(Deltas, *(np.split(array, cuts) for array in self)))

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.scales.nbytes + self.codes.nbytes


def take_deltas(working: Floats, base: Floats, dim: int) -> Deltas:
    """Return how `working` differs from `base`, and make it equal again."""
    deltas = Deltas.with_room(len(base), dim)
    return deltas.first(_take_deltas(working, base, np.empty(dim, np.float32), deltas))


def apply_deltas(weights: Floats, deltas: Deltas) -> None:
    _add_rows(weights, Deltas(frozen(deltas.rows), frozen(deltas.scales), frozen(deltas.codes)))


def merge_deltas(replicas: Sequence[Deltas]) -> Deltas:
    """Fold the replicas' changes with the adaptive sum, row by row and in the order given."""
    joined = Deltas._make(map(np.concatenate, zip(*replicas, strict=True)))
    order, dim = np.argsort(joined.rows, kind="stable"), joined.codes.shape[1]
    merged = Deltas.with_room(len(order), dim)
    return merged.first(_merge(joined, order, np.empty((2, dim), np.float32), merged))


@inline
def _largest_magnitude(values: Floats) -> float:
    """Find the largest absolute value.

    Magnitudes are ordered as their bits are, and a maximum of integers vectorises.
    """
    bits = np.int32(0)
    for column in range(len(values)):
        bits = max(bits, np.int32(np.float32(values[column]).view(np.int32) & 0x7FFFFFFF))
    return float(np.int32(bits).view(np.float32))


@inline
def _store(deltas: Deltas, index: int, row: int, delta: Floats) -> None:
    scale = np.float32(max(_largest_magnitude(delta) / _LARGEST_CODE, _SMALLEST_SCALE))
    deltas.rows[index], deltas.scales[index] = row, scale
    codes, inverse = deltas.codes[index], np.float32(1) / scale
    for column in range(len(delta)):
        codes[column] = np.int32(np.rint(delta[column] * inverse))


@inline
def _add_delta(total: Floats, deltas: Deltas, index: int) -> None:
    scale, codes = deltas.scales[index], deltas.codes[index]
    for column in range(len(codes)):
        total[column] += scale * np.float32(codes[column])


@inline
def _add_adaptively(a: Floats, b: Floats) -> None:
    """Add `b` to `a` with the adaptive sum.

    `a` becomes the sum of the two if they are orthogonal, and their mean if they are equal.
    """
    overlap = a_squared = b_squared = np.float32(0)
    for column in range(len(a)):
        overlap += a[column] * b[column]
        a_squared += a[column] * a[column]
        b_squared += b[column] * b[column]
    of_a = np.float32(1 - overlap / (2 * a_squared) if a_squared > 0 else 1)
    of_b = np.float32(1 - overlap / (2 * b_squared) if b_squared > 0 else 1)
    for column in range(len(a)):
        a[column] = of_a * a[column] + of_b * b[column]


@kernel
def _take_deltas(working: Floats, base: Floats, delta: Floats, deltas: Deltas) -> int:
    count = 0
    for row in range(len(base)):
        now, before = working[row], base[row]
        for column in range(len(delta)):
            delta[column] = now[column] - before[column]
        if _largest_magnitude(delta) != 0:
            for column in range(len(now)):
                now[column] = before[column]
            _store(deltas, count, row, delta)
            count += 1
    return count


@kernel
def _add_rows(weights: Floats, deltas: Deltas) -> None:
    for index in range(len(deltas.rows)):
        _add_delta(weights[deltas.rows[index]], deltas, index)


@kernel
def _merge(joined: Deltas, order: Longs, scratch: Floats, merged: Deltas) -> int:
    """Fold the deltas of each row into one.

    `order` lists the changes to one row after those to another. Return the number of rows.
    """
    total, change = scratch[0], scratch[1]
    count = place = 0
    while place < len(order):
        row = joined.rows[order[place]]
        total[:] = 0
        _add_delta(total, joined, order[place])
        place += 1
        while place < len(order) and joined.rows[order[place]] == row:
            change[:] = 0
            _add_delta(change, joined, order[place])
            _add_adaptively(total, change)
            place += 1
        _store(merged, count, row, total)
        count += 1
    return count
