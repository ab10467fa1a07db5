"""Searching for each row of a table, and writing the rows with their hits."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from types import NoneType

from gramvec._base.arrays import spans
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._base.results import Hit
from gramvec._collection.manifest import CollectionManifest
from gramvec._collection.records.values import value_text
from gramvec._io.fields import FieldTexts
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ReadOptions, distinct_names, warn
from gramvec._io.tables.values import json_safe
from gramvec._io.tables.writing import writing_table
from gramvec._io.texts import record_batches, searched_fields

# The hits of one call to the search stay within about this, but keep a few threads busy.
_RECORD_BYTES_AT_ONCE = 1 << 26
_FEWEST_ROWS_AT_ONCE = 64


@dataclasses.dataclass(frozen=True)
class MatchReport:
    """What `Collection.match` wrote: `rows` of the input, of which `matched` have a match."""

    rows: int
    matched: int
    bytes: int


def match_records(
    manifest: CollectionManifest,
    search: Callable[[list[str]], list[list[Hit]]],
    k: int,
    source: Input,
    reading: ReadOptions,
    path: Path,
    force: bool,
    progress: Progress,
) -> MatchReport:
    """Do `Collection.match`, with a `search` that gives up to `k` hits for each text."""
    paths, items = classify(source)
    at_once = max(_RECORD_BYTES_AT_ONCE // (k * manifest.largest_record + 1), _FEWEST_ROWS_AT_ONCE)
    of_hit = {"id": str, "score": float}
    if manifest.model:
        of_hit |= {"spelling": float, "meaning": float}
    stored = [name for name in manifest.columns if name != manifest.id or name.lower() != "id"]
    types = [int, *of_hit.values(), *[NoneType] * len(stored)]
    added = dict(zip(distinct_names(["rank", *of_hit, *stored]), types, strict=True))
    searched = dataclasses.replace(reading, fields=tuple(searched_fields(reading)))
    texts, matched = FieldTexts(searched, lambda value, *_: value_text(json_safe(value))), 0
    with writing_table(path, paths, force, "match", added) as table:
        for batch in record_batches(paths, items, reading):
            for start, stop in spans(len(batch), at_once):
                records = batch[start:stop]
                for record, hits in zip(records, search([*map(texts.text, records)]), strict=True):
                    matched += bool(hits)
                    for rank, hit in enumerate(hits, 1):
                        facts = (getattr(hit, name) for name in of_hit)
                        table.add(record.fields, [rank, *facts, *map(hit.record.get, stored)])
                    if not hits:
                        table.add(record.fields, [None] * len(added))
                progress(ProgressEvent("matching", texts.records, None, "rows"))
        if not texts.records:
            raise InputError("there is nothing to match: the input holds no records")
        texts.check_fields()
        if texts.without_text == texts.records:
            named = " or ".join(map(repr, searched.fields))
            raise InputError(f"no record has any text in {named}; choose other `fields`")
        if gaps := texts.gaps():
            warn(f"{gaps}; they are kept, without a match")
        if not matched:
            warn("no record has a match; check `fields`, `filter` and `min_score`")
        progress(ProgressEvent("writing"))
    return MatchReport(texts.records, matched, path.stat().st_size)
