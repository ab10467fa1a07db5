"""`gramvec evaluate`."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec
import gramvec_trainer
from gramvec_app.cli import console, options
from gramvec_app.cli.info import CONFUSION
from gramvec_app.cli.options import argument, value


def _files(help_text: str) -> Any:
    return value("FILE", f"{help_text} (repeatable).")


def evaluate(
    path: options.Folder,
    records: Annotated[
        list[str] | None,
        argument("[RECORDS]", "Tables with --field and --label, or fastText's __label__ lines."),
    ] = None,
    pairs: Annotated[list[Path] | None, _files("Lines of `word word score`")] = None,
    sentences: Annotated[list[Path] | None, _files("Lines of two texts and a score")] = None,
    analogies: Annotated[list[Path] | None, _files("Lines of `a b c d`")] = None,
    misspellings: Annotated[
        list[Path] | None, _files("Lines of `wrong right`, scored without and with repair")
    ] = None,
    objective: Annotated[
        list[str] | None, value("CORPUS", "Text to measure the objective on (repeatable).")
    ] = None,
    gold: Annotated[
        Path | None, value("FILE", "For a collection: a table of `query` and the right `id`.")
    ] = None,
    id_: Annotated[str | None, value("NAME", "The field of --gold with the ids.", "--id")] = None,
    repair: Annotated[
        bool, typer.Option("--repair", help="Repair the unknown words of --pairs.")
    ] = False,
    pooling: options.Pooling = None,
    top_words: Annotated[
        int, value("N", "Answer analogies among the N most frequent.", min=1)
    ] = 30_000,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    field: options.Field = None,
    label: options.Label = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Score a model on labels, pairs, analogies, misspellings or a corpus, or a collection."""
    reading: dict[str, Any] = {"encoding": encoding, "sheet": sheet}
    is_for_model = bool(records or pairs or sentences or analogies or misspellings or objective)
    if is_for_model == bool(gold):
        raise gramvec.InputError(
            f"{'too much' if gold else 'nothing'} to evaluate; pass labelled records, --pairs, "
            "--sentences, --analogies, --misspellings or --objective for a model, or --gold for "
            "a collection"
        )
    if gold:
        job = functools.partial(gramvec.evaluate_collection, console.open_collection(path), gold)
        _print_collection(console.run_job(job, reading, fields=field, id=id_), as_json)
        return
    model = console.open_model(path)
    kinds = ("pairs", "sentences", "analogies", "misspellings")
    report: dict[str, Any] = {kind: [] for kind in kinds} | {"objective": None, "labels": None}

    def record(
        kind: str, file: Path, result: Any, show: Callable[[Any], None], **more: bool
    ) -> None:
        report[kind].append({"file": file, **more, **dataclasses.asdict(result)})
        if not as_json:
            console.print_lines([f"{file}, with repair" if more.get("repair") else str(file)])
            show(result)

    if records:
        named: dict[str, Any] = {"field": field, "label": label, "encoding_errors": encoding_errors}
        files = console.corpus_paths(records)
        report["labels"] = gramvec.evaluate_labels(model, files, **named, **reading)
    for file in pairs or ():
        scored = gramvec.evaluate_pairs(model, file, repair, **reading)
        record("pairs", file, scored, _print_pairs, repair=repair)
    for file in sentences or ():
        compared = gramvec.evaluate_sentences(model, file, pooling=pooling, **reading)
        record("sentences", file, compared, _print_sentences)
    for file in analogies or ():
        answered = gramvec.evaluate_analogies(model, file, top_words, **reading)
        record("analogies", file, answered, _print_analogies)
    for file, repaired in itertools.product(misspellings or (), (False, True)):
        found = gramvec.evaluate_misspellings(model, file, repaired, **reading)
        record("misspellings", file, found, _print_misspellings, repair=repaired)
    if objective:
        with console.show_progress() as progress:
            report["objective"] = gramvec_trainer.evaluate_objective(
                model,
                console.corpus_paths(objective),
                encoding_errors=encoding_errors,
                field=field,
                progress=progress,
                **reading,
            )
    _print_report(report, as_json)


def _print_report(report: dict[str, Any], as_json: bool) -> None:
    """Print all as JSON, or else the results that were not printed file by file."""
    if as_json:
        console.print_json(report)
        return
    if report["labels"]:
        _print_labels(report["labels"])
    if report["objective"]:
        _print_objective(report["objective"])


def _print_collection(result: "gramvec.CollectionResult", as_json: bool) -> None:
    if as_json:
        console.print_json(result)
        return
    counts = f"the {result.answerable:,} of {result.queries:,} queries that have an answer"
    console.print_lines([f"accuracy {_score(result.accuracy, '%')}, over {counts}"])
    rows = [("--min-score", "matched", "precision", "recall", "F1", "")]
    for each in result.thresholds:
        precision, recall, f1 = (_score(x, "%") for x in (each.precision, each.recall, each.f1))
        mark = "best" if each.min_score == result.best_min_score else ""
        rows.append((f"{each.min_score:.2f}", f"{each.matched:,}", precision, recall, f1, mark))
    console.print_table(rows, right=range(5))


def _print_labels(result: "gramvec.LabelResult") -> None:
    rows = [
        ("accuracy", f"{_score(result.accuracy, '%')} of {result.examples:,} texts"),
        ("at 0.9 or more", f"{_score(result.confident_accuracy, '%')} of {result.confident:,}"),
    ]
    for number, each in enumerate(result.confused):
        rows.append(("" if number else "most confused", CONFUSION.format(**vars(each))))
    console.print_table(rows)


def _print_pairs(result: "gramvec.PairResult") -> None:
    counts = f"{result.pairs:,} pairs, {result.in_vocabulary:,} in the vocabulary"
    console.print_lines([f"  Spearman {_score(result.spearman)} over {counts}"])


def _print_sentences(result: "gramvec.SentenceResult") -> None:
    counts = f"{result.pairs:,} pairs, {result.empty:,} with an empty text"
    console.print_lines(
        [f"  Spearman {_score(result.spearman)} over {counts}, pooling {result.pooling}"]
    )


def _print_analogies(result: "gramvec.AnalogyResult") -> None:
    kinds = {"semantic": result.semantic, "syntactic": result.syntactic} if result.sections else {}
    scores = [*result.sections.items(), *kinds.items(), ("total", result.total)]
    rows = [
        (f"  {name}", _score(each.accuracy, "%"), f"{each.in_vocabulary:,}", f"{each.questions:,}")
        for name, each in scores
        if each.questions
    ]
    console.print_table([("", "correct", "in vocabulary", "questions"), *rows], right=[1, 2, 3])


def _print_misspellings(result: "gramvec.MisspellingResult") -> None:
    places = f"first {_score(result.first, '%')}, in the top 10 {_score(result.top_10, '%')}"
    counts = f"the {result.evaluated:,} of {result.misspellings:,} misspellings"
    console.print_lines([f"  {places}, over {counts} that are unknown and have a known correction"])


def _print_objective(result: "gramvec_trainer.ObjectiveResult") -> None:
    basis = f"sampled: {result.words_scored:,} of" if result.sampled else "exact: all"
    console.print_lines(
        [f"objective, in nats per unit of context weight ({basis} {result.words:,} words)"]
    )
    values = {"cross-entropy": result.cross_entropy, "floor": result.floor, "gap": result.gap}
    console.print_table(
        ((f"  {name}", f"{value:.4f}") for name, value in values.items()), right=[1]
    )


def _score(value: float, sign: str = "") -> str:
    return "n/a" if math.isnan(value) else f"{value:.1f}{sign}"
