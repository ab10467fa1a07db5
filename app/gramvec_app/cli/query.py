"""The commands that ask a model about words. Their JSON is that of the matching HTTP routes."""

from typing import TYPE_CHECKING, Annotated

import typer

from gramvec_app.cli._console import (
    JsonOption,
    ModelArgument,
    open_model,
    print_lines,
)

if TYPE_CHECKING:
    pass

Word = Annotated[str, typer.Argument()]
KOption = Annotated[int, typer.Option("-k", metavar="N", help="How many words to list.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Scan every word, without the index.")]
RepairOption = Annotated[
    bool, typer.Option("--repair", help="Let unknown words draw on close vocabulary spellings.")
]


def similarity(model: ModelArgument, a: Word, b: Word, as_json: JsonOption = False) -> None:
    """Print the cosine of two words."""
    print_lines([f"{open_model(model).similarity(a, b):.4f}"])
