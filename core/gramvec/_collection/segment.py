"""A segment: some records with their indexes, written once and never changed."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from gramvec._ann.index_info import INDEX_FILE
from gramvec._collection.lexical.dictionary import Dictionary
from gramvec._collection.lexical.postings import read_inverted
from gramvec._collection.manifest import SegmentInfo
from gramvec._collection.records.filters import ValueIndex
from gramvec._collection.records.stored import StoredRecords, read_strings
from gramvec._store.arrays import Arrays, checksum

_Made = TypeVar("_Made")


class Segment:
    """An open segment. Its record at place 0 is the collection's row `start`.

    Attributes:
        deleted: The rows of earlier segments that this one deletes.
        frequencies: In how many of its records each n-gram occurs, less those that it deletes.
        numbers: The ids of its records, if the collection numbers them and some are gone.
    """

    def __init__(
        self, arrays: Arrays, info: SegmentInfo, start: int, fields: Sequence[str]
    ) -> None:
        self.arrays, self.info, self.start, self.rows = arrays, info, start, info.rows
        self.records = StoredRecords(arrays, self.rows, fields)
        self.values = ValueIndex(arrays, start, self.rows)
        keys = arrays.get("ngram_keys", np.uint64, None)
        self.dictionary = Dictionary(keys, arrays.get("ngram_slots", np.int32, None))
        self.frequencies = arrays.get("ngram_frequencies", np.int32, len(keys))
        self.inverted = read_inverted(arrays, self.rows, len(keys))
        self.folded = read_strings(arrays, "spelling", self.rows)
        self.deleted, self.numbers = np.empty(0, np.int64), None
        if info.deleted:
            self.deleted = arrays.get("deleted_rows", np.int64, info.deleted)
            if not 0 <= self.deleted.min() <= self.deleted.max() < start:
                raise arrays.damaged("deleted_rows.npy names rows that do not exist")
        if "record_numbers" in arrays:
            self.numbers = arrays.get("record_numbers", np.int64, self.rows)
        self._cache: dict[Hashable, Any] = {}

    def cached(self, make: Callable[..., _Made], *arguments: Hashable) -> _Made:
        """Return `make(self, *arguments)`, which is kept for as long as the segment is open.

        It must not refer to the segment, or deleted files stay open until Python collects cycles.
        """
        if (key := (make, *arguments)) not in self._cache:
            self._cache[key] = make(self, *arguments)
        made: _Made = self._cache[key]
        return made

    def verify(self, *names: str) -> None:
        """Check the index of the vectors, which FAISS would trust. The folder checks the rest."""
        stored = self.arrays.maps.get(INDEX_FILE)
        if stored is None or checksum(stored) != self.info.index_checksum:
            raise self.arrays.damaged(f"{INDEX_FILE} does not match its checksum")
