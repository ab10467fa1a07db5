"""Writing a segment. A build, an upsert, a deletion and a merge each write one."""

import contextlib
import gc
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gramvec._ann.index_info import INDEX_FILE
from gramvec._base.arrays import ABSENT, Longs, spans
from gramvec._base.progress import Progress
from gramvec._base.threads import do_behind
from gramvec._collection.lexical.counting import BLOCK_ROWS
from gramvec._collection.lexical.folding import fold_records
from gramvec._collection.lexical.postings import BLOCK_BYTES, PostingsWriter
from gramvec._collection.manifest import (
    FORMAT_VERSION,
    CollectionManifest,
    SegmentInfo,
    holds_records,
)
from gramvec._collection.records.filters import FilterWriter
from gramvec._collection.records.stored import appending_strings
from gramvec._collection.records.values import Batch, record_texts
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._collection.words import WordWriter
from gramvec._io.tables.record import ROWS_AT_ONCE
from gramvec._store.arrays import checksum, map_file
from gramvec._store.atomic import explain_write_errors
from gramvec._store.bundles import write_bundle
from gramvec._store.draft import Draft, list_files
from gramvec._tables.strings import pack

_NO_ROWS = np.empty(0, np.int64)
# More objects than a few batches of records are made of.
_GC_THRESHOLD = 50_000
# After each call of a kernel, a second thread may wait 5 ms for the interpreter's lock.
_TEXTS_COUNTED_AT_ONCE = 1 << 14


class Plan(NamedTuple):
    """How a new segment relates to the collection so far, which has no segments for a build.

    Attributes:
        previous: That collection.
        kept: How many of its segments stay. The new one replaces the rest.
        deleted: The rows of those that stay which the new one deletes.
        sources: For each new record, a row of `previous` with the same text, or `ABSENT`.
        numbers: The ids of the new records, if the collection numbers them and is not new.
    """

    previous: Snapshot
    kept: int = 0
    deleted: Longs = _NO_ROWS
    sources: Longs | None = None
    numbers: Longs | None = None


def write_segment(
    folder: Path,
    target: Path,
    plan: Plan,
    batches: Iterable[Batch],
    check_textless: Callable[[Longs], None],
    threads: int,
    progress: Progress,
) -> CollectionManifest:
    """Write a segment into `folder`. Return the manifest of the collection `target` with it.

    `check_textless` is called with the places of the records without text, and may raise.
    """
    previous, draft = plan.previous, Draft(folder / "segment", target)
    manifest, meaning = previous.manifest, previous.manifest.meaning
    info, textless = _write_records(draft, plan, batches, threads)
    check_textless(textless)
    if previous.model_folder is not None and meaning is not None:
        # Collections without a model never pay for importing FAISS.
        from gramvec._collection.dense.building import write_meaning

        start = sum(each.rows for each in previous.segments[: plan.kept])
        segment = Segment(draft.arrays(), info, start, manifest.fields)
        sources = np.full(info.rows, ABSENT) if plan.sources is None else plan.sources
        meaning, index = write_meaning(
            draft, previous, segment, sources, not plan.kept, threads, progress
        )
        digest = index and checksum(map_file(draft.folder / INDEX_FILE))
        info = info.model_copy(update={"index": index, "index_checksum": digest})
    with explain_write_errors(target):
        write_bundle(draft.folder, folder / info.file)
    listing, segments = list_files(folder, target), [*manifest.segments[: plan.kept], info]
    gone = set(filter(holds_records, manifest.files)) - {each.file for each in segments}
    listing["files"] |= {name: file for name, file in manifest.files.items() if name not in gone}
    return manifest.changed(
        **listing,
        format_version=FORMAT_VERSION,
        meaning=meaning,
        segments=segments,
        size=sum(each.rows - each.deleted for each in segments),
        ngrams=sum(each.ngrams for each in segments),
        without_text=sum(each.without_text for each in segments),
        largest_record=max(each.largest_record for each in segments),
    )


def _write_records(
    draft: Draft, plan: Plan, batches: Iterable[Batch], threads: int
) -> tuple[SegmentInfo, Longs]:
    """Write the records, their words and their indexes. Also return those without text."""
    manifest, words, largest = plan.previous.manifest, WordWriter(), 0
    with _collecting_seldom(), contextlib.ExitStack() as files:
        append_records = files.enter_context(appending_strings(draft, "record"))
        filters, postings = FilterWriter(draft, files), PostingsWriter(draft, files)

        def stored() -> Iterator[tuple[list[str], list[bytes]]]:
            nonlocal largest
            for batch in batches:
                append_records(lines := pack(batch.lines))
                largest = max(largest, int(np.diff(lines.offsets).max()))
                filters.add(batch)
                rows, fields = batch.rows, manifest.fields
                yield record_texts(rows, fields), fold_records(rows, fields, manifest.weights)
            filters.end_block()

        def index(block: tuple[list[str], list[bytes]]) -> None:
            texts, folded = block
            postings.add(folded)
            for start, stop in spans(len(texts), _TEXTS_COUNTED_AT_ONCE):
                words.add(texts[start:stop])

        do_behind(index, _in_blocks(stored()), threads)
    words.write(draft)
    if plan.numbers is not None:
        draft.write_array("record_numbers", plan.numbers)
    draft.write_array("deleted_rows", plan.deleted)
    gone = np.empty(len(plan.deleted), np.int32)
    for start, stop in spans(len(gone), ROWS_AT_ONCE):
        gone[start:stop] = postings.counter.subtract(plan.previous.folded(plan.deleted[start:stop]))
    lengths = postings.finish()
    info = SegmentInfo(
        number=manifest.segments[-1].number + 1 if manifest.segments else 0,
        rows=len(lengths),
        deleted=len(gone),
        ngrams=int(lengths.sum() - gone.sum()),
        without_text=int(np.sum(lengths == 0) - np.sum(gone == 0)),
        largest_record=largest,
    )
    return info, np.flatnonzero(lengths == 0)


def _in_blocks(
    batches: Iterable[tuple[list[str], list[bytes]]],
) -> Iterator[tuple[list[str], list[bytes]]]:
    """Join batches of texts, as written and as folded, for as long as they fit in a block."""
    texts: list[str] = []
    folded: list[bytes] = []
    size = 0
    for more_texts, more_folded in batches:
        more = sum(map(len, more_folded))
        if texts and (len(texts) + len(more_texts) > BLOCK_ROWS or size + more > BLOCK_BYTES):
            yield texts, folded
            texts, folded, size = [], [], 0
        texts += more_texts
        folded += more_folded
        size += more
    if texts:
        yield texts, folded


@contextlib.contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Keep Python's garbage collector from running for every batch, an eighth of a build's time."""
    usual = gc.get_threshold()[0]
    with contextlib.ExitStack() as undo:
        if 0 < usual < _GC_THRESHOLD:
            gc.set_threshold(_GC_THRESHOLD)
            undo.callback(gc.set_threshold, usual)
        yield
