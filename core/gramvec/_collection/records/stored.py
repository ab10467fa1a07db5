"""Strings and records end to end in a collection's arrays."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import orjson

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

    def __init__(
        self, arrays: Arrays, size: int, fields: Sequence[str], damaged: Callable[[str], Exception]
    ) -> None:
        strings = read_strings(arrays, "record", size)
        self._text, self._offsets = strings.text.data, strings.offsets.data
        self._fields, self._damaged = fields, damaged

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

    def texts(self, rows: Iterable[int]) -> list[str]:
        """The searched text of each of these records, as it was written."""
        return [record_text(self.read(row), self._fields) for row in rows]
