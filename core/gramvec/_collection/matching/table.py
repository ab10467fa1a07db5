"""The joined rows. They wait in a file, because a header needs the columns of them all."""

import datetime
import decimal
import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from types import NoneType
from typing import IO, Any

import orjson

from gramvec._base.results import Hit
from gramvec._io.tables.record import distinct_names
from gramvec._io.tables.values import json_safe

_BATCH_BYTES = 1 << 23
# Parquet has types for these, which JSON would turn into text.
_KEPT = (str, bytes, decimal.Decimal, datetime.date, datetime.time, datetime.timedelta)


class Table:
    """Each row of the input beside each of its hits, or alone if it has none.

    Args:
        file: An empty file of our own, to keep the rows in.
        stored: The columns of the collection.
        id_field: The one among them that holds its ids.
        has_meaning: Whether the hits' scores have two parts.
    """

    def __init__(
        self, file: IO[bytes], stored: Sequence[str], id_field: str | None, has_meaning: bool
    ) -> None:
        self._file = file
        self.own_columns: dict[str, None] = {}
        self._of_hit: dict[str, type] = {"id": str, "score": float}
        if has_meaning:
            self._of_hit |= {"spelling": float, "meaning": float}
        self._stored = [name for name in stored if name != id_field or name.lower() != "id"]

    def add(self, row: Mapping[str, Any], hits: list[Hit]) -> None:
        own = {
            json_safe(str(name)): value if isinstance(value, _KEPT) else json_safe(value)
            for name, value in row.items()
        }
        self.own_columns.update(dict.fromkeys(own))
        for rank, hit in enumerate(hits, 1):
            facts = (getattr(hit, name) for name in self._of_hit)
            pickle.dump((own, [rank, *facts, *map(hit.record.get, self._stored)]), self._file)
        if not hits:
            pickle.dump((own, [None] * (1 + len(self._of_hit) + len(self._stored))), self._file)

    @property
    def columns(self) -> dict[str, type]:
        """Each column's name, and its type if that is known: otherwise `NoneType`."""
        added = distinct_names(["rank", *self._of_hit, *self._stored])
        types = [int, *self._of_hit.values(), *[NoneType] * len(self._stored)]
        prefix, number = "match_", 1
        while any(prefix + name in self.own_columns for name in added):
            number += 1
            prefix = f"match{number}_"
        named = {prefix + name: kind for name, kind in zip(added, types, strict=True)}
        return {**dict.fromkeys(self.own_columns, NoneType), **named}

    def batches(self) -> Iterator[list[list[Any]]]:
        """Read all the rows, each with a value for every column."""
        end = self._file.seek(0, os.SEEK_END)
        self._file.seek(0)
        while (start := self._file.tell()) < end:
            rows = []
            while self._file.tell() < min(start + _BATCH_BYTES, end):
                own, added = pickle.load(self._file)
                rows.append([*map(own.get, self.own_columns), *added])
            yield rows


def as_text(value: object) -> str:
    """Write a missing value as nothing, text as it is, and anything else as JSON."""
    value = json_safe(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else orjson.dumps(value).decode()
