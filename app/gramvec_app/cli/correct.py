"""`gramvec correct`."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

import gramvec
from gramvec_app.cli import console, options


def correct(
    path: options.Folder,
    words: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="A query; - reads one a line from standard input."),
    ],
    min_confidence: Annotated[
        float | None,
        typer.Option(metavar="P", help="Make only changes this likely to be right; 0 to 1."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Mend, split and join the words of a query."""
    folder = console.open_folder(path)
    given = {} if min_confidence is None else {"min_confidence": min_confidence}
    batches = gramvec.read_texts(Path("-")) if words == ["-"] else [[" ".join(words)]]
    for text in itertools.chain.from_iterable(batches):
        found = folder.correct(text, **given)
        if as_json:
            console.print_json(found)
            continue
        console.print_lines([found.text])
        # Standard output is the corrected text alone, for the next program to read.
        for change in found.changes:
            typed = text[change.start : change.end]
            console.print_note(f"  {typed} -> {change.replacement} ({change.confidence:.2f})")
