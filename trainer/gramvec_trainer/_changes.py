"""What a replica changed in a round, and merging the changes of several.

A change is held as a byte for each value and a scale for each row. That quarters its memory and
traffic, and the rounding, under 1% of the change, is lost in the noise of the gradients.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._arrays import Floats, Ids, Longs, frozen
from gramvec._jit import inline, kernel
from gramvec._rows import clear, dot

_LARGEST_CODE = 127
# Keeps the inverse of a vanishing scale finite.
_SMALLEST_SCALE = 1e-30


class Changes(NamedTuple):
    """Row `rows[i]` moved by `scales[i] × codes[i]`. Rows are in rising order."""

    rows: Ids
    scales: Floats
    codes: NDArray[np.int8]

    @classmethod
    def with_room(cls, rows: int, dim: int) -> "Changes":
        """Only the pages that get written take up memory."""
        codes = np.empty((rows, dim), np.int8)
        return cls(np.empty(rows, np.int32), np.empty(rows, np.float32), codes)

    def first(self, count: int) -> "Changes":
        return Changes._make(array[:count] for array in self)

    def split(self, parts: int, all_rows: int) -> list["Changes"]:
        """Cut into equal ranges of the table's rows."""
        cuts = np.searchsorted(self.rows, np.arange(1, parts) * all_rows // parts)
        return list(map(Changes, *(np.split(array, cuts) for array in self)))

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.scales.nbytes + self.codes.nbytes


def take_changes(working: Floats, base: Floats, dim: int) -> Changes:
    """Return how `working` differs from `base`, and make it equal again."""
    changes = Changes.with_room(len(base), dim)
    return changes.first(_take_changes(working, base, np.empty(dim, np.float32), changes))


def apply_changes(weights: Floats, changes: Changes) -> None:
    _add_rows(weights, Changes(frozen(changes.rows), frozen(changes.scales), frozen(changes.codes)))


def merge_changes(replicas: Sequence[Changes]) -> Changes:
    """Fold the replicas' changes with the adaptive sum, row by row and in the order given."""
    joined = Changes._make(map(np.concatenate, zip(*replicas, strict=True)))
    order, dim = np.argsort(joined.rows, kind="stable"), joined.codes.shape[1]
    merged = Changes.with_room(len(order), dim)
    return merged.first(_merge(joined, order, np.empty((2, dim), np.float32), merged))


@inline
def _largest_magnitude(values: Floats) -> float:
    """Magnitudes are ordered as their bits are, and a maximum of integers vectorises."""
    bits = np.int32(0)
    for column in range(len(values)):
        bits = max(bits, np.int32(np.float32(values[column]).view(np.int32) & 0x7FFFFFFF))
    return float(np.int32(bits).view(np.float32))


@inline
def _store(changes: Changes, index: int, row: int, delta: Floats) -> None:
    scale = np.float32(max(_largest_magnitude(delta) / _LARGEST_CODE, _SMALLEST_SCALE))
    changes.rows[index], changes.scales[index] = row, scale
    codes, inverse = changes.codes[index], np.float32(1) / scale
    for column in range(len(delta)):
        codes[column] = np.int32(np.rint(delta[column] * inverse))


@inline
def _add_change(total: Floats, changes: Changes, index: int) -> None:
    scale, codes = changes.scales[index], changes.codes[index]
    for column in range(len(codes)):
        total[column] += scale * np.float32(codes[column])


@inline
def _add_adaptively(a: Floats, b: Floats) -> None:
    """`a` becomes the sum of the two if they are orthogonal, and their mean if they are equal."""
    overlap, a_squared, b_squared = dot(a, b), dot(a, a), dot(b, b)
    of_a = np.float32(1 - overlap / (2 * a_squared) if a_squared > 0 else 1)
    of_b = np.float32(1 - overlap / (2 * b_squared) if b_squared > 0 else 1)
    for column in range(len(a)):
        a[column] = of_a * a[column] + of_b * b[column]


@kernel
def _take_changes(working: Floats, base: Floats, delta: Floats, changes: Changes) -> int:
    count = 0
    for row in range(len(base)):
        now, before = working[row], base[row]
        for column in range(len(delta)):
            delta[column] = now[column] - before[column]
        if _largest_magnitude(delta) != 0:
            for column in range(len(now)):
                now[column] = before[column]
            _store(changes, count, row, delta)
            count += 1
    return count


@kernel
def _add_rows(weights: Floats, changes: Changes) -> None:
    for index in range(len(changes.rows)):
        _add_change(weights[changes.rows[index]], changes, index)


@kernel
def _merge(joined: Changes, order: Longs, scratch: Floats, merged: Changes) -> int:
    """`order` lists the changes to one row after those to another. Return the number of rows."""
    total, change = scratch[0], scratch[1]
    count = place = 0
    while place < len(order):
        row = joined.rows[order[place]]
        clear(total)
        _add_change(total, joined, order[place])
        place += 1
        while place < len(order) and joined.rows[order[place]] == row:
            clear(change)
            _add_change(change, joined, order[place])
            _add_adaptively(total, change)
            place += 1
        _store(merged, count, row, total)
        count += 1
    return count
