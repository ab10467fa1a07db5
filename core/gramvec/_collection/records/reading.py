"""A user's input as batches of records, whether it has fields or is plain lines."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from gramvec._io.tables.reader import read_records
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, Record
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import text_batches

_LINE_FIELD = "text"


def searched_fields(reading: ReadOptions) -> list[str]:
    return list(reading.fields or [_LINE_FIELD])


def record_batches(
    paths: list[FilePath], items: Iterable[Any], reading: ReadOptions
) -> Iterator[list[Record]]:
    """Read what `classify` returned. Without `reading.fields`, each line is a record's text."""
    if reading.fields:
        records = read_records(paths, items, reading)
    else:
        # A CR alone ends a line too, or an old Mac's list would be one record.
        lines = (
            line
            for batch in text_batches(paths, items, reading)
            for text in batch
            for line in (text.removesuffix("\r").split("\r") if paths else [text])
        )
        records = (
            Record({_LINE_FIELD: line}, "line", number, "the input")
            for number, line in enumerate(lines, 1)
        )
    while batch := list(itertools.islice(records, ROWS_AT_ONCE)):
        yield batch
