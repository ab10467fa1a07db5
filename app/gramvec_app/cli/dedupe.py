"""`gramvec dedupe`."""

from typing import Annotated

import typer

import gramvec
from gramvec_app.cli import console, options


def dedupe(
    records: options.Records,
    output: options.Table,
    fields: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="NAME", help="A field to compare (repeatable)."),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(
            metavar="SCORE", help="How alike the rows of a group must be, up to 1.  [default: 0.55]"
        ),
    ] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: options.Threads = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a table back with a group for each row, which its duplicates share."""
    report = console.run_job(gramvec.dedupe, locals(), records=console.corpus_paths(records))
    found = f"{report.duplicates:,} of {report.rows:,} rows are in {report.groups:,} groups"
    outcome = f"wrote {output}: {found} of duplicates ({console.format_bytes(report.bytes)})"
    console.print_result(as_json, report, [[outcome]])
