"""`gramvec correct`."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

import gramvec
from gramvec_app.cli._console import (
    FolderArgument,
    JsonOption,
    open_folder,
    print_json,
    print_lines,
    print_note,
)


def correct(
    path: FolderArgument,
    words: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="A query; - reads one a line from standard input."),
    ],
    min_confidence: Annotated[
        float | None,
        typer.Option(metavar="P", help="Make only changes this likely to be right; 0 to 1."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Mend, split and join the words of a query."""
    folder = open_folder(path)
    options = {} if min_confidence is None else {"min_confidence": min_confidence}
    batches = gramvec.read_texts(Path("-")) if words == ["-"] else [[" ".join(words)]]
    for text in itertools.chain.from_iterable(batches):
        found = folder.correct(text, **options)
        if as_json:
            print_json(found)
            continue
        print_lines([found.text])
        # Standard output is the corrected text alone, for the next program to read.
        for change in found.changes:
            typed = text[change.start : change.end]
            print_note(f"  {typed} -> {change.replacement} ({change.confidence:.2f})")
