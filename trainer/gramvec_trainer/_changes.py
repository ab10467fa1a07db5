"""What a replica changed in a round, and merging the changes of several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gramvec._arrays import Floats, Ids, frozen
from gramvec._jit import kernel
from gramvec._rows import dot


class Changes(NamedTuple):
    """Row `rows[i]` moved by `deltas[i]`. Rows are in rising order."""

    rows: Ids
    deltas: Floats

    def split(self, parts: int, all_rows: int) -> list["Changes"]:
        """Cut into equal ranges of the table's rows."""
        cuts = np.searchsorted(self.rows, np.arange(1, parts) * all_rows // parts)
        return list(map(Changes, np.split(self.rows, cuts), np.split(self.deltas, cuts)))

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.deltas.nbytes


def take_changes(working: Floats, base: Floats, dim: int) -> Changes:
    """Return how `working` differs from `base`, and make it equal again."""
    # Only the pages that get written take up memory.
    rows, deltas = np.empty(len(base), np.int32), np.empty((len(base), dim), np.float32)
    count = _take_changes(working, base, rows, deltas)
    return Changes(rows[:count], deltas[:count])


def apply_changes(weights: Floats, changes: Changes) -> None:
    _add_rows(weights, frozen(changes.rows), frozen(changes.deltas))


def merge_changes(replicas: Sequence[Changes]) -> Changes:
    """Fold the replicas' changes with the adaptive sum, row by row and in the order given."""
    rows = np.concatenate([changes.rows for changes in replicas])
    first = rows.min() if len(rows) else 0
    rows = (first + np.flatnonzero(np.bincount(rows - first))).astype(np.int32)
    merged = Changes(rows, np.zeros((len(rows), replicas[0].deltas.shape[1]), np.float32))
    for changes in replicas:
        _fold(merged, frozen(changes.rows), frozen(changes.deltas))
    return merged


@kernel
def _take_changes(working: Floats, base: Floats, rows: Ids, deltas: Floats) -> int:
    count = 0
    for row in range(len(base)):
        now, before, delta = working[row], base[row], deltas[count]
        changed = False
        for column in range(len(delta)):
            delta[column] = now[column] - before[column]
            changed |= now[column] != before[column]
        if changed:
            for column in range(len(delta)):
                now[column] = before[column]
            rows[count] = row
            count += 1
    return count


@kernel
def _add_rows(weights: Floats, rows: Ids, deltas: Floats) -> None:
    for index in range(len(rows)):
        row, delta = weights[rows[index]], deltas[index]
        for column in range(len(delta)):
            row[column] += delta[column]


@kernel
def _fold(merged: Changes, rows: Ids, deltas: Floats) -> None:
    """The adaptive sum of a and b is their sum if they are orthogonal, and their mean if equal."""
    place = 0
    for index in range(len(rows)):
        while merged.rows[place] != rows[index]:
            place += 1
        a, b = merged.deltas[place], deltas[index]
        overlap, a_squared, b_squared = dot(a, b), dot(a, a), dot(b, b)
        of_a = np.float32(1 - overlap / (2 * a_squared) if a_squared > 0 else 1)
        of_b = np.float32(1 - overlap / (2 * b_squared) if b_squared > 0 else 1)
        for column in range(len(a)):
            a[column] = of_a * a[column] + of_b * b[column]
