"""Range filters. The first one on a field reads it from every record, and each segment keeps it."""

import array
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Ids
from gramvec._base.errors import QueryError
from gramvec._collection.records.quantities import Readings, has_time, read_date, read_number
from gramvec._collection.segment import Segment
from gramvec._io.tables.values import json_safe
from gramvec._native.jit import kernel

_Reader = Callable[[object], Readings]
_Values = NDArray[np.float64]

_OPERATORS = ("gt", "gte", "lt", "lte")
_NOUNS: dict[_Reader, str] = {read_number: "number", read_date: "date"}
_SECONDS_IN_DAY = 86_400
_MOST_REMEMBERED = 1 << 16


class _Column(NamedTuple):
    """The numbers or the dates in a field. A list has one for each of its items."""

    places: Ids
    values: tuple[_Values, _Values]  # with the first reading preferred, and with the second
    is_needed: tuple[bool, bool]  # whether some cell has only the first reading; only the second
    ambiguous: object  # a cell whose readings differ, if there is one
    unreadable: object  # a cell that is neither blank nor readable, if there is one


def mark_range(
    segments: Sequence[Segment], field: str, bounds: Mapping[str, Any], bits: Bytes
) -> None:
    """Set the bits of the rows whose value in `field` lies within `bounds`."""
    read, low, high = _read_bounds(field, bounds)
    columns = [segment.cached(_read_column, field, read) for segment in segments]
    unreadable = next((each.unreadable for each in columns if each.unreadable is not None), None)
    if unreadable is not None and not any(len(column.places) for column in columns):
        problem = f"no record has a {_NOUNS[read]} in {field!r}, which holds {unreadable!r:.80}"
        raise QueryError(f"{problem}; a range needs numbers, or dates like 2024-03-31", "filter")
    needs_first, needs_second = np.any([column.is_needed for column in columns], axis=0)
    ambiguous = next((each.ambiguous for each in columns if each.ambiguous is not None), None)
    if read is read_date and ambiguous is not None and needs_first == needs_second:
        problem = f"{ambiguous!r:.80} in {field!r} may have the month or the day first"
        raise QueryError(f"{problem}; store dates like 2024-03-31", "filter")
    for segment, column in zip(segments, columns, strict=True):
        values = column.values[int(needs_second and not needs_first)]
        _mark(column.places, values, low, high, segment.start, bits)


def _read_bounds(field: str, bounds: Mapping[str, Any]) -> tuple[_Reader, float, float]:
    """Return the reader of the bounds' kind, and the least and the greatest value in the range."""
    if not bounds or not set(bounds) <= set(_OPERATORS):
        problem = f"the range on {field!r} is {dict(bounds)!r:.80}"
        raise QueryError(f"{problem}; give it any of {', '.join(_OPERATORS)}", "filter")
    given = {name: json_safe(bound) for name, bound in bounds.items()}
    read = read_date if any(read_date(b)[1] > -math.inf for b in given.values()) else read_number
    low, high = -math.inf, math.inf
    for name, bound in given.items():
        first, second = read(bound)
        value = last = second if math.isnan(first) else first
        if math.isnan(value) or (read is read_date and abs(first - second) > 0):
            problem = f"the range on {field!r} has the bound {bound!r:.80}"
            raise QueryError(f"{problem}; give numbers, or dates like 2024-03-31", "filter")
        if read is read_date and not has_time(bound):  # A date stands for its whole day.
            last = math.nextafter(value + _SECONDS_IN_DAY, -math.inf)
        if name.startswith("g"):
            low = max(low, value if name == "gte" else math.nextafter(last, math.inf))
        else:
            high = min(high, last if name == "lte" else math.nextafter(value, -math.inf))
    return read, float(low), float(high)


def _read_column(segment: Segment, field: str, read: _Reader) -> _Column:
    places, readings = array.array("i"), array.array("d")
    ambiguous = unreadable = None
    read_text = functools.lru_cache(_MOST_REMEMBERED)(read)
    for place, value in enumerate(segment.records.values(field)):
        for cell in value if isinstance(value, list) else [value]:
            first, second = read_text(cell) if isinstance(cell, str) else read(cell)
            if not (math.isnan(first) and math.isnan(second)):
                places.append(place)
                readings.extend((first, second))
                ambiguous = cell if abs(first - second) > 0 else ambiguous
            elif cell is not None and str(cell).strip():
                unreadable = cell
    firsts, seconds = np.frombuffer(readings).reshape(-1, 2).T
    lacks_first, lacks_second = np.isnan(firsts), np.isnan(seconds)
    values = np.where(lacks_first, seconds, firsts)
    others = values if ambiguous is None else np.where(lacks_second, firsts, seconds)
    is_needed = bool(lacks_second.any()), bool(lacks_first.any())
    return _Column(np.array(places), (values, others), is_needed, ambiguous, unreadable)


@kernel
def _mark(places: Ids, values: _Values, low: float, high: float, start: int, bits: Bytes) -> None:
    for cell in range(len(places)):
        row, passes = start + places[cell], (low <= values[cell]) & (values[cell] <= high)
        bits[np.uint64(row >> 3)] |= passes << (row & 7)
