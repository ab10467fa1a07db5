"""The row arithmetic that every model and loss shares.

`blocks` is a row's length in `Lanes`. It is a `Constant`, so loops over it are unrolled.
"""

from typing import Any

import numpy as np

from gramvec._toolkit.arrays import Floats, Ids
from gramvec._toolkit.kernels import (
    Lanes,
    Row,
    inline,
    keep_order,
    lane_totals,
    registers,
    row_of,
    splat,
)
from gramvec_trainer._training.kernel.prefetch import FetchQueue, fetch_next

# Targets handled at once. Their values and changes fill 12 of AVX2's 16 registers.
TILE = 6


@inline
def clear(row: Row, blocks: int) -> None:
    for block in range(blocks):
        row[block] = splat(0)


@inline
def copy(row: Row, source: Row, blocks: int) -> None:
    for block in range(blocks):
        row[block] = source[block]


@inline
def add(row: Row, other: Row, blocks: int) -> None:
    for block in range(blocks):
        row[block] += other[block]


@inline
def add_scaled(row: Row, other: Row, factor: float, blocks: int) -> None:
    for block in range(blocks):
        row[block] += other[block] * splat(factor)


@inline
def change_since(before: Row, now: Row, blocks: int) -> None:
    """Replace `before` with `now - before`."""
    for block in range(blocks):
        before[block] = now[block] - before[block]


@inline
def _point_at(targets: Any, weights: Floats, ids: Ids) -> None:
    for target in range(TILE):
        targets[target] = row_of(weights, ids[target])


@inline
def score_tile(
    vectors: Floats,
    slots: Ids,
    weights: Floats,
    ids: Ids,
    scale: Lanes,
    offsets: Lanes,
    scores: Row,
    queue: FetchQueue,
    blocks: int,
) -> None:
    """Lane t of scores[i] becomes scale × vectors[slots[i]] · weights[ids[t]] + offsets[t]."""
    targets = registers(row_of(weights, 0), TILE)
    _point_at(targets, weights, ids)
    # Two inputs at a time share each load of a target. An odd last one is scored twice.
    for first in range(0, len(slots), 2):
        second = min(first + 1, len(slots) - 1)
        vector, other = row_of(vectors, slots[first]), row_of(vectors, slots[second])
        sums, other_sums = registers(splat(0), TILE), registers(splat(0), TILE)
        for block in range(blocks):
            for target in range(TILE):
                sums[target] += vector[block] * targets[target][block]
                other_sums[target] += other[block] * targets[target][block]
            # Otherwise LLVM finishes one sum at a time, and each step waits for the last.
            keep_order()
        fetch_next(queue, blocks)
        scores[first] = lane_totals(sums, TILE) * scale + offsets
        scores[second] = lane_totals(other_sums, TILE) * scale + offsets


@inline
def update_tile(
    vectors: Floats,
    slots: Ids,
    weights: Floats,
    ids: Ids,
    rates: Floats,
    steps: Floats,
    queue: FetchQueue,
    blocks: int,
) -> None:
    """For each input i and target t, add steps[i, t] times the old value of each to the other.

    A target's change is multiplied by its row's rate.
    """
    targets = registers(row_of(weights, 0), TILE)
    _point_at(targets, weights, ids)
    own_rates = registers(splat(0), TILE)
    for target in range(TILE):
        own_rates[target] = splat(rates[np.uint32(ids[target])])
    for block in range(blocks):
        fetch_next(queue, blocks)
        values, changes = registers(splat(0), TILE), registers(splat(0), TILE)
        for target in range(TILE):
            values[target] = targets[target][block]
        for index in range(len(slots)):
            vector = row_of(vectors, slots[index])
            old = new = vector[block]
            for target in range(TILE):
                step = splat(steps[index, target])
                changes[target] += step * old
                new += step * values[target]
            vector[block] = new
        # Added in memory, so that a target drawn twice gets both changes.
        for target in range(TILE):
            targets[target][block] += changes[target] * own_rates[target]
