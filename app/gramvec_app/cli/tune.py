"""`gramvec tune` and `gramvec classify`."""

import functools
import os
from pathlib import Path
from typing import Annotated, Any

import gramvec
import gramvec_trainer
from gramvec_app.cli import console, options
from gramvec_app.cli.info import print_model
from gramvec_app.cli.options import argument, value


def tune(
    model: Annotated[
        Path, argument("MODEL", "The model to start from; - starts from the texts alone.")
    ],
    records: Annotated[
        list[str], argument("RECORDS", "Tables, JSON, or fastText's __label__ lines.")
    ],
    output: options.Output,
    field: options.Field = None,
    label: options.Label = None,
    pair: Annotated[
        str | None, value("NAME", "The field with a text that answers each text.")
    ] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Learn from labelled texts to classify, or from pairs of texts to search better."""
    tuned = console.run_job(gramvec_trainer.tune, locals(), records=console.corpus_paths(records))
    print_model(tuned, as_json)


def classify(
    path: options.Model,
    words: Annotated[
        list[str],
        argument(
            "TEXT_OR_RECORDS",
            "A text, or files with --field or -o; - reads a text a line from standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        value(
            "FILE",
            "Write the records with their labels: a .csv, .tsv, .xlsx, .jsonl or .parquet.",
            "--output",
            "-o",
        ),
    ] = None,
    k: Annotated[int, value("N", "How many labels to give.", "-k", min=1)] = 1,
    field: options.Field = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Give a text, or each record of a table, the likeliest labels of a tuned model."""
    model, files = console.open_model(path), console.corpus_paths(words)
    reading: dict[str, Any] = {"field": field, "sheet": sheet, "encoding": encoding}
    reading["encoding_errors"] = encoding_errors
    if output is not None:
        job = functools.partial(gramvec.classify_to_file, model, files, output)
        rows = console.run_job(job, reading, k=k, force=force)
        console.print_result(as_json, {"rows": rows}, [[f"wrote {output}: {rows:,} rows"]])
        return
    is_text = not field and words != ["-"]
    if is_text and all(Path(x).suffix and os.path.isfile(x) for x in words):  # noqa: PTH113
        raise gramvec.InputError(f"{words[0]} is a file; pass --field or -o to classify its texts")
    for texts in [[" ".join(words)]] if is_text else gramvec.read_texts(files, **reading):
        answers = model.classify(texts, k)
        if as_json:
            console.print_json(*({"predictions": [x._asdict() for x in each]} for each in answers))
        elif is_text:
            console.print_table((label, f"{chance:.3f}") for label, chance in answers[0])
        else:
            console.print_lines("  ".join(f"{x} {y:.3f}" for x, y in each) for each in answers)
