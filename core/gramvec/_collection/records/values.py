"""The values in records, as the text that is searched or compared."""

from collections.abc import Mapping, Sequence
from typing import Any

Row = dict[str, Any]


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
