"""Classifying a table: scoring the labels against its own, or writing it back with them."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._collection.matching.rows import cell_as_text
from gramvec._evaluation.examples import parts_of, read_examples
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.fields import FieldTexts
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ReadOptions, listed, warn
from gramvec._io.tables.writing import writing_table
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import record_batches, searched_fields
from gramvec._model.model import Model

_CONFIDENT = 0.9
_MOST_CONFUSIONS = 5


@dataclass(frozen=True)
class Confusion:
    """How many texts with the right `label` were given the label `taken_for`."""

    label: str
    taken_for: str
    count: int


@dataclass(frozen=True)
class LabelResult:
    """A model's score on labelled texts.

    `accuracy` is the percentage of `examples` whose first prediction is one of their labels.
    `confident` of them got a confidence of 0.9 or more, and `confident_accuracy` is over those.
    """

    accuracy: float
    examples: int
    confident: int
    confident_accuracy: float
    confused: list[Confusion]


def most_confused(mistakes: Counter[tuple[str, str]]) -> list[Confusion]:
    return [Confusion(*pair, count) for pair, count in mistakes.most_common(_MOST_CONFUSIONS)]


def evaluate_labels(
    model: Model,
    records: Input,
    *,
    field: str | Sequence[str] | None = None,
    label: str | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    sheet: str | None = None,
) -> LabelResult:
    """Count the labelled texts that a tuned model classifies correctly.

    Args:
        model: The model to score.
        records: Tables or records, or without `field` and `label`, fastText's `__label__` lines.
        field: The field of each record that holds its text, or several.
        label: The field that holds its label, or a list of them.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        sheet: The sheet to read, if several of a workbook have these fields.

    Example:
        gramvec.evaluate_labels(model, "test.csv", field="text", label="intent").accuracy
    """
    reading = ReadOptions(field_names(field), encoding, encoding_errors, sheet)
    known, unknown = set(model.labels), Counter[str]()
    answers, mistakes = Counter[tuple[bool, bool]](), Counter[tuple[str, str]]()
    batches, labels_of = list(read_examples(records, reading, label)), dict[str, dict[str, None]]()
    for text, cells in itertools.chain.from_iterable(batches):
        parts = (part for cell in cells for part in parts_of(cell, known))
        labels_of.setdefault(text, {}).update(dict.fromkeys(parts))
    for texts in ([text for text, _ in batch] for batch in batches):
        for text, [found] in zip(texts, model.classify(texts), strict=True):
            right = list(labels_of[text])
            is_right = found.label in right
            answers[is_right, found.confidence >= _CONFIDENT] += 1
            if known.isdisjoint(right):
                unknown[right[0]] += 1
            elif found.label and not is_right:
                mistakes[right[0], found.label] += 1
    if unknown:
        warn(f"{unknown.total():,} examples have labels that the model lacks: {listed(unknown)}")
    confident = answers[True, True] + answers[False, True]
    return LabelResult(
        100 * (answers[True, True] + answers[True, False]) / answers.total(),
        answers.total(),
        confident,
        100 * answers[True, True] / confident if confident else float("nan"),
        most_confused(mistakes),
    )


def classify_to_file(
    model: Model,
    records: Input,
    output: FilePath,
    *,
    field: str | Sequence[str] | None = None,
    k: int = 1,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    sheet: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> int:
    """Write each record with its `predicted_label` and `predicted_confidence`, and count them.

    Args:
        model: A model that was tuned on labels.
        records: Tables, records or plain lines. One without text is kept, with no label.
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file.
        field: The field of each record that holds its text, or several.
        k: How many labels to give. The columns of the second end in `_2`, and so on.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        sheet: The sheet to read, if several of a workbook have these fields.
        force: Replace the file if it exists.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.classify_to_file(model, "tickets.csv", "sorted.xlsx", field="text")
    """
    ends = ["", *(f"_{rank + 1}" for rank in range(1, len(model.classify([""], k)[0])))]
    added = {x + end: kind for end in ends for x, kind in (("label", str), ("confidence", float))}
    reading = ReadOptions(
        field_names(field), encoding, encoding_errors, sheet, whole_records=True, row_by_row=True
    )
    texts = FieldTexts(ReadOptions(tuple(searched_fields(reading))), cell_as_text)
    paths, items = classify(records)
    with writing_table(Path(output), paths, force, reading.style, "predicted", added) as table:
        for batch in record_batches(paths, items, reading):
            answers = model.classify(list(map(texts.text, batch)), k)
            for record, found in zip(batch, answers, strict=True):
                values = (x for name, p in found if p for x in (name, round(p, 4)))
                table.add(record)
                table.complete(dict(zip(added, values, strict=False)))
            (progress or silent)(ProgressEvent("classifying", table.size, None, "rows"))
        texts.check_fields()
        if texts.without_text == table.size:
            raise InputError("there is nothing to classify: no line or record has any text")
        if gaps := texts.gaps():
            warn(f"{gaps}; they are kept, without a label")
    return table.size
