"""Scoring a collection's first hits against the right answers."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from gramvec._base.arrays import spans
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._collection.collection import Collection
from gramvec._collection.matching.rows import rows_with_texts
from gramvec._collection.records.ids import id_of
from gramvec._io.choices import field_names
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, caseless, no_such_field
from gramvec._io.tables.values import json_safe

_MIN_SCORES = np.arange(20) / 20


@dataclasses.dataclass(frozen=True)
class Threshold:
    """What `min_score` would give.

    `precision` is the share of right ones among the `matched` queries' first hits, and `recall`
    their share of the queries that have an answer.
    """

    min_score: float
    matched: int
    precision: float
    recall: float
    f1: float


@dataclasses.dataclass(frozen=True)
class CollectionResult:
    """`accuracy` is how often the first hit is right, over the `answerable` of the `queries`.

    `best_min_score` is that of the `thresholds` with the highest F1.
    """

    accuracy: float
    queries: int
    answerable: int
    best_min_score: float
    thresholds: list[Threshold]


def evaluate_collection(
    collection: Collection,
    gold: Input,
    *,
    fields: str | Sequence[str] | None = None,
    id: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
) -> CollectionResult:
    """Search for each query of a table, and compare the first hit with the right record.

    Args:
        collection: The collection to score.
        gold: A table with a query and the id of its record in each row. The id is empty where no
            record is right, and a query has several rows where several are.
        fields: The field that holds the query, or several; by default `query`.
        id: The field that holds the id; by default `id`, or else the one that holds the
            collection's ids.
        sheet: The sheet to read, if several of a workbook have these fields.
        encoding: The encoding of text files.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.evaluate_collection(products, "gold.csv").best_min_score
    """
    names = field_names(fields) or ("query",)
    reading = ReadOptions(names, encoding, sheet=sheet, whole_records=True, argument="fields")
    answers = _read_answers(collection, gold, reading, id)
    queries, scores, is_right = list(answers), [], []
    for start, stop in spans(len(queries), ROWS_AT_ONCE):
        batch = queries[start:stop]
        for query, hits in zip(batch, collection.search_many(batch, 1), strict=True):
            scores += [hit.score for hit in hits]
            is_right += [hit.id in answers[query] for hit in hits]
        (progress or silent)(ProgressEvent("searching", stop, len(queries), "queries"))
    answerable = sum(map(bool, answers.values()))
    thresholds = []
    for least in _MIN_SCORES.tolist():
        kept = np.array(is_right, bool)[np.array(scores) >= least]
        right = 100 * int(kept.sum())
        precision = right / len(kept) if len(kept) else math.nan
        f1 = 2 * right / (len(kept) + answerable)
        thresholds.append(Threshold(least, len(kept), precision, right / answerable, f1))
    # Of equally good ones, the middle one leaves room on both sides.
    best = [each.min_score for each in thresholds if each.f1 == max(x.f1 for x in thresholds)]
    accuracy = thresholds[0].recall
    return CollectionResult(accuracy, len(queries), answerable, best[len(best) // 2], thresholds)


def _read_answers(
    collection: Collection, gold: Input, reading: ReadOptions, id: str | None
) -> dict[str, set[str]]:
    """The ids of each query's right records."""
    answers: dict[str, set[str]] = {}
    columns: dict[str, None] = {}
    choices = [id] if id else ["id", collection.info()["id"] or "id"]
    for records, texts in rows_with_texts(*classify(gold), reading):
        for record, text in zip(records, texts, strict=True):
            columns.update(dict.fromkeys(record.fields))
            names = {caseless(str(name)): name for name in record.fields}
            column = next((names[x] for x in map(caseless, choices) if x in names), "")
            answer = id_of({"": json_safe(record.fields.get(column))}, "")
            if answer and collection.get(answer) is None:
                raise InputError(
                    f"{record.place} has the id {answer!r:.80}, which no record has; correct it, "
                    "or name the column of the records' ids with `id`"
                )
            answers.setdefault(text, set()).update([answer] * bool(answer))
    if not any(answers.values()):
        raise no_such_field(f"no query has the id of a record in {choices[0]!r}", columns, "id")
    return answers
