"""Adding, replacing and deleting records, all or nothing.

A write adds one segment, which takes in the live records of the small segments before it. Only
the last segments are ever replaced, so the rows of the others keep their numbers.
"""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from gramvec._base.arrays import ABSENT, Longs, spans
from gramvec._base.errors import InputError, ResourceError
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._base.results import WriteReport
from gramvec._collection.folder import CollectionFolder
from gramvec._collection.manifest import FORMAT_VERSION, CollectionManifest, holds_records
from gramvec._collection.records.checking import RecordChecker
from gramvec._collection.records.filters import Filter
from gramvec._collection.records.ids import IdChecker
from gramvec._collection.records.values import Batch, record_texts
from gramvec._collection.segment import Segment
from gramvec._collection.segment_writing import Plan, write_segment
from gramvec._collection.snapshot import Snapshot
from gramvec._io.tables.record import ROWS_AT_ONCE, Record
from gramvec._store.changing import changing, commit_change

# Each segment has over this many times the records of the next. A higher ratio gives searches
# fewer segments, and writes more work. Both were weighed with benchmarks/writes.py.
_SIZE_RATIO = 1.25
# Segments up to this size are cheap to write again, so they keep a higher ratio.
_CHEAP_SIZE, _CHEAP_RATIO = 3000, 8
# Writing a segment of this size again takes about as long as the flushes that any write needs.
_SMALL_BYTES = 1 << 18
# This bounds the disk that deleted records take.
_MOST_DELETED_SHARE = 0.25


class Change:
    """Checked records to upsert, and ids to delete. Reading them holds up no other writer.

    The older records that pass the filter `where` are deleted too.
    """

    def __init__(
        self,
        manifest: CollectionManifest,
        batches: Iterable[list[Record]],
        progress: Progress,
        deleting: Iterable[str] = (),
        where: Filter | None = None,
    ) -> None:
        self._settings, self._progress = (manifest.id, manifest.fields), progress
        self._deleting, self._where = set(deleting), where
        self._checker = RecordChecker(IdChecker(manifest.id, is_settled=True), manifest.columns)
        checked = self._checker.check(_whole_records(batches, manifest), progress)
        self._lines = [batch.lines for batch in checked]

    @contextlib.contextmanager
    def applied(
        self, folder: CollectionFolder, threads: int
    ) -> Iterator[tuple[CollectionFolder, WriteReport]]:
        """Change the collection as it is on disk now. Other writers wait until the block ends."""
        target = folder.location.resolve()
        with changing(target) as scratch:
            folder = folder.latest()
            snapshot, before = folder.snapshot, folder.manifest
            if (before.id, before.fields) != self._settings:
                raise ResourceError(f"{folder.path} was built again meanwhile; write to it again")
            replaced, deleted = self._rows_going(snapshot)
            size = before.size + self._checker.size - len(replaced) - len(deleted)
            report = WriteReport(
                self._checker.size - len(replaced), len(replaced), len(deleted), size
            )
            if self._checker.size or deleted:
                dead = np.fromiter(chain(replaced.values(), deleted), np.int64)
                after = self._write(folder, scratch, target, replaced, dead, threads)
                # A link to the folder, or the folder itself, may have been moved meanwhile.
                if not (folder.is_latest() and folder.location.resolve() == target):
                    raise ResourceError(f"{folder.path} was replaced meanwhile; write to it again")
                commit_change(target, after, holds_records)
            yield folder.latest(), report

    def _rows_going(self, snapshot: Snapshot) -> tuple[dict[str, int], set[int]]:
        """The rows that are replaced, by id, and the others that are deleted."""
        replaced = snapshot.rows_of(set(self._checker.ids))
        deleted = set(snapshot.rows_of(self._deleting).values()) if self._deleting else set()
        if self._where and (selection := snapshot.select(self._where)):
            deleted.update(selection.rows().tolist())
        return replaced, deleted - set(replaced.values())

    def _write(
        self,
        folder: CollectionFolder,
        scratch: Path,
        target: Path,
        replaced: dict[str, int],
        going: Longs,
        threads: int,
    ) -> CollectionManifest:
        snapshot, checker = folder.snapshot, self._checker
        plan, moved = _plan(snapshot, going, checker.size)
        is_old = snapshot.manifest.format_version < FORMAT_VERSION
        # Damage must not get fresh checksums.
        if merged := snapshot.segments[plan.kept :]:
            folder.verify(*[each.info.file for each in merged if not is_old])
        if snapshot.model_folder is not None and not is_old:
            sources = np.concatenate([moved, self._rows_with_same_text(snapshot, replaced)])
            plan = plan._replace(sources=sources)

        def batches() -> Iterator[Batch]:
            done = 0
            for lines in chain(_lines_of(snapshot, moved), self._lines):
                yield Batch.of(lines)
                done += len(lines)
                self._progress(ProgressEvent("writing", done, len(moved) + checker.size, "records"))

        def report_textless(places: Longs) -> None:
            checker.report_textless(places[places >= len(moved)] - len(moved))

        after = write_segment(
            scratch, target, plan, batches(), report_textless, threads, self._progress
        )
        return after.changed(columns=list(dict.fromkeys([*after.columns, *checker.columns])))

    def _rows_with_same_text(self, snapshot: Snapshot, replaced: dict[str, int]) -> Longs:
        """For each new record, the row that it replaces if that has its text, and so its vector."""
        fields = snapshot.manifest.fields
        texts = (text for each in self._lines for text in record_texts(Batch.of(each).rows, fields))
        rows = (replaced.get(id, ABSENT) for id in self._checker.ids)
        same = (
            row if row != ABSENT and snapshot.texts([row]) == [text] else ABSENT
            for row, text in zip(rows, texts, strict=True)
        )
        return np.fromiter(same, np.int64)


def _whole_records(
    batches: Iterable[list[Record]], manifest: CollectionManifest
) -> Iterator[list[Record]]:
    """Refuse what is meant as a change to some fields, for it would wipe the record's text."""
    searched = set(manifest.fields)
    for batch in batches:
        for record in batch:
            if searched.isdisjoint(record.fields):
                raise InputError(
                    f"{record.place} has no field {' or '.join(map(repr, manifest.fields))}; an "
                    "upsert replaces the whole record, so give all its fields"
                )
        yield batch


def _plan(snapshot: Snapshot, going: Longs, added: int) -> tuple[Plan, Longs]:
    """Choose the segments that a write replaces. Also return their rows that live on."""
    segments, manifest = snapshot.segments, snapshot.manifest
    dead = np.concatenate([snapshot.deleted, going])
    kept = next((n for n, each in enumerate(segments) if _is_wasteful(each, dead)), len(segments))
    if manifest.format_version < FORMAT_VERSION:
        kept = 0
    while kept:
        last, size = segments[kept - 1], added + len(going) + sum(map(_size, segments[kept:]))
        reach = max(_SIZE_RATIO * size, min(_CHEAP_RATIO * size, _CHEAP_SIZE))
        if _size(last) > reach and manifest.files[last.info.file].bytes > _SMALL_BYTES:
            break
        kept -= 1
    start = sum(each.rows for each in segments[:kept])
    deleted = np.concatenate([going, *(each.deleted for each in segments[kept:])])
    moved = np.setdiff1d(np.arange(start, snapshot.rows), deleted, assume_unique=True)
    numbers = None
    if manifest.id is None and not kept:
        numbers = moved if segments[0].numbers is None else segments[0].numbers[moved]
    return Plan(snapshot, kept, np.sort(deleted[deleted < start]), numbers=numbers), moved


def _size(segment: Segment) -> int:
    return segment.rows + len(segment.deleted)


def _is_wasteful(segment: Segment, dead: Longs) -> bool:
    places = dead[(dead >= segment.start) & (dead < segment.start + segment.rows)] - segment.start
    offsets = segment.records.offsets
    return bool((offsets[places + 1] - offsets[places]).sum() > _MOST_DELETED_SHARE * offsets[-1])


def _lines_of(snapshot: Snapshot, rows: Longs) -> Iterator[list[bytes]]:
    for segment, places in snapshot.split(rows):
        for start, stop in spans(len(places), ROWS_AT_ONCE):
            yield segment.records.lines(places[start:stop])
