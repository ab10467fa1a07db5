"""The values in records, as the text that is searched or compared."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import orjson

Row = dict[str, Any]


class Batch:
    """At most `ROWS_AT_ONCE` records, with their cells end to end.

    Attributes:
        lines: Each record as JSON.
        layout: The field of each cell; or only the first record's, if all have the same.
    """

    def __init__(self, rows: list[Row], lines: Sequence[bytes] = ()) -> None:
        self.rows, self.lines = rows, lines
        self.values = list(chain.from_iterable(map(dict.values, rows)))
        self.types = set(map(type, self.values))
        fields, first = list(chain.from_iterable(rows)), list(rows[0])
        self.layout = first if fields == first * len(rows) else fields

    @classmethod
    def of(cls, lines: Sequence[bytes]) -> "Batch":
        return cls(list(map(orjson.loads, lines)), lines)


def value_text(value: object) -> str:
    """Write a JSON value as text. 7.0 is "7", for pandas turns a column with gaps into floats."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return "\n".join(map(value_text, value.values() if isinstance(value, dict) else value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def record_text(row: Mapping[str, Any], fields: Sequence[str]) -> str:
    """Join the searched fields of a JSON-safe record, each on a line of its own."""
    if len(fields) == 1:
        return value_text(row.get(fields[0]))
    return "\n".join(filter(None, [value_text(row.get(field)) for field in fields]))


def record_texts(rows: Sequence[Row], fields: Sequence[str]) -> list[str]:
    """Do `record_text` for each record."""
    if len(fields) == 1:
        values: list[Any] = [row.get(fields[0]) for row in rows]
        return values if set(map(type, values)) == {str} else list(map(value_text, values))
    return [record_text(row, fields) for row in rows]
