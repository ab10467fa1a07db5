"""Storing records as they are read, and checking them on the way."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson

from gramvec._base.errors import InputError
from gramvec._collection.records.filters import FilterWriter
from gramvec._collection.records.ids import IdChecker
from gramvec._collection.records.stored import appending_strings
from gramvec._collection.records.values import Row, record_text
from gramvec._io.tables.record import Record, no_such_field
from gramvec._io.tables.values import json_safe
from gramvec._store.draft import Draft
from gramvec._tables.strings import pack

# The manifest lists them all, and keys made from data would have no end.
_MOST_COLUMNS = 10_000
_PLAIN_TYPES = {str, int, bool, type(None)}


class RecordWriter:
    """Writes records and their filter keys. Its files are finished when `files` closes.

    Attributes:
        size: How many records were written.
        columns: The fields that they have, as keys.
        largest: The size of the largest, in bytes of JSON.
    """

    def __init__(
        self, draft: Draft, files: contextlib.ExitStack, fields: Sequence[str], id: str | None
    ) -> None:
        self.size = self.largest = 0
        self.columns: dict[str, None] = {}
        self.ids = IdChecker(id)
        self._fields = fields
        self._append = files.enter_context(appending_strings(draft, "record"))
        self._filters = FilterWriter(
            files.enter_context(draft.appending("filter_keys", np.uint64)),
            files.enter_context(draft.appending("filter_blocks", np.int64, 2)),
        )

    def add(self, records: Sequence[Record]) -> list[str]:
        """Store a batch of records, and return the text of each."""
        rows, lines = _as_json(records)
        names, values = list(itertools.chain.from_iterable(rows)), list(_values(rows))
        self.columns.update(dict.fromkeys(names))
        if len(self.columns) > _MOST_COLUMNS:
            raise InputError(
                f"by {records[-1].place} the records have over {_MOST_COLUMNS:,} different "
                "fields; put the rare ones into one nested object"
            )
        self.ids.add(records, rows)
        self._filters.add(names, values, list(map(len, rows)), set(map(type, values)) == {str})
        self._append(pack(lines))
        self.size += len(rows)
        self.largest = max(self.largest, *map(len, lines))
        return [record_text(row, self._fields) for row in rows]

    def finish(self) -> None:
        """Write what is waiting, and refuse an input that lacks records or a searched field."""
        self._filters.end_block()
        if not self.size:
            raise InputError("there is nothing to index: the input holds no records")
        for field in self._fields:
            if field not in self.columns:
                raise no_such_field(f"no record has the field {field!r}", self.columns, "fields")


def _values(rows: Sequence[Row]) -> Iterator[Any]:
    return itertools.chain.from_iterable(map(dict.values, rows))


def _as_json(records: Sequence[Record]) -> tuple[list[Row], list[bytes]]:
    """Return the records as JSON-safe dicts, and as JSON."""
    rows: list[Any] = [record.fields for record in records]
    # Most batches are JSON-safe as they are. The others raise TypeError here, or fail the test.
    with contextlib.suppress(TypeError):
        if set(map(type, _values(rows))) <= _PLAIN_TYPES:
            return rows, list(map(orjson.dumps, rows))
    rows, lines = [], []
    for record in records:
        try:
            rows.append(json_safe(record.fields))
            lines.append(orjson.dumps(rows[-1]))
        except (RecursionError, orjson.JSONEncodeError):
            raise InputError(f"{record.place} is too deeply nested to store; flatten it") from None
    return rows, lines
