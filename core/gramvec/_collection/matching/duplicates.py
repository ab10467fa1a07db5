"""Grouping the records that stand for one thing, by average linkage over likely pairs."""

import array
import dataclasses
import numbers
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, Ids, spans
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._base.resources import available_cpus
from gramvec._collection.lexical.folding import fold_spelling
from gramvec._collection.matching.codes import CodeReader, Codes, conflict
from gramvec._collection.matching.rows import rows_with_texts
from gramvec._collection.matching.sketches import Sketches, candidates, cosine, cosines, sketch
from gramvec._collection.snapshot import Snapshot
from gramvec._io.arguments import check_whole
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, caseless
from gramvec._io.tables.writing import writing_table
from gramvec._io.textfiles import FilePath
from gramvec._native.jit import inline, kernel
from gramvec._tables.strings import Strings, pack

# Chosen with the citations of Cora and the people of Febrl in view: see benchmarks/duplicates.py.
_MIN_SCORE = 0.5
_PASSES = 24
# Groups are merged in rounds, at scores that fall by this much.
_STEP = 0.05
# Two groups are compared by this many records of each, so that large ones cost no more.
_SAMPLE = 8
# As in a search, 1 is kept for the same text.
_MOST_FOR_ANOTHER_TEXT = np.float32(0.99)


@dataclasses.dataclass(frozen=True)
class DedupeReport:
    """What `dedupe` wrote: `rows`, of which `duplicates` are in the `groups` of two or more."""

    rows: int
    duplicates: int
    groups: int
    bytes: int


def dedupe(
    records: Input,
    output: FilePath,
    *,
    fields: str | Sequence[str] | None = None,
    min_score: float | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> DedupeReport:
    """Write a table back with a group and a score for each row. Duplicates share a group.

    Args:
        records: The table, in any form that `build_collection` reads.
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file. `dedupe_group` counts from 1.
            `dedupe_score` is that of the closest row in the group, or empty for a row alone.
        fields: The field to compare, or several. Without one, the input is plain lines.
        min_score: How alike the rows of a group must be on average, from 0 to 1; by default 0.5.
        force: Replace the file if it exists. The rest are as for `build_collection`.

    Example:
        gramvec.dedupe("people.xlsx", "grouped.xlsx", fields=["name", "address"])
    """
    names, path, (paths, items) = field_names(fields), Path(output), classify(records)
    reading = ReadOptions(
        names, encoding, encoding_errors, sheet, None, True, "fields", row_by_row=bool(names)
    )
    added = {"group": int, "score": float}
    with writing_table(path, paths, force, reading.style, "dedupe", added) as table:

        def texts() -> Iterator[list[str]]:
            for batch, batch_texts in rows_with_texts(paths, items, reading):
                for record in batch:
                    table.add(record)
                yield batch_texts

        groups, scores = find_groups(texts(), min_score, threads, progress or silent)
        sizes = np.bincount(groups)
        (progress or silent)(ProgressEvent("writing"))
        for group, score in zip(groups.tolist(), scores.tolist(), strict=True):
            table.complete({"group": group + 1, "score": round(score, 3) if score else None})
    several = sizes[sizes > 1]
    return DedupeReport(len(groups), int(several.sum()), len(several), path.stat().st_size)


def duplicate_ids(
    snapshot: Snapshot, min_score: float | None, threads: int | None
) -> list[list[str]]:
    """Do `Collection.duplicates`."""
    rows = snapshot.live_rows()
    texts = (snapshot.texts(rows[slice(*span)].tolist()) for span in spans(len(rows), ROWS_AT_ONCE))
    groups, scores = find_groups(texts, min_score, threads, silent)
    ids: dict[int, list[str]] = {}
    for row, group in zip(rows[scores > 0].tolist(), groups[scores > 0].tolist(), strict=True):
        ids.setdefault(group, []).append(snapshot.id_of(row, snapshot.read(row)))
    return list(ids.values())


def find_groups(
    batches: Iterable[list[str]], min_score: float | None, threads: int | None, progress: Progress
) -> tuple[Ids, Floats]:
    """Number each text's group, in order of first appearance, and score its closest fellow."""
    least = _MIN_SCORE if min_score is None else min_score
    if not isinstance(least, numbers.Real) or not 0 < float(least) <= 1:
        raise InputError(f"`min_score` must be above 0 and at most 1, not {least!r:.80}")
    check_whole(1, threads=threads, optional=True)
    # Each distinct text is sketched once, so that its copies do not make its n-grams look common.
    numbers_of: dict[int, int] = {}
    text_numbers, reader = array.array("i"), CodeReader()

    def distinct() -> Iterator[Strings]:
        for texts in batches:
            new = []
            for text in texts:
                # A text that is empty is like no other.
                plain, known = "".join(caseless(text).split()), len(numbers_of)
                text_numbers.append(numbers_of.setdefault(hash(plain or (known,)), known))
                if text_numbers[-1] == known:
                    new.append(fold_spelling(text))
                    reader.add(text)
            progress(ProgressEvent("reading", len(text_numbers), None, "rows"))
            yield pack(new)

    sketches = sketch(distinct())
    roots, scores = _cluster(sketches, reader.codes(), least, threads or available_cpus(), progress)
    rows = np.frombuffer(text_numbers, np.int32)
    scores[np.bincount(rows, minlength=len(scores)) > 1] = 1
    return np.unique(roots, return_inverse=True)[1].astype(np.int32)[rows], scores[rows]


def _cluster(
    sketches: Sketches, codes: Codes, least: float, threads: int, progress: Progress
) -> tuple[Ids, Floats]:
    """The first record of each record's group, and the score of its closest fellow."""
    size = len(sketches.offsets) - 1

    def close_pairs(seed: int) -> Ids:
        firsts, seconds = candidates(sketches, seed)
        return np.stack([firsts, seconds])[:, cosines(sketches, firsts, seconds) >= least]

    pairs = np.empty((2, 0), np.int32)
    with ThreadPoolExecutor(threads, "dedupe") as pool:
        passes = range(_PASSES if least <= _MOST_FOR_ANOTHER_TEXT else 0)
        for done, found in enumerate(pool.map(close_pairs, passes), 1):
            pairs = _distinct(np.concatenate([pairs, found], axis=1))
            progress(ProgressEvent("comparing", done, _PASSES, "passes"))
    roots, following = np.arange(size, dtype=np.int32), np.full(size, ABSENT, np.int32)
    left = pairs
    for level in [*np.arange(1 - _STEP, least + _STEP / 2, -_STEP), float(least)]:
        _merge(sketches, codes, left, level, roots, following)
        left = _distinct(roots[left])
    pairs = pairs[:, roots[pairs[0]] == roots[pairs[1]]].copy()
    scores, of_pairs = np.zeros(size, np.float32), cosines(sketches, pairs[0], pairs[1])
    for side in pairs:
        np.maximum.at(scores, side, of_pairs)
    return roots, np.minimum(scores, _MOST_FOR_ANOTHER_TEXT)


def _distinct(pairs: Ids) -> Ids:
    """The distinct pairs of two different records, each with the lower one first."""
    codes = np.sort(pairs.min(axis=0).astype(np.int64) << 32 | pairs.max(axis=0))
    codes = codes[(np.diff(codes, prepend=-1) != 0) & (codes >> 32 != codes & 0xFFFFFFFF)]
    return np.stack([codes >> 32, codes & 0xFFFFFFFF]).astype(np.int32)


@inline
def _root(roots: Ids, record: int) -> int:
    while roots[record] != record:
        roots[record] = roots[roots[record]]
        record = roots[record]
    return record


@inline
def _linkage(sketches: Sketches, codes: Codes, following: Ids, first: int, second: int) -> float:
    """The mean cosine between the first records of two groups. A conflict counts as 0."""
    total, count = 0.0, 0
    a, a_place = first, 0
    while a != ABSENT and a_place < _SAMPLE:
        b, b_place = second, 0
        while b != ABSENT and b_place < _SAMPLE:
            total += 0.0 if conflict(codes, a, b) else cosine(sketches, a, b)
            count += 1
            b, b_place = following[b], b_place + 1
        a, a_place = following[a], a_place + 1
    return total / count


@kernel
def _merge(
    sketches: Sketches, codes: Codes, pairs: Ids, level: float, roots: Ids, following: Ids
) -> None:
    """Merge the groups of each pair if they are alike enough. `following` lists their samples."""
    for pair in range(pairs.shape[1]):
        a, b = _root(roots, pairs[0, pair]), _root(roots, pairs[1, pair])
        if a != b and _linkage(sketches, codes, following, a, b) >= level:
            a, b = min(a, b), max(a, b)
            roots[b] = a
            # The two lists are dealt into one, so that its start is a sample of both.
            for _ in range(_SAMPLE):
                after = following[a]
                following[a] = b
                if after == ABSENT:
                    break
                a, b = b, after
    for record in range(len(roots)):
        roots[record] = roots[roots[record]]
