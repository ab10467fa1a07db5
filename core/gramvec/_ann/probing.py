"""Choosing the index's lists that a query searches.

A query in a tight cluster needs few lists, and one between clusters many. So it searches those
whose remoteness is within a tuned reach, and not a fixed number.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Floats, Longs, frozen
from gramvec._native.jit import bind, brief_kernel, inline
from gramvec._tables.rows import clear

# FAISS passes over a list of this number.
SKIPPED = -1
# Stored reaches depend on these two, which docs/formats.md states. Distances are relative to that
# of the tenth list. Without the power, a query about as far from every list would search them all.
_YARDSTICK_RANK = 10
_RANK_POWER = 0.1
_SMALLEST_DISTANCE = 1e-12

ChooseLists = Callable[[Floats, float, float], tuple[Longs, Floats]]


def bind_choosing(centroids: Floats) -> ChooseLists:
    return bind(choose_lists, frozen(centroids.T), example=(np.empty(0, np.float32), 0.0, 0.0))


@inline
def _sort_ids(values: Floats, bins: Longs, starts: Longs, order: Longs) -> None:
    """Fill `order` as `argsort` would. Binning first leaves few comparisons to mispredict."""
    count, low, high = len(values), values[0], values[0]
    for index in range(count):
        low, high = min(low, values[index]), max(high, values[index])
        starts[index + 1] = 0
    starts[0], scale = 0, (count - 1) / max(high - low, 1e-20)
    for index in range(count):
        bins[index] = min(max(int((values[index] - low) * scale), 0), count - 1)
        starts[bins[index] + 1] += 1
    for index in range(count):
        starts[index + 1] += starts[index]
    for index in range(count):
        order[starts[bins[index]]] = index
        starts[bins[index]] += 1
    for index in range(1, count):
        moved, place = order[index], index
        while place > 0 and values[order[place - 1]] > values[moved]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = moved


@inline
def _measure_distances(columns: Floats, query: Floats, distances: Floats) -> None:
    clear(distances)
    for column in range(len(query)):
        value, values = query[column], columns[column]
        for number in range(len(distances)):
            distances[number] += (values[number] - value) * (values[number] - value)


@inline
def _remoteness(distances: Floats, place: int) -> float:
    """Measure how far off the list at `place` of the sorted `distances` is. The tenth has 1."""
    rank = min(_YARDSTICK_RANK, len(distances))
    farther = distances[place] / max(distances[rank - 1], _SMALLEST_DISTANCE)
    return float(farther * math.pow((place + 1) / rank, _RANK_POWER))


@inline
def _count_within(distances: Floats, reach: float) -> int:
    low, high = 1, len(distances)
    while low < high:
        middle = (low + high) // 2
        if _remoteness(distances, middle) <= reach:
            low = middle + 1
        else:
            high = middle
    return low


@brief_kernel
def remoteness_by_place(distances: Floats) -> NDArray[np.float64]:
    remoteness = np.empty(len(distances))
    for place in range(len(distances)):
        remoteness[place] = _remoteness(distances, place)
    return remoteness


@brief_kernel
def choose_lists(
    columns: Floats, query: Floats, reach: float, stretch: float
) -> tuple[Longs, Floats]:
    """The lists, nearest first, and their squared distances. `columns` are the centroids.

    Only `stretch` times as many as are within `reach` are named, and the rest are `SKIPPED`.
    """
    count = columns.shape[1]
    distances, ordered = np.empty(count, np.float32), np.empty(count, np.float32)
    order = np.empty(count, np.int64)
    _measure_distances(columns, query, distances)
    _sort_ids(distances, np.empty(count, np.int64), np.empty(count + 1, np.int64), order)
    for place in range(count):
        ordered[place] = distances[order[place]]
    for place in range(math.ceil(stretch * _count_within(ordered, reach)), count):
        order[place] = SKIPPED
    return order, ordered
