"""`gramvec embed`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec
from gramvec_app.cli._console import (
    EncodingErrorsOption,
    EncodingOption,
    FieldOption,
    ForceOption,
    JsonOption,
    ModelArgument,
    PoolingOption,
    RepairOption,
    format_bytes,
    format_vector,
    open_model,
    print_json,
    print_lines,
    show_progress,
)


def embed(
    path: ModelArgument,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="One text a line, or records; - is standard input."),
    ] = Path("-"),
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a .npy or .parquet file."),
    ] = None,
    field: FieldOption = None,
    pooling: PoolingOption = None,
    repair: RepairOption = False,
    encoding: EncodingOption = "utf-8",
    encoding_errors: EncodingErrorsOption = "strict",
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print or save a vector for each line or record."""
    model, done = open_model(path), 0
    reading: dict[str, Any] = {
        "field": field,
        "encoding": encoding,
        "encoding_errors": encoding_errors,
    }
    if output is not None:
        with show_progress() as progress:
            report = gramvec.embed_to_file(
                model,
                file,
                output,
                pooling=pooling,
                repair=repair,
                force=force,
                progress=progress,
                **reading,
            )
        _print_report(report, output, as_json)
        return
    for texts in gramvec.read_texts(file, **reading):
        rows = model.embed(texts, pooling, repair)
        if as_json:
            print_json(*(_embedding(index, row) for index, row in enumerate(rows, done)))
        else:
            print_lines(map(format_vector, rows))
        done += len(texts)


def _print_report(report: "gramvec.EmbeddingReport", output: Path, as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        shape = f"{report.rows:,} vectors of {report.dim} values, {report.empty:,} of them empty"
        print_lines([f"wrote {output}: {shape} ({format_bytes(report.bytes)})"])


def _embedding(index: int, row: "gramvec.Floats") -> dict[str, object]:
    return {"object": "embedding", "index": index, "embedding": row, "empty": not row.any()}
