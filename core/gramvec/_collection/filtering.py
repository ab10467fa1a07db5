"""Turning a user's filter into the rows that pass it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes
from gramvec._base.errors import QueryError
from gramvec._collection.manifest import CollectionManifest
from gramvec._collection.ranges import mark_range
from gramvec._collection.records.filters import Filter, cell_keys, spellings_of
from gramvec._collection.segment import Segment
from gramvec._io.tables.frames import column_values, is_column
from gramvec._io.tables.record import listed
from gramvec._io.tables.values import json_safe

_LOOKS_LIKE_RANGE = re.compile(r"[<>]=? ?-?\d[-\d.:T]*|(?=.*\d)[-\d.:T]* ?\.\. ?[-\d.:T]*")


def rows_passing(
    filter: Filter | None, segments: Sequence[Segment], manifest: CollectionManifest
) -> Bytes | None:
    """Return a bit for each row, deleted ones included, or None if the filter asks for nothing."""
    if filter is not None and not isinstance(filter, Mapping):
        raise QueryError("filter must be a dict from fields to their values", "filter")
    passed, rows = None, sum(segment.rows for segment in segments)
    for field, condition in (filter or {}).items():
        if manifest.size and field not in manifest.columns:
            problem = f"no record has the field {field!r:.80}"
            raise QueryError(f"{problem}; filter on one of: {listed(manifest.columns)}", "filter")
        bits = np.zeros(-(-rows // 8), np.uint8)
        if isinstance(condition, Mapping):
            mark_range(segments, field, condition, bits)
        else:
            _mark_values(segments, str(field), wanted_texts(field, condition), bits)
        passed = bits if passed is None else passed & bits
    return passed


def wanted_texts(field: str, values: Any) -> set[str]:
    """The texts of the cells that pass a condition which is no range."""
    if is_column(values):
        values = column_values(values)
    is_one = isinstance(values, str | bytes) or not isinstance(values, Iterable)
    choices = [values] if is_one else list(values)
    if any(isinstance(choice, Mapping | list | tuple) for choice in choices):
        problem = f"the filter on {field!r} must be a value, a list of values or a range"
        raise QueryError(problem, "filter")
    return {text for choice in choices for text in spellings_of(json_safe(choice))}


def _mark_values(segments: Sequence[Segment], field: str, texts: set[str], bits: Bytes) -> None:
    wanted = cell_keys(field, texts)
    for segment in segments:
        segment.values.mark(wanted, bits)
    if "" in texts:
        lacking = np.concatenate([segment.cached(_lacking, field) for segment in segments])
        bits |= np.packbits(lacking, bitorder="little")
    if not bits.any() and (text := next(filter(_LOOKS_LIKE_RANGE.fullmatch, texts), None)):
        ways = f"{{'gte': 10, 'lte': 50}}, or as two filters, {field}>=10 and {field}<=50"
        problem = f"no record has {text!r:.80} in {field!r}"
        raise QueryError(f"{problem}; write a range as {ways}", "filter")


def _lacking(segment: Segment, field: str) -> NDArray[np.bool_]:
    """Which records have no value in a field. The index knows only cells that are there."""
    values = segment.records.values(field)
    return np.fromiter((value in (None, []) for value in values), np.bool_, segment.rows)
