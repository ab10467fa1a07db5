"""Searching for each row of a table, and writing the rows with their hits."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gramvec._base.arrays import spans
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._base.results import Hit
from gramvec._collection.manifest import CollectionManifest
from gramvec._collection.matching.table import Table
from gramvec._collection.matching.writers import choose_writer
from gramvec._collection.records.reading import record_batches, searched_fields
from gramvec._collection.records.values import record_text
from gramvec._io.outputs import staged_outputs
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ReadOptions, Record, no_such_field, warn
from gramvec._io.tables.values import json_safe

# The hits of one call to the search stay within about this, but keep a few threads busy.
_RECORD_BYTES_AT_ONCE = 1 << 26
_FEWEST_ROWS_AT_ONCE = 64

_Search = Callable[[list[str]], list[list[Hit]]]


@dataclass(frozen=True)
class MatchReport:
    """What `Collection.match` wrote: `rows` of the input, of which `matched` have a match."""

    rows: int
    matched: int
    bytes: int


def match_records(
    manifest: CollectionManifest,
    search: _Search,
    k: int,
    source: Input,
    reading: ReadOptions,
    path: Path,
    force: bool,
    progress: Progress,
) -> MatchReport:
    """Do `Collection.match`, with a `search` that gives up to `k` hits for each text."""
    write = choose_writer(path)
    paths, items = classify(source)
    at_once = max(_RECORD_BYTES_AT_ONCE // (k * manifest.largest_record), _FEWEST_ROWS_AT_ONCE)
    with (
        staged_outputs([path], paths, force) as [staged],
        tempfile.TemporaryFile(dir=staged.parent) as waiting,
    ):
        table = Table(waiting, manifest.columns, manifest.id, manifest.model is not None)
        join = _Join(table, search, searched_fields(reading))
        for batch in record_batches(paths, items, reading):
            for start, stop in spans(len(batch), at_once):
                join.add(batch[start:stop])
                progress(ProgressEvent("matching", join.rows, None, "rows"))
        join.check()
        progress(ProgressEvent("writing"))
        write(staged, table)
    return MatchReport(join.rows, join.matched, path.stat().st_size)


class _Join:
    """Adds rows to a table with their hits, and counts those that have none."""

    def __init__(self, table: Table, search: _Search, fields: list[str]) -> None:
        self.rows = self.matched = self._without_text = 0
        self._table, self._search, self._fields = table, search, fields
        self._first_gap = ""

    def add(self, records: list[Record]) -> None:
        texts = list(map(self._text, records))
        for record, hits in zip(records, self._search(texts), strict=True):
            self._table.add(record.fields, hits)
            self.matched += bool(hits)
        self.rows += len(records)

    def check(self) -> None:
        """Refuse an input that gave nothing to search for, and warn of gaps."""
        if not self.rows:
            raise InputError("there is nothing to match: the input holds no records")
        for field in self._fields:
            if field not in self._table.own_columns:
                raise no_such_field(
                    f"no record has the field {field!r}", self._table.own_columns, "fields"
                )
        if self._without_text == self.rows:
            named = " or ".join(map(repr, self._fields))
            raise InputError(f"no record has any text in {named}; choose other `fields`")
        if self._without_text:
            warn(
                f"there is no text in {self._without_text:,} of {self.rows:,} records, starting "
                f"with {self._first_gap}; they are kept, without a match"
            )
        if not self.matched:
            warn("no record has a match; check `fields`, `filter` and `min_score`")

    def _text(self, record: Record) -> str:
        values = {field: json_safe(record.fields.get(field)) for field in self._fields}
        if not (text := record_text(values, self._fields).strip()):
            self._without_text += 1
            self._first_gap = self._first_gap or record.place
        return text
