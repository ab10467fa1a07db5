"""`gramvec compress`"""

from typing import Annotated, Literal

import typer

import gramvec
from gramvec_app.cli._console import (
    ForceOption,
    JsonOption,
    ModelArgument,
    OutputOption,
    format_bytes,
    print_json,
    print_table,
    show_progress,
)


def compress(
    model: ModelArgument,
    output: OutputOption,
    method: Annotated[
        Literal["pq", "int8", "float16"],
        typer.Option(help="Product quantisation (smallest; no contexts), 8-bit or half precision."),
    ] = "pq",
    dsub: Annotated[
        int, typer.Option(min=1, metavar="N", help="pq: a word's values to code in one byte.")
    ] = 1,
    ngram_dsub: Annotated[
        int, typer.Option(min=1, metavar="N", help="pq: an n-gram's values to code in one byte.")
    ] = 5,
    max_ngrams: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Keep only the N most used n-gram rows.")
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write a smaller copy of a model, and report what it lost."""
    with show_progress() as progress:
        report = gramvec.compress(
            model,
            output,
            method,
            dsub=dsub,
            ngram_dsub=ngram_dsub,
            max_ngrams=max_ngrams,
            force=force,
            progress=progress,
        )
    if as_json:
        print_json(report)
        return
    unknown = (
        "none (no n-grams)" if report.unknown_cosine is None else f"{report.unknown_cosine:.4f}"
    )
    print_table(
        [
            ("size", f"{format_bytes(report.bytes_before)} -> {format_bytes(report.bytes_after)}"),
            ("n-gram rows", f"{report.ngram_rows_before:,} -> {report.ngram_rows_after:,}"),
            ("mean cosine, known words", f"{report.known_cosine:.4f}"),
            ("mean cosine, unknown words", unknown),
            ("neighbour overlap at 10", f"{report.neighbor_overlap:.1%}"),
        ]
    )
