"""Choosing the field that identifies records, and checking that it does."""

import array
import bisect
import itertools
import numbers
import uuid
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np
import orjson

from gramvec._base.errors import InputError, QueryError
from gramvec._collection.records.values import Row, value_text
from gramvec._io.tables.record import Record, listed, warn
from gramvec._io.tables.values import json_safe


def id_of(record: Row, field: str) -> str:
    """A record's id, or "" if it has none."""
    if isinstance(value := record.get(field), str):
        return value.strip()
    return "" if isinstance(value, list | dict) else value_text(value)


def given_id(value: object, argument: str) -> str:
    """The id that a caller means by a text or a number."""
    if not isinstance(value, str | numbers.Number | uuid.UUID):
        raise QueryError(f"an id is a text or a number, not {value!r:.80}", argument)
    return value_text(json_safe(value)).strip()


class IdChecker:
    """Refuses a missing or repeated id, and names its row.

    Without a chosen field it tries one named `id`, and gives that up with a warning.

    Attributes:
        field: The field that holds the ids, or None if they are row numbers.
    """

    def __init__(self, field: str | None, is_settled: bool) -> None:
        """`is_settled` says that the collection exists, so that no other field can be chosen."""
        self.field, self._is_chosen, self._is_settled = field, field is not None, is_settled
        # Arrays and each batch's ids as JSON take a fifth of the memory of a dict of ids.
        self._hashes, self._numbers = array.array("q"), array.array("I")
        self._batches: list[bytes] = []
        self._source_starts: list[int] = []
        self._sources: list[Record] = []

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(map(orjson.loads, self._batches))

    def add(self, records: Sequence[Record], rows: Sequence[Row]) -> None:
        if not self._is_chosen and not self._numbers:
            self.field = next((name for name in rows[0] if name.lower() == "id"), None)
        self._note_places(records)
        if (field := self.field) is None:
            return
        try:
            ids = [row[field].strip() for row in rows]
        except (KeyError, AttributeError):
            ids = [id_of(row, field) for row in rows]
        self._hashes.fromlist(list(map(hash, ids)))
        self._batches.append(orjson.dumps(ids))
        if "" in ids:
            index = ids.index("")
            place, row = records[index].place, rows[index]
            if self._is_settled or field in row or len(self._numbers) - len(rows) + index:
                self._fail(f"{place} has no id in {field!r}", "give every record a text or number")
            else:
                self._fail(f"{place} has no field {field!r}", f"give `id` one of: {listed(row)}")

    def finish(self) -> None:
        """Look for a repeated id, once all the records are added."""
        ordered = np.sort(np.frombuffer(self._hashes, np.int64))
        repeated = set(ordered[1:][ordered[1:] == ordered[:-1]].tolist())
        first_rows: dict[str, int] = {}
        for row, name in enumerate(self if repeated and self.field is not None else ()):
            if hash(name) in repeated and (first := first_rows.setdefault(name, row)) != row:
                places = f"{self.place(first)} and {self.place(row)}"
                self._fail(f"{places} have the same id, {name!r:.80}", "make the ids distinct")
                return

    def _fail(self, problem: str, remedy: str) -> None:
        if self._is_chosen:
            other = "" if self._is_settled else ", or leave out `id` to number the rows"
            raise InputError(f"{problem}; {remedy}{other}")
        warn(f"{problem}, so the ids are row numbers, counted from 0")
        self.field = None

    def _note_places(self, records: Sequence[Record]) -> None:
        if not self._sources or records[-1].source != self._sources[-1].source:
            for row, record in enumerate(records, len(self._numbers)):
                if not self._sources or record.source != self._sources[-1].source:
                    self._source_starts.append(row)
                    self._sources.append(record._replace(fields={}))
        self._numbers.fromlist(list(map(attrgetter("number"), records)))

    def place(self, row: int) -> str:
        """Say where in the input a record was."""
        source = self._sources[bisect.bisect(self._source_starts, row) - 1]
        return source._replace(number=self._numbers[row]).place
