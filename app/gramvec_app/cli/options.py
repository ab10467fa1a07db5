"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import gramvec

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")]
Folder = Annotated[
    Path, typer.Argument(metavar="MODEL_OR_COLLECTION", help="A folder of either kind.")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Repair = Annotated[
    bool, typer.Option("--repair", help="Let unknown words draw on close vocabulary spellings.")
]
Pooling = Annotated[
    Literal["centered", "mean", "sif", "weighted"] | None,
    typer.Option(
        help="For texts: sif weighs frequent words down, centered also subtracts what all words "
        "share, and weighted weighs each by its vector's length.  [default: the model's own]"
    ),
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The text's encoding, such as cp932 or utf-16.")
]
EncodingErrors = Annotated[
    gramvec.EncodingErrors,
    typer.Option(help="Stop at a byte that is not text, or replace it."),
]
Field = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Read records, with text in this field (repeatable)."),
]
Label = Annotated[
    str | None, typer.Option(metavar="NAME", help="The field with each text's label or labels.")
]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet to read in an Excel workbook.")
]
Records = Annotated[
    list[str],
    typer.Argument(
        metavar="RECORDS",
        help="Tables, JSON or plain lines, in files, folders or archives; - is standard input.",
    ),
]
Threads = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Threads.  [default: the CPU quota]")
]
Table = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="FILE", help="A .csv, .tsv, .xlsx, .jsonl or .parquet."),
]
