"""The tables and columns of pandas, polars and pyarrow, told apart without importing any."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from gramvec._base.errors import InputError
from gramvec._io.tables.record import (
    ROWS_AT_ONCE,
    ReadOptions,
    Record,
    check_columns,
    distinct_names,
)

FRAME = "the data frame"


def is_frame(source: object) -> bool:
    return (
        _is(source, "pandas", "DataFrame")
        or _is(source, "polars", "DataFrame", "LazyFrame")
        or _is(source, "pyarrow", "Table", "RecordBatch")
    )


def is_column(source: object) -> bool:
    return (
        _is(source, "pandas", "Series", "Index")
        or _is(source, "polars", "Series")
        or _is(source, "pyarrow", "Array", "ChunkedArray")
    )


def is_missing(value: object) -> bool:
    """Tell whether a value is None, NaN or one of pandas' marks for a missing value."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def column_names(frame: Any) -> list[str]:
    if _is(frame, "polars", "LazyFrame"):
        raise InputError("a LazyFrame holds no rows yet; pass what its collect() returns")
    return list(map(str, frame.column_names if _is_arrow(frame) else frame.columns))


def column_at(frame: Any, position: int) -> Any:
    if _is(frame, "pandas", "DataFrame"):
        return frame.iloc[:, position]
    return frame.column(position) if _is_arrow(frame) else frame.to_series(position)


def values_of(column: Any, start: int = 0, stop: int | None = None) -> list[Any]:
    """Python's own values for the rows from `start` to `stop`."""
    rows = (column.iloc if _is(column, "pandas", "Series") else column)[start:stop]
    return list(rows.to_pylist() if _is_arrow(rows) else rows.to_list())


def read_frame(frame: Any, reading: ReadOptions) -> Iterator[list[Record]]:
    """Yield the rows, numbered from 0, with None for each missing value."""
    names = column_names(frame)
    check_columns(names, reading, FRAME)
    names = distinct_names(names)
    wanted = names if reading.whole_records else reading.fields
    return read_columns([column_at(frame, names.index(name)) for name in wanted], wanted, FRAME)


def read_columns(columns: list[Any], names: Sequence[str], source: str) -> Iterator[list[Record]]:
    for start in range(0, len(columns[0]), ROWS_AT_ONCE):
        parts = (values_of(column, start, start + ROWS_AT_ONCE) for column in columns)
        cleaned = ([None if is_missing(value) else value for value in part] for part in parts)
        yield [
            Record(dict(zip(names, row, strict=True)), "row", number, source)
            for number, row in enumerate(zip(*cleaned, strict=True), start)
        ]


def _is_arrow(source: object) -> bool:
    return _is(source, "pyarrow", "Table", "RecordBatch", "Array", "ChunkedArray")


def _is(source: object, package: str, *kinds: str) -> bool:
    # An object of a package that nobody has imported cannot exist.
    module = sys.modules.get(package)
    return any(isinstance(source, getattr(module, kind, ())) for kind in kinds)
