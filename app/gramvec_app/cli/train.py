"""`gramvec train`: each field of `TrainConfig` is a flag."""

import functools
import gc
from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec_trainer
from gramvec_app.cli import console, options
from gramvec_app.cli.info import summarize
from gramvec_trainer import ContextWeight, Loss, ModelKind, Recipe, TokenizerName, TrainConfig

_DEFAULT: Any = TrainConfig().with_defaults()


def _number(help_text: str, metavar: str = "N") -> Any:
    return typer.Option(help=help_text, metavar=metavar)


def _derived(help_text: str, name: str, metavar: str = "N") -> Any:
    default = f"[default: to suit the corpus; {getattr(_DEFAULT, name):g} with --recipe fasttext]"
    return typer.Option(help=f"{help_text}  {default}", metavar=metavar, show_default=False)


def train(
    context: typer.Context,
    corpus: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS",
            help="Files of text or records, folders and archives; - is standard input.",
        ),
    ],
    output: options.Output,
    recipe: Annotated[
        Recipe,
        typer.Option(help="balanced suits itself to the corpus; fasttext trains as fastText."),
    ] = _DEFAULT.recipe,
    model: Annotated[
        ModelKind, typer.Option(help="Predict contexts from a word, or a word from its contexts.")
    ] = _DEFAULT.model,
    loss: Annotated[Loss, typer.Option(help="How the softmax is approximated.")] = _DEFAULT.loss,
    dim: Annotated[int, _number("Values in a vector.")] = _DEFAULT.dim,
    window: Annotated[int, _number("Context words on each side.")] = _DEFAULT.window,
    epochs: Annotated[int, _derived("Passes over the corpus.", "epochs")] = _DEFAULT.epochs,
    lr: Annotated[float, _derived("The learning rate at the start.", "lr", "RATE")] = _DEFAULT.lr,
    decay: Annotated[
        float, _derived("Weights shrink by e^-D over the run.", "decay", "D")
    ] = _DEFAULT.decay,
    negatives: Annotated[
        int, _number("Noise words for each pair; 11 for sampled-softmax.")
    ] = _DEFAULT.negatives,
    min_count: Annotated[int, _derived("Leave out rarer words.", "min_count")] = _DEFAULT.min_count,
    sample: Annotated[
        float, _derived("Thin out words more frequent than this; 0 keeps all.", "sample", "SHARE")
    ] = _DEFAULT.sample,
    minn: Annotated[
        int | None, _number("The shortest n-gram.  [default: 3, or to suit the script]")
    ] = None,
    maxn: Annotated[
        int | None,
        _number("The longest n-gram; 0 for none.  [default: 6, or to suit the script]"),
    ] = None,
    buckets: Annotated[int, _number("Hash buckets for n-grams.")] = _DEFAULT.buckets,
    whole_words: Annotated[
        int, _number("The N most frequent words get no n-grams.")
    ] = _DEFAULT.whole_words,
    context_weight: Annotated[
        ContextWeight, typer.Option(help="How a context's weight falls with distance.")
    ] = _DEFAULT.context_weight,
    tokenizer: Annotated[
        TokenizerName,
        typer.Option(help="words suits every script; whitespace splits as fastText does."),
    ] = _DEFAULT.tokenizer,
    encoding: options.Encoding = _DEFAULT.encoding,
    encoding_errors: options.EncodingErrors = _DEFAULT.encoding_errors,
    field: options.Field = _DEFAULT.field,
    sheet: options.Sheet = _DEFAULT.sheet,
    threads: Annotated[
        int | None, _number("Threads to train on.  [default: the CPU quota]")
    ] = _DEFAULT.threads,
    seed: Annotated[int, _number("The random seed.")] = _DEFAULT.seed,
    deterministic: Annotated[
        bool, typer.Option("--deterministic", help="Give the same vectors at any thread count.")
    ] = _DEFAULT.deterministic,
    replicas: Annotated[
        int | None,
        _number("Copies that train apart.  [default: 4 if --deterministic, or one a Dask worker]"),
    ] = _DEFAULT.replicas,
    rounds: Annotated[
        int | None, _number("Merges of the replicas an epoch.  [default: replicas², from 4 to 64]")
    ] = _DEFAULT.rounds,
    checkpoint_seconds: Annotated[
        float, _number("Time between checkpoints; 0 for none.", "SECONDS")
    ] = _DEFAULT.checkpoint_seconds,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint, with its settings.")
    ] = False,
    from_model: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Train this model further on the corpus."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train on this Dask cluster.")
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a model on text."""
    # Compiling makes millions of objects, and collecting among them takes a tenth of its time.
    gc.set_threshold(100_000)
    config = _typed_settings(context, locals())
    job = functools.partial(gramvec_trainer.train, console.corpus_paths(corpus), output, config)
    running = {"force": force, "resume": resume, "from_model": from_model, "scheduler": scheduler}
    trained = console.run_job(job, running)
    console.print_result(as_json, trained.info(), summarize(trained))


def _typed_settings(context: typer.Context, values: dict[str, Any]) -> TrainConfig:
    """Keep the settings that the user typed, and leave the others open."""
    sources = {name: context.get_parameter_source(name) for name in vars(TrainConfig())}
    typed = (name for name, source in sources.items() if source and source.name == "COMMANDLINE")
    return TrainConfig(**{name: values[name] for name in typed})
