"""`gramvec embed`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import gramvec
from gramvec_app.cli._console import (
    EncodingOption,
    JsonOption,
    ModelArgument,
    format_vector,
    open_model,
    print_json,
    print_lines,
)


def embed(
    path: ModelArgument,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="One text a line; - is standard input.")
    ] = Path("-"),
    pooling: Annotated[
        Literal["mean", "sif"], typer.Option(help="sif weighs frequent words down.")
    ] = "mean",
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Print a vector for each line of text."""
    model, done = open_model(path), 0
    for lines in gramvec.read_texts(file, encoding=encoding):
        rows = model.embed(lines, pooling)
        if as_json:
            print_json(*(_embedding(index, row) for index, row in enumerate(rows, done)))
        else:
            print_lines(map(format_vector, rows))
        done += len(lines)


def _embedding(index: int, row: "gramvec.Floats") -> dict[str, object]:
    return {"object": "embedding", "index": index, "embedding": row, "empty": not row.any()}
