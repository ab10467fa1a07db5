"""The arguments and options that several commands take."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import gramvec


def value(metavar: str, help: str, *flags: str, **bounds: Any) -> Any:
    """Declare an option that takes a value. Its flag is its parameter's name, unless given."""
    return typer.Option(*flags, metavar=metavar, help=help, **bounds)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help)


def add_options(command: Callable[..., None], options: Mapping[str, tuple[Any, Any]]) -> None:
    """Declare the options that a command takes as `**keywords`, each as (annotation, default).

    Typer reads them from the signature, and lists them before its keyword-only parameters.
    """
    own, kind = inspect.signature(command).parameters.values(), inspect.Parameter.KEYWORD_ONLY
    parameters = [each for each in own if each.kind < kind]
    for name, (annotation, default) in options.items():
        parameters.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
    parameters += [each for each in own if each.kind == kind]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}


Model = Annotated[Path, argument("MODEL", "A model folder.")]
Folder = Annotated[Path, argument("MODEL_OR_COLLECTION", "A folder of either kind.")]
Output = Annotated[Path, value("MODEL", "The model folder to write.", "--output", "-o")]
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
Encoding = Annotated[str, value("NAME", "The text's encoding, such as cp932 or utf-16.")]
EncodingErrors = Annotated[
    gramvec.EncodingErrors, typer.Option(help="Stop at a byte that is not text, or replace it.")
]
Field = Annotated[
    list[str] | None, value("NAME", "Read records, with text in this field (repeatable).")
]
Label = Annotated[str | None, value("NAME", "The field with each text's label or labels.")]
Sheet = Annotated[str | None, value("NAME", "The sheet to read in an Excel workbook.")]
Records = Annotated[
    list[str],
    argument(
        "RECORDS",
        "Tables, JSON or plain lines, in files, folders or archives; - is standard input.",
    ),
]
Threads = Annotated[int | None, value("N", "Threads.  [default: the CPU quota]", min=1)]
Table = Annotated[Path, value("FILE", "A .csv, .tsv, .xlsx, .jsonl or .parquet.", "--output", "-o")]
