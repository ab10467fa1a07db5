"""Checking the records that a user gives, and turning them into JSON."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

import orjson

from gramvec._base.arrays import Longs
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._collection.records.ids import IdChecker
from gramvec._collection.records.values import Batch
from gramvec._io.tables.record import Record, warn
from gramvec._io.tables.values import json_safe, refusing_deep_nesting

# The manifest lists them all, and keys made from data would have no end.
_MOST_COLUMNS = 10_000
_PLAIN_TYPES = {str, int, bool, type(None)}


class RecordChecker:
    """Refuses records that cannot be stored, and names the first.

    Attributes:
        size: How many records have passed.
        columns: Their fields, as keys, after those that the collection had.
    """

    def __init__(self, ids: IdChecker, columns: Iterable[str] = ()) -> None:
        self.ids, self.size, self.columns = ids, 0, dict.fromkeys(columns)

    def check(self, batches: Iterable[list[Record]], progress: Progress) -> Iterator[Batch]:
        for records in batches:
            batch = _as_json(records)
            self.columns.update(dict.fromkeys(batch.layout))
            if len(self.columns) > _MOST_COLUMNS:
                raise InputError(
                    f"by {records[-1].place} the records have over {_MOST_COLUMNS:,} different "
                    "fields; put the rare ones into one nested object"
                )
            self.ids.add(records, batch.rows)
            self.size += len(records)
            yield batch
            progress(ProgressEvent("reading", self.size, None, "records"))
        self.ids.finish()

    def report_textless(self, rows: Longs) -> None:
        if len(rows):
            warn(
                f"there is no text in {len(rows):,} of {self.size:,} records, starting with "
                f"{self.ids.place(int(rows[0]))}; they are kept, but no search finds them"
            )


def _as_json(records: Sequence[Record]) -> Batch:
    # Most batches are JSON-safe as they are. The others raise TypeError here, or fail the tests.
    with contextlib.suppress(TypeError):
        batch = Batch(list(map(attrgetter("fields"), records)))
        if batch.types <= _PLAIN_TYPES:
            batch.lines = list(map(orjson.dumps, batch.rows))
            return batch
        if batch.types <= {float, *_PLAIN_TYPES}:
            return Batch.of(list(map(orjson.dumps, batch.rows)))  # NaN comes back as None.
    lines = []
    for record in records:
        with refusing_deep_nesting(record):
            lines.append(orjson.dumps(json_safe(record.fields)))
    return Batch.of(lines)
