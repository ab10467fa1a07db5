"""Strings and records end to end in a collection's arrays."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import orjson

from gramvec._base.arrays import Longs
from gramvec._collection.records.values import Row, record_text
from gramvec._store.arrays import Arrays
from gramvec._store.draft import Draft
from gramvec._tables.strings import Strings


@contextlib.contextmanager
def appending_strings(draft: Draft, name: str) -> Iterator[Callable[[Strings], None]]:
    """Write the arrays `NAME_text` and `NAME_offsets`, a batch of strings at a time."""
    written = 0

    def append(strings: Strings) -> None:
        nonlocal written
        append_text(strings.text)
        append_offsets(written + strings.offsets[1:])
        written += len(strings.text)

    with (
        draft.appending(f"{name}_text", np.uint8) as append_text,
        draft.appending(f"{name}_offsets", np.int64) as append_offsets,
    ):
        append_offsets([0])
        yield append


def read_strings(arrays: Arrays, name: str, count: int) -> Strings:
    return Strings(
        arrays.get(f"{name}_text", np.uint8, None),
        arrays.get(f"{name}_offsets", np.int64, count + 1),
    )


class StoredRecords:
    """The records, each stored as JSON."""

    def __init__(self, arrays: Arrays, size: int, fields: Sequence[str]) -> None:
        text, self.offsets = read_strings(arrays, "record", size)
        self._text, self._offsets = text.data, self.offsets.data
        self._fields, self._damaged = fields, arrays.damaged

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def read(self, row: int) -> Row:
        try:
            record = orjson.loads(self._text[self._offsets[row] : self._offsets[row + 1]])
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise self._damaged(f"record {row:,} in record_text.npy is not a JSON object")
        return record

    def lines(self, rows: Longs) -> list[bytes]:
        """The JSON of each of these records."""
        bounds = zip(self.offsets[rows].tolist(), self.offsets[rows + 1].tolist(), strict=True)
        return [bytes(self._text[start:end]) for start, end in bounds]

    def values(self, field: str) -> Iterator[Any]:
        """Read one field of every record. It is None in those that lack it."""
        return (self.read(row).get(field) for row in range(len(self)))

    def texts(self, rows: Iterable[int]) -> list[str]:
        """The searched text of each of these records, as it was written."""
        return [record_text(self.read(row), self._fields) for row in rows]
