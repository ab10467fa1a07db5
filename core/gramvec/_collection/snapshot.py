"""A collection as it was after some write: its segments as one table, with gaps where rows died."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from gramvec._base.arrays import Bytes, Ids, Longs, frozen
from gramvec._collection.filtering import rows_passing
from gramvec._collection.lexical.dictionary import add_frequencies
from gramvec._collection.lexical.ngrams import Keys
from gramvec._collection.manifest import CollectionManifest
from gramvec._collection.records.filters import Filter, Selection, cell_keys
from gramvec._collection.records.ids import id_of
from gramvec._collection.records.values import Row, record_text, value_text
from gramvec._collection.segment import Segment
from gramvec._model.folder import ModelFolder
from gramvec._tables.strings import Strings, take_strings


class SelectedFilter(dict[str, object]):
    """A filter with the records that pass it in one version of a collection."""

    def __init__(self, filter: Filter, snapshot: "Snapshot") -> None:
        self.fingerprint, self.selection = snapshot.manifest.fingerprint, snapshot.select(filter)
        super().__init__(filter)


class Snapshot:
    """Reads the records of one version of a collection. Threads may share it.

    A row is a record's place among those of all segments, deleted ones included.
    """

    def __init__(
        self,
        manifest: CollectionManifest,
        segments: Sequence[Segment],
        model_folder: ModelFolder | None,
    ) -> None:
        self.manifest, self.segments, self.model_folder = manifest, segments, model_folder
        self.rows = sum(segment.rows for segment in segments)
        self.mean_length = max(manifest.ngrams, 1) / max(manifest.size, 1)
        self._starts = [segment.start for segment in segments]

    @cached_property
    def deleted(self) -> Longs:
        """The deleted rows, in order."""
        each = [segment.deleted for segment in self.segments]
        return np.sort(np.concatenate([np.empty(0, np.int64), *each]))

    @cached_property
    def live(self) -> Selection | None:
        """The rows that are not deleted, or None if that is all of them."""
        if not len(self.deleted):
            return None
        is_live = np.ones(self.rows, np.bool_)
        is_live[self.deleted] = False
        return Selection(np.packbits(is_live, bitorder="little"))

    def deleted_in(self, segment: Segment) -> Longs:
        """The places of a segment's deleted records, in order."""
        first, stop = self.deleted.searchsorted([segment.start, segment.start + segment.rows])
        return self.deleted[first:stop] - segment.start

    def live_rows(self, places: Longs | None = None) -> Longs:
        """The rows of the live records: of all, or of those at these places among them."""
        places = np.arange(self.manifest.size) if places is None else places
        return places + self._live_before_deleted.searchsorted(places, "right")

    def select(self, filter: Filter | None) -> Selection | None:
        """Select the live rows that pass a filter. None stands for every row."""
        if isinstance(filter, SelectedFilter) and filter.fingerprint == self.manifest.fingerprint:
            return filter.selection
        bits = rows_passing(filter, self.segments, self.manifest)
        return self.live if bits is None else self._alive(bits)

    def read(self, row: int) -> Row:
        segment = self.segments[bisect.bisect(self._starts, row) - 1]
        return segment.records.read(row - segment.start)

    def texts(self, rows: Iterable[int]) -> list[str]:
        """The searched text of each of these records, as it was written."""
        return [record_text(self.read(row), self.manifest.fields) for row in rows]

    def texts_in(self, field: str) -> Iterator[str]:
        """Read a field of each live record that has text in it."""
        for row in self.live_rows().tolist():
            if text := value_text(self.read(row).get(field)):
                yield text

    def id_of(self, row: int, record: Row) -> str:
        if self.manifest.id is not None:
            return id_of(record, self.manifest.id)
        # No record is ever added to a collection that numbers them.
        numbers = self.segments[0].numbers
        return str(row if numbers is None else numbers[row])

    def row_of(self, id: str) -> int | None:
        return self.rows_of({id}).get(id)

    def rows_of(self, ids: set[str]) -> dict[str, int]:
        """Find the live records that have these ids."""
        bits = np.zeros(-(-self.rows // 8), np.uint8)
        if self.manifest.id is not None:
            wanted = cell_keys(self.manifest.id, ids)
            for segment in self.segments:
                segment.values.mark(wanted, bits)
        else:
            rows = np.array([int(id) for id in ids if id.isdecimal() and len(id) < 19], np.int64)
            if (numbers := self.segments[0].numbers) is not None:
                rows = numbers.searchsorted(rows)
            rows = rows[rows < self.rows]
            np.bitwise_or.at(bits, rows >> 3, (1 << (rows & 7)).astype(np.uint8))
        marked = self._alive(bits).rows().tolist()
        # Two ids may have one hash, so the records decide.
        return {id: row for row in marked if (id := self.id_of(row, self.read(row))) in ids}

    def split(self, rows: Longs) -> list[tuple[Segment, Longs]]:
        """Cut rows that are in order into the places in each segment. The first may have none."""
        if len(self.segments) == 1:
            return [(self.segments[0], rows)]
        bounds = pairwise([*rows.searchsorted(self._starts).tolist(), len(rows)])
        return [
            (segment, rows[start:stop] - segment.start)
            for segment, (start, stop) in zip(self.segments, bounds, strict=True)
            if start < stop or not segment.start
        ]

    def folded(self, rows: Longs) -> Strings:
        """Copy the folded texts of rows that are in order."""
        first, *others = [take_strings(each.folded, places) for each, places in self.split(rows)]
        if not others:
            return first
        offsets = [first.offsets]
        for part in others:
            offsets.append(offsets[-1][-1] + part.offsets[1:])
        text = np.concatenate([part.text for part in (first, *others)])
        return Strings(frozen(text), frozen(np.concatenate(offsets)))

    def frequencies(self, keys: Keys) -> Ids:
        """In how many live records each n-gram occurs."""
        totals, keys = np.zeros(len(keys), np.int32), frozen(keys)
        for segment in self.segments:
            add_frequencies(*segment.dictionary, segment.frequencies, keys, totals)
        return totals

    @cached_property
    def _live_before_deleted(self) -> Longs:
        return self.deleted - np.arange(len(self.deleted))

    def _alive(self, bits: Bytes) -> Selection:
        return Selection(bits if self.live is None else bits & self.live.bits)
