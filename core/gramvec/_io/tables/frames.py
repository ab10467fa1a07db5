"""The data frames and columns of pandas, polars and pyarrow, read through narwhals."""

import decimal
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from gramvec._base.errors import InputError
from gramvec._io.tables.record import (
    ROWS_AT_ONCE,
    ReadOptions,
    Record,
    column_names,
    distinct_names,
)
from gramvec._io.tables.values import is_missing

FRAME = "the data frame"

# Zeros in the first two places after the point are those of a price. Further ones are padding.
_MOST_PLACES_KEPT = 2


def is_frame(source: object) -> bool:
    return _is(source, "DataFrame", "LazyFrame", "Table", "RecordBatch")


def is_column(source: object) -> bool:
    return _is(source, "Series", "Index", "Array", "ChunkedArray")


def _is(source: object, *kinds: str) -> bool:
    # By name, so that those who pass lists never wait for narwhals to be imported.
    return any(
        kind.__name__ in kinds and kind.__module__.startswith(("pandas", "polars", "pyarrow"))
        for kind in type(source).__mro__
    )


def columns_of(frame: Any, options: ReadOptions | None = None) -> dict[str, Any]:
    """A frame's columns by distinct names. It must have the fields that `options` ask for."""
    # narwhals refuses a frame in which two columns have one name.
    if _is(frame, "LazyFrame"):
        raise InputError("a LazyFrame holds no rows yet; pass what its collect() returns")
    if _is(frame, "Table", "RecordBatch"):
        named = list(zip(frame.column_names, frame.columns, strict=True))
    elif hasattr(frame, "iloc"):
        named = list(frame.items())
        # After `set_index`, a field of the records is in pandas' index.
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        named[:0] = [(name, frame.index.get_level_values(name)) for name in levels if options]
    else:
        named = [(column.name, column) for column in frame]
    header = [str(name) for name, _ in named]
    names = column_names(header, options, FRAME) if options else distinct_names(header)
    return {name: column for name, (_, column) in zip(names, named, strict=True)}


def column_values(column: Any) -> Iterator[Any]:
    """Python's own values of a column, with None for each that is missing."""
    import narwhals

    if _is(column, "Index"):
        column = column.to_series()
    elif _is(column, "Array"):
        import pyarrow

        column = pyarrow.chunked_array([column])
    series = narwhals.from_native(column, series_only=True)
    mend = _as_written(series.dtype)
    for start in range(0, len(series), ROWS_AT_ONCE):
        values = [
            None if is_missing(x) else x for x in _listed(series[start : start + ROWS_AT_ONCE])
        ]
        yield from (None if x is None else mend(x) for x in values) if mend else values


def _listed(series: Any) -> list[Any]:
    try:
        return list(series.to_list())
    except OverflowError:
        # Databases write "never" as the end of 9999 in UTC, which further east is in 10000.
        if len(series) == 1:
            return list(series.dt.convert_time_zone("UTC").to_list())
        return [value for at in range(len(series)) for value in _listed(series[at : at + 1])]


def _as_written(dtype: Any) -> Callable[[Any], Any] | None:
    """For a type that adds digits to what was written, a function that removes them."""
    import narwhals

    if dtype == narwhals.Float32:
        return lambda value: float(str(np.float32(value)))
    if dtype == narwhals.Decimal and dtype.scale > _MOST_PLACES_KEPT:
        return lambda value: decimal.Decimal(format(value, "f").rstrip("0"))
    if dtype in (narwhals.List, narwhals.Array) and (mend := _as_written(dtype.inner)):
        return lambda values: [None if x is None else mend(x) for x in values]
    if dtype == narwhals.Struct:
        parts = {x.name: mend for x in dtype.fields if (mend := _as_written(x.dtype))}
        return lambda value: (
            value
            | {name: mend(value[name]) for name, mend in parts.items() if value[name] is not None}
        )
    return None


def read_frame(frame: Any, options: ReadOptions) -> Iterator[list[Record]]:
    """Yield a frame's rows, numbered from 0."""
    columns = columns_of(frame, options)
    wanted = columns if options.whole_records else options.fields
    return read_columns({name: columns[name] for name in wanted}, FRAME)


def read_columns(columns: Mapping[str, Any], source: str, first: int = 0) -> Iterator[list[Record]]:
    rows = enumerate(zip(*map(column_values, columns.values()), strict=True), first)
    while batch := list(itertools.islice(rows, ROWS_AT_ONCE)):
        yield [Record(dict(zip(columns, row, strict=True)), "row", at, source) for at, row in batch]
