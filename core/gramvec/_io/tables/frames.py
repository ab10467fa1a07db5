"""The data frames and columns of pandas, polars and pyarrow, read through narwhals."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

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
    else:
        named = list(frame.items()) if hasattr(frame, "items") else [(x.name, x) for x in frame]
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
    for start in range(0, len(series), ROWS_AT_ONCE):
        for value in series[start : start + ROWS_AT_ONCE].to_list():
            yield None if is_missing(value) else value


def read_frame(frame: Any, options: ReadOptions) -> Iterator[list[Record]]:
    """Yield a frame's rows, numbered from 0."""
    columns = columns_of(frame, options)
    wanted = columns if options.whole_records else options.fields
    return read_columns({name: columns[name] for name in wanted}, FRAME)


def read_columns(columns: Mapping[str, Any], source: str, first: int = 0) -> Iterator[list[Record]]:
    rows = enumerate(zip(*map(column_values, columns.values()), strict=True), first)
    while batch := list(itertools.islice(rows, ROWS_AT_ONCE)):
        yield [Record(dict(zip(columns, row, strict=True)), "row", at, source) for at, row in batch]
