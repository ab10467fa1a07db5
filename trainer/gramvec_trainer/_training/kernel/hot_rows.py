"""A thread's own copies of the busiest n-gram rows, and merging them with the shared table.

A row that several cores write must travel between their caches for each use. A copy travels once
for many uses.
"""

from typing import NamedTuple

import numpy as np

from gramvec._toolkit.arrays import Floats, Ids, frozen
from gramvec._toolkit.kernels import aligned_zeros, inline, row_of

# Positions between two chances to merge.
TICK = 256


class HotRows(NamedTuple):
    """The rows that each thread copies. Every 2^i ticks, it merges the first `due[i]` of them."""

    rows: Ids
    due: Ids


NO_HOT_ROWS = HotRows(*frozen(np.empty((2, 0), np.int32)))


class Copies(NamedTuple):
    """One thread's values for the hot rows, and what they were after the last merge."""

    values: Floats
    merged: Floats


def make_copies(weights: Floats, hot: HotRows) -> Copies:
    copies = Copies(*aligned_zeros(2, len(hot.rows), weights.shape[1]))
    copies.values[:] = copies.merged[:] = weights[hot.rows]
    return copies


@inline
def rows_due(hot: HotRows, position: int) -> int:
    """Count the hot rows to merge at a position."""
    level = 0
    while level < len(hot.due) and position % (TICK << level) == 0:
        level += 1
    return hot.due[level - 1] if level else 0


@inline
def merge(weights: Floats, hot: HotRows, copies: Copies, count: int, blocks: int) -> None:
    """Add the changes of the first `count` copies to the table, and take up other threads'."""
    for index in range(count):
        shared = row_of(weights, hot.rows[index])
        value, merged = row_of(copies.values, index), row_of(copies.merged, index)
        for block in range(blocks):
            total = shared[block] + (value[block] - merged[block])
            shared[block] = value[block] = merged[block] = total
