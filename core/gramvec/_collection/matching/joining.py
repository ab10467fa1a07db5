"""Searching for each row of a table, and writing the rows with their hits."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import NoneType
from typing import Any

from gramvec._base.progress import Progress, ProgressEvent
from gramvec._base.results import Hit
from gramvec._collection.manifest import CollectionManifest
from gramvec._collection.matching.rows import rows_with_texts
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, distinct_names, warn
from gramvec._io.tables.writing import writing_table

# On seven sets of products, names and questions, this kept at least 95% of the right first hits,
# and gave one to at most 3% of the queries of the other sets.
MIN_SCORE = 0.3

# The hits of one call to the search stay within about this, but keep a few threads busy.
_RECORD_BYTES_AT_ONCE = 1 << 26
_FEWEST_ROWS_AT_ONCE = 64
# One to one, a row whose hits all went to other rows is searched again, for this many.
_DEPTHS = (4, 32, 256)


@dataclasses.dataclass(frozen=True)
class MatchReport:
    """What `Collection.match` wrote: `rows` of the input, of which `matched` have a match."""

    rows: int
    matched: int
    bytes: int


class Matcher:
    """Does `Collection.match` on one version of a collection.

    Args:
        search: Gives up to so many hits for each text.
        get: Gives the record with an id.
    """

    def __init__(
        self,
        manifest: CollectionManifest,
        search: Callable[[list[str], int], Iterable[list[Hit]]],
        get: Callable[[str], Mapping[str, Any] | None],
        progress: Progress,
    ) -> None:
        self._manifest, self._search, self._get, self._progress = manifest, search, get, progress
        self._facts: dict[str, type] = {"id": str, "score": float}
        if manifest.model:
            self._facts |= {"spelling": float, "meaning": float}
        stored = [name for name in manifest.columns if name != manifest.id or name.lower() != "id"]
        names = distinct_names(["rank", *self._facts, *stored])
        self._columns = dict(zip(stored, names[1 + len(self._facts) :], strict=True))

    def write(
        self, source: Input, reading: ReadOptions, path: Path, force: bool, k: int, one_to_one: bool
    ) -> MatchReport:
        paths, items = classify(source)
        searched = [self._columns[name] for name in self._manifest.fields if name in self._columns]
        added = {"rank": int, **self._facts, **dict.fromkeys(searched, NoneType)}
        rows, matched, waiting = 0, 0, []
        with writing_table(path, paths, force, reading.style, "match", added) as table:
            for records, texts in rows_with_texts(paths, items, reading):
                rows += len(records)
                if one_to_one:
                    waiting += texts
                    for record in records:
                        table.add(record)
                    continue
                for record, hits in zip(records, self._hits(texts, k), strict=True):
                    matched += bool(hits)
                    for rank, hit in enumerate(hits or [None], 1):
                        table.add(record)
                        table.complete(self._values(rank, hit))
                self._progress(ProgressEvent("matching", rows, None, "rows"))
            for hit in self._one_each(waiting):
                matched += hit is not None
                table.complete(self._values(1, hit))
            if not matched:
                warn("no record has a match; check `fields`, `filter` and `min_score`")
            self._progress(ProgressEvent("writing"))
        return MatchReport(rows, matched, path.stat().st_size)

    def _hits(self, texts: list[str], k: int) -> Iterator[list[Hit]]:
        at_once = _RECORD_BYTES_AT_ONCE // (k * self._manifest.largest_record + 1)
        at_once = min(max(at_once, _FEWEST_ROWS_AT_ONCE), ROWS_AT_ONCE)
        for start in range(0, len(texts), at_once):
            yield from self._search(texts[start : start + at_once], k)

    def _one_each(self, texts: list[str]) -> Iterator[Hit | None]:
        """Give each text at most one record, and each record at most one text. Best pairs first."""
        chosen: dict[int, Hit] = {}
        taken: set[str] = set()
        rows = list(range(len(texts)))
        for depth in _DEPTHS:
            pairs, may_have_more = [], []
            for row, hits in zip(rows, self._hits([texts[x] for x in rows], depth), strict=True):
                free = (hit for hit in hits if hit.id not in taken)
                pairs += [(row, Hit(x.id, x.score, x.spelling, x.meaning, {})) for x in free]
                may_have_more += [row] * (len(hits) == depth)
                if row % ROWS_AT_ONCE == 0 and not taken:
                    self._progress(ProgressEvent("matching", row, len(texts), "rows"))
            for row, hit in sorted(pairs, key=lambda pair: -pair[1].score):
                if row not in chosen and hit.id not in taken:
                    chosen[row] = hit
                    taken.add(hit.id)
            is_exhausted = len(taken) == self._manifest.size
            rows = [row for row in may_have_more if row not in chosen and not is_exhausted]
        return map(chosen.get, range(len(texts)))

    def _values(self, rank: int, hit: Hit | None) -> dict[str, Any]:
        """The added columns of a row: those of its hit, and of the fields that its record has."""
        if hit is None:
            return {}
        record = hit.record or self._get(hit.id) or {}
        return {
            "rank": rank,
            **{name: getattr(hit, name) for name in self._facts},
            **{self._columns[name]: x for name, x in record.items() if name in self._columns},
        }
