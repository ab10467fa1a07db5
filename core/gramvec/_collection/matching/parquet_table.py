"""Writing rows as Parquet, each column in a type that holds all of its values."""

from collections.abc import Sequence
from pathlib import Path
from types import NoneType
from typing import Any

from gramvec._collection.matching.table import Table, as_text
from gramvec._io.tables.parquet import import_pyarrow


def write_parquet(path: Path, table: Table) -> None:
    """Write a row group for each batch. A column whose values have no common type becomes text."""
    arrow = import_pyarrow(path.name)
    types = _column_types(arrow, table)
    stored = [arrow.string() if each is None else each for each in types]
    schema = arrow.schema(zip(table.columns, stored, strict=True))
    with path.open("wb") as file, arrow.parquet.ParquetWriter(file, schema) as writer:
        for rows in table.batches():
            columns = [
                list(values if kind is not None else map(_text_or_none, values))
                for kind, values in zip(types, zip(*rows, strict=True), strict=True)
            ]
            writer.write_batch(arrow.record_batch(columns, schema=schema))


def _text_or_none(value: object) -> str | None:
    return None if value is None else as_text(value)


def _column_types(arrow: Any, table: Table) -> list[Any]:
    """Find each column's Arrow type, or None for text."""
    types = [arrow.scalar(kind()).type for kind in table.columns.values()]
    # Twice, as early values may not fit the type that later ones call for: 2**60 is no float.
    for _ in range(2):
        for rows in table.batches():
            columns = zip(types, zip(*rows, strict=True), strict=True)
            types = [_widen(arrow, known, values) for known, values in columns]
    # Parquet cannot store an object without fields.
    return [None if each == arrow.null() or "struct<>" in str(each) else each for each in types]


def _widen(arrow: Any, known: Any, values: Sequence[Any]) -> Any:
    """Find the type that holds `values` as well as those of the type `known`, if there is one."""
    kinds = set(map(type, values)) - {NoneType}
    # Left to itself, Arrow would make 1.0 of True.
    if known is None or (len(kinds) > 1 and kinds != {int, float}):
        return None
    try:
        schemas = [arrow.schema({"": each}) for each in (known, arrow.array(values).type)]
        wider = arrow.unify_schemas(schemas, promote_options="permissive").types[0]
        return arrow.array(values, wider).type
    except (arrow.ArrowException, OverflowError, UnicodeError):
        return None
