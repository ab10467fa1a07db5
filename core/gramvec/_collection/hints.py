"""Telling a user whose filter finds nothing how the records write its values."""

import array
from collections.abc import Iterator, Mapping

import numpy as np

from gramvec._base.arrays import Longs
from gramvec._collection.filtering import wanted_texts
from gramvec._collection.records.filters import Filter, spellings_of
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot

_MOST_VALUES_TRIED = 10


def filter_hints(filter: Filter, snapshot: Snapshot) -> Iterator[str]:
    """Name the filter's values that records have only in another case or spacing.

    Only records that pass the other conditions are read, so that no other tenant's value is shown.
    """
    for field, condition in filter.items():
        texts = set() if isinstance(condition, Mapping) else wanted_texts(field, condition)
        for text in sorted(texts - {""})[:_MOST_VALUES_TRIED]:
            if (exact := snapshot.select({field: text})) is None or exact.count:
                continue
            others = snapshot.select({name: filter[name] for name in filter if name != field})
            rows = _rows_like(snapshot, field, text)
            for row in (rows if others is None else rows[others.holds(rows)])[:1].tolist():
                for found in spellings_of(snapshot.read(row)[field]):
                    if _loose_hash(found) == _loose_hash(text):
                        yield f"{field} is never {text!r}, but there is {found!r}"
                        break


def _rows_like(snapshot: Snapshot, field: str, text: str) -> Longs:
    columns = [(each.start, *each.cached(_loose_hashes, field)) for each in snapshot.segments]
    wanted = _loose_hash(text)
    return np.concatenate([start + places[hashes == wanted] for start, places, hashes in columns])


def _loose_hash(text: str) -> int:
    """A hash that case and spacing do not change."""
    return hash("".join(text.casefold().split()))


def _loose_hashes(segment: Segment, field: str) -> tuple[Longs, Longs]:
    """The place and the loose hash of each of a field's values."""
    cells = array.array("q")
    for place, value in enumerate(segment.records.values(field)):
        for text in spellings_of(value):
            cells.extend((place, _loose_hash(text)))
    return np.array(cells[::2]), np.array(cells[1::2])
