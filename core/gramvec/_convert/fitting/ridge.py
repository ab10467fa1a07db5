"""Ridge regression for a table whose rows are only ever seen in sums.

A word is such a sum of n-gram rows, and a text is one of word rows.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Floats, Ids, Longs, spans
from gramvec._base.resources import available_cpus
from gramvec._base.threads import map_on_threads
from gramvec._native.intrinsics import prefetch_item
from gramvec._native.jit import kernel

# Columns do not affect each other, so this many are solved at a time: a cache line of a row.
COLUMNS = 16
_MOST_WORKING_BYTES = 1 << 30
_TERMS_AHEAD = 16
# Solving stops once the squared error has fallen by this factor, which is float32's limit.
_SOLVED = 1e-10


class Sums(NamedTuple):
    """Sum i is `scales[i]` times the total of the table's rows `terms[starts[i]:starts[i + 1]]`."""

    starts: Longs
    terms: Ids
    scales: Floats


def solve_ridge(
    sums: Sums, penalties: Floats, targets: Callable[[int, int], Floats], dim: int, steps: int
) -> Iterator[Floats]:
    """Find the table that minimises Σ |sum - target|² + Σ penalty × |row|².

    Yields `COLUMNS` columns of it at a time, the last padded with zeros.

    Args:
        sums: Which rows make up each sum.
        penalties: One for each row of the table.
        targets: Given (start, stop), returns those columns of what each sum should be.
        dim: The number of columns.
        steps: Of conjugate gradients.
    """
    variances = (1 / penalties).astype(np.float32)

    def solve(columns: tuple[int, int]) -> Floats:
        start, stop = columns
        wanted = np.zeros((len(sums.scales), COLUMNS), np.float32)
        wanted[:, : stop - start] = targets(start, stop)
        # The solver squares values, which float32 allows only for those of a usual size.
        size = np.abs(wanted).max() or np.float32(1)
        wanted /= size
        return size * _solve_dual(sums, variances, wanted, steps)

    working_bytes = 4 * COLUMNS * (7 * len(sums.scales) + len(penalties))
    threads = max(1, min(available_cpus(), _MOST_WORKING_BYTES // max(working_bytes, 1)))
    parts = list(spans(dim, COLUMNS))
    for first, last in spans(len(parts), threads):
        yield from map_on_threads(solve, parts[first:last])


def _solve_dual(sums: Sums, variances: Floats, residual: Floats, steps: int) -> Floats:
    """Solve (K + I) y = targets for K = AVAᵀ, and return VAᵀy. `residual` starts as the targets.

    In this form the solver's vectors have a row for each sum, and those are usually the fewer.
    Inner products are taken through K, so that every step brings the table itself nearer.
    """
    table = np.empty((len(variances), COLUMNS), np.float32)

    def fill_table(weights: Floats) -> Floats:
        table.fill(0)
        _spread(sums, weights, table)
        return np.multiply(table, variances[:, None], out=table)

    solution, direction = np.zeros_like(residual), residual.copy()
    image = add_up(sums, fill_table(direction))
    error = first_error = _inner(residual, image)
    for _ in range(steps):
        if error <= _SOLVED * first_error:
            break
        length = error / (_inner(direction, image) + _inner(image, image))
        solution += length * direction
        residual -= length * (direction + image)
        residual_image = add_up(sums, fill_table(residual))
        previous, error = error, _inner(residual, residual_image)
        for carried, new in ((direction, residual), (image, residual_image)):
            carried *= error / previous
            carried += new
    return fill_table(solution)


def _inner(first: Floats, second: Floats) -> float:
    return float(np.einsum("ij,ij->i", first, second).sum(dtype=np.float64))


@kernel
def _spread(sums: Sums, weights: Floats, table: Floats) -> None:
    """Add each sum's scaled row of `weights` to the table's rows that are its terms."""
    last = len(sums.terms) - 1
    for index in range(len(sums.scales)):
        scale, source = sums.scales[index], weights[index]
        for place in range(sums.starts[index], sums.starts[index + 1]):
            prefetch_item(table, sums.terms[min(place + _TERMS_AHEAD, last)])
            row = table[sums.terms[place]]
            for column in range(len(row)):
                row[column] += scale * source[column]


@kernel
def _gather(sums: Sums, table: Floats, totals: Floats) -> None:
    """Work out each sum."""
    last = len(sums.terms) - 1
    for index in range(len(sums.scales)):
        scale, total = sums.scales[index], totals[index]
        for column in range(len(total)):
            total[column] = 0
        for place in range(sums.starts[index], sums.starts[index + 1]):
            prefetch_item(table, sums.terms[min(place + _TERMS_AHEAD, last)])
            row = table[sums.terms[place]]
            for column in range(len(total)):
                total[column] += scale * row[column]


def add_up(sums: Sums, table: Floats) -> Floats:
    """Work out each sum of a table's rows."""
    totals = np.empty((len(sums.scales), table.shape[1]), np.float32)
    _gather(sums, np.ascontiguousarray(table), totals)
    return totals
