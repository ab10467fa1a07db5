"""A user's input as batches of records, whether it has fields or is plain lines."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from gramvec._base.errors import InputError
from gramvec._io.records.reader import read_records
from gramvec._io.records.record import ROWS_AT_ONCE, Reading, Record
from gramvec._io.records.texts import text_batches
from gramvec._io.textfiles import FilePath

_LINE_FIELD = "text"


def searched_fields(reading: Reading) -> list[str]:
    return list(reading.fields or [_LINE_FIELD])


@contextlib.contextmanager
def naming_fields() -> Iterator[None]:
    """Reword the readers' advice, which names the argument `field` of all other calls."""
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace("`field`", "`fields`"),)
        raise


def record_batches(
    paths: list[FilePath], items: Iterable[Any], reading: Reading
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
