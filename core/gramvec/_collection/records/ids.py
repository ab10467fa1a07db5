"""Choosing the field that identifies records, and checking that it does."""

import array
import bisect
from collections.abc import Sequence

import numpy as np

from gramvec._base.errors import InputError
from gramvec._collection.records.stored import StoredRecords
from gramvec._collection.records.values import Row, value_text
from gramvec._io.tables.record import Record, listed, warn


def id_of(record: Row, field: str) -> str:
    """A record's id, or "" if it has none."""
    if isinstance(value := record.get(field), str):
        return value.strip()
    return "" if isinstance(value, list | dict) else value_text(value)


class IdChecker:
    """Refuses a missing or repeated id, and names its row.

    Without a chosen field it tries one named `id`, and gives that up with a warning.

    Attributes:
        field: The field that holds the ids, or None if they are row numbers.
    """

    def __init__(self, field: str | None) -> None:
        self.field, self._is_chosen = field, field is not None
        # Hashes and numbers in arrays take a tenth of the memory of a dict of ids.
        self._hashes, self._numbers = array.array("q"), array.array("I")
        self._source_starts: list[int] = []
        self._sources: list[Record] = []

    def add(self, records: Sequence[Record], rows: Sequence[Row]) -> None:
        if not self._is_chosen and not self._numbers:
            self.field = next((name for name in rows[0] if name.lower() == "id"), None)
        self._note_places(records)
        if (field := self.field) is None:
            return
        ids = [id_of(row, field) for row in rows]
        self._hashes.extend(map(hash, ids))
        if "" in ids:
            index = ids.index("")
            place, row = records[index].place, rows[index]
            if field in row or len(self._numbers) - len(rows) + index:
                self._fail(f"{place} has no id in {field!r}", "give every record a text or number")
            else:
                self._fail(f"{place} has no field {field!r}", f"give `id` one of: {listed(row)}")

    def finish(self, stored: StoredRecords) -> None:
        """Look for a repeated id, once all the records are stored."""
        if (field := self.field) is None:
            return
        hashes = np.frombuffer(self._hashes, np.int64)
        ordered = np.sort(hashes)
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        first_rows: dict[str, int] = {}
        for row in map(int, np.flatnonzero(np.isin(hashes, repeated))):
            name = id_of(stored.read(row), field)
            if (first := first_rows.setdefault(name, row)) != row:
                places = f"{self._place(first)} and {self._place(row)}"
                self._fail(f"{places} have the same id, {name!r:.80}", "make the ids distinct")
                return

    def _fail(self, problem: str, remedy: str) -> None:
        if self._is_chosen:
            raise InputError(f"{problem}; {remedy}, or leave out `id` to number the rows")
        warn(f"{problem}, so the ids are row numbers, counted from 0")
        self.field = None

    def _note_places(self, records: Sequence[Record]) -> None:
        for row, record in enumerate(records, len(self._numbers)):
            if not self._sources or record.source != self._sources[-1].source:
                self._source_starts.append(row)
                self._sources.append(record._replace(fields={}))
        self._numbers.extend([record.number for record in records])

    def _place(self, row: int) -> str:
        source = self._sources[bisect.bisect(self._source_starts, row) - 1]
        return source._replace(number=self._numbers[row]).place
