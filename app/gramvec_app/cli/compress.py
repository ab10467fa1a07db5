"""`gramvec compress`"""

from typing import Annotated, Literal

import typer

import gramvec
from gramvec_app.cli import console, options


def compress(
    model: options.Model,
    output: options.Output,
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
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a smaller copy of a model, and report what it lost."""
    report = console.run_job(gramvec.compress, locals())
    unknown = (
        "none (no n-grams)" if report.unknown_cosine is None else f"{report.unknown_cosine:.4f}"
    )
    sizes = map(console.format_bytes, (report.bytes_before, report.bytes_after))
    rows = [
        ("size", " -> ".join(sizes)),
        ("n-gram rows", f"{report.ngram_rows_before:,} -> {report.ngram_rows_after:,}"),
        ("mean cosine, known words", f"{report.known_cosine:.4f}"),
        ("mean cosine, unknown words", unknown),
        ("neighbour overlap at 10", f"{report.neighbor_overlap:.1%}"),
    ]
    console.print_result(as_json, report, rows)
