"""`gramvec teach`."""

from pathlib import Path
from typing import Annotated

import typer

import gramvec_trainer
from gramvec_app.cli import console, options
from gramvec_app.cli.info import print_model
from gramvec_app.cli.options import argument, value


def teach(
    output: options.Output,
    model: Annotated[
        Path | None, argument("[MODEL]", "A model whose vectors are joined to the teacher's.")
    ] = None,
    teacher: Annotated[
        str | None,
        value(
            "NAME_OR_FOLDER",
            "A sentence-transformers model or a gramvec model. Its licence applies to the "
            "result.  [default: a small transformer that suits the language]",
        ),
    ] = None,
    corpus: Annotated[
        list[str] | None, value("FILE", "Teach the words and phrases of this text (repeatable).")
    ] = None,
    language: Annotated[
        str | None, value("CODE", "Teach the common words of a language, such as en or ja.")
    ] = None,
    dim: Annotated[
        int | None, value("N", "Values in a vector.  [default: those of MODEL, or 256]")
    ] = None,
    tokenizer: Annotated[
        gramvec_trainer.TokenizerName | None,
        typer.Option(help="What splits texts.  [default: that of MODEL, or words]"),
    ] = None,
    language_words: Annotated[int, value("N", "How many words --language adds.")] = 50_000,
    max_spans: Annotated[
        int, value("N", "The most short texts that the teacher encodes.")
    ] = 60_000,
    float32: Annotated[
        bool, typer.Option("--float32", help="Keep full precision, at eight times the size.")
    ] = False,
    field: options.Field = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    cache: Annotated[
        Path | None, value("FOLDER", "Keep the teacher's answers here, for later runs.")
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Make a model that knows what a transformer knows. After Ctrl-C, run it again to go on."""
    arguments = locals() | {"corpus": corpus and console.corpus_paths(corpus)}
    print_model(console.run_job(gramvec_trainer.teach, arguments), as_json)
