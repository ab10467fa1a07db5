"""`gramvec teach`."""

from pathlib import Path
from typing import Annotated

import typer

import gramvec_trainer
from gramvec_app.cli._console import (
    EncodingErrorsOption,
    EncodingOption,
    FieldOption,
    ForceOption,
    JsonOption,
    OutputOption,
    corpus_paths,
    print_json,
    print_note,
    print_table,
    show_progress,
)
from gramvec_app.cli.info import summarize


def teach(
    output: OutputOption,
    model: Annotated[
        Path | None,
        typer.Argument(
            metavar="[MODEL]", help="A model whose vectors are joined to the teacher's."
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="A sentence-transformers model or a gramvec model. Its licence applies to the "
            "result.  [default: a small transformer that suits the language]",
        ),
    ] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Teach the words and phrases of this text (repeatable)."),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", help="Teach the common words of a language, such as en or ja."
        ),
    ] = None,
    dim: Annotated[
        int | None,
        typer.Option(metavar="N", help="Values in a vector.  [default: those of MODEL, or 256]"),
    ] = None,
    tokenizer: Annotated[
        gramvec_trainer.TokenizerName | None,
        typer.Option(help="What splits texts.  [default: that of MODEL, or words]"),
    ] = None,
    language_words: Annotated[
        int, typer.Option(metavar="N", help="How many words --language adds.")
    ] = 50_000,
    max_spans: Annotated[
        int, typer.Option(metavar="N", help="The most short texts that the teacher encodes.")
    ] = 60_000,
    field: FieldOption = None,
    encoding: EncodingOption = "utf-8",
    encoding_errors: EncodingErrorsOption = "strict",
    cache: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep the teacher's answers here, for later runs."),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Make a model that knows what a transformer knows. After Ctrl-C, run it again to go on."""
    with show_progress() as progress:
        taught = gramvec_trainer.teach(
            model,
            output,
            teacher=teacher,
            corpus=corpus_paths(corpus) if corpus else None,
            language=language,
            dim=dim,
            tokenizer=tokenizer,
            language_words=language_words,
            max_spans=max_spans,
            field=field,
            encoding=encoding,
            encoding_errors=encoding_errors,
            cache=cache,
            force=force,
            progress=progress,
        )
    if tokenizer is None and taught.info()["tokenizer"]["name"] == "whitespace":
        print_note(
            "note: texts are split only at spaces, and keep their capitals and punctuation; for "
            "text as people write it, teach with --tokenizer words"
        )
    if as_json:
        print_json(taught.info())
    else:
        print_table(summarize(taught))
