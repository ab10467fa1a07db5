"""`gramvec train`: each field of `TrainConfig` is a flag."""

import functools
import gc
from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec_trainer
from gramvec_app.cli import console, options
from gramvec_app.cli.info import print_model
from gramvec_app.cli.options import argument, value
from gramvec_trainer import ContextWeight, Loss, ModelKind, Recipe, TokenizerName, TrainConfig

_DEFAULTS = vars(TrainConfig().with_defaults()) | {"minn": None, "maxn": None}


def _choice(kind: Any, help: str) -> Any:
    return Annotated[kind, typer.Option(help=help)]


def _count(help: str) -> Any:
    return Annotated[int, value("N", help)]


def _derived(name: str, help: str, metavar: str = "N") -> Any:
    """Declare a setting that the balanced recipe derives from the corpus."""
    help += f"  [default: to suit the corpus; {_DEFAULTS[name]:g} with --recipe fasttext]"
    return Annotated[type(_DEFAULTS[name]), value(metavar, help, show_default=False)]


_SETTINGS = {
    "recipe": _choice(Recipe, "balanced suits itself to the corpus; fasttext trains as fastText."),
    "model": _choice(ModelKind, "Predict contexts from a word, or a word from its contexts."),
    "loss": _choice(Loss, "How the softmax is approximated."),
    "dim": _count("Values in a vector."),
    "window": _count("Context words on each side."),
    "epochs": _derived("epochs", "Passes over the corpus."),
    "lr": _derived("lr", "The learning rate at the start.", "RATE"),
    "decay": _derived("decay", "Weights shrink by e^-D over the run.", "D"),
    "negatives": _count("Noise words for each pair; 11 for sampled-softmax."),
    "min_count": _derived("min_count", "Leave out rarer words."),
    "sample": _derived("sample", "Thin out words more frequent than this; 0 keeps all.", "SHARE"),
    "minn": _count("The shortest n-gram.  [default: 3, or to suit the script]"),
    "maxn": _count("The longest n-gram; 0 for none.  [default: 6, or to suit the script]"),
    "buckets": _count("Hash buckets for n-grams."),
    "whole_words": _count("The N most frequent words get no n-grams."),
    "context_weight": _choice(ContextWeight, "How a context's weight falls with distance."),
    "tokenizer": _choice(TokenizerName, "words suits every script; whitespace is fastText's."),
    "encoding": options.Encoding,
    "encoding_errors": options.EncodingErrors,
    "field": options.Field,
    "sheet": options.Sheet,
    "threads": options.Threads,
    "seed": _count("The random seed."),
    "deterministic": Annotated[
        bool, typer.Option("--deterministic", help="Give the same vectors at any thread count.")
    ],
    "replicas": _count("Copies for --deterministic or Dask.  [default: 4, or one a worker]"),
    "rounds": _count("Merges of the replicas an epoch.  [default: replicas², from 4 to 64]"),
    "checkpoint_seconds": Annotated[float, value("SECONDS", "Time between checkpoints; 0: none.")],
}


def train(
    context: typer.Context,
    corpus: Annotated[
        list[str],
        argument("CORPUS", "Files of text or records, folders and archives; - is standard input."),
    ],
    output: options.Output,
    *,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint, with its settings.")
    ] = False,
    from_model: Annotated[
        Path | None, value("MODEL", "Train this model further on the corpus.", "--from")
    ] = None,
    scheduler: Annotated[str | None, value("ADDRESS", "Train on this Dask cluster.")] = None,
    force: options.Force = False,
    as_json: options.Json = False,
    **settings: Any,
) -> None:
    """Train a model on text."""
    # Compiling makes millions of objects, and collecting among them takes a tenth of its time.
    gc.set_threshold(100_000)
    # The settings that the user did not type are left open.
    sources: dict[str, Any] = {name: context.get_parameter_source(name) for name in settings}
    typed = [name for name in settings if sources[name].name == "COMMANDLINE"]
    config = TrainConfig(**{name: settings[name] for name in typed})
    job = functools.partial(gramvec_trainer.train, console.corpus_paths(corpus), output, config)
    running = {"force": force, "resume": resume, "from_model": from_model, "scheduler": scheduler}
    print_model(console.run_job(job, running), as_json)


options.add_options(train, {name: (kind, _DEFAULTS[name]) for name, kind in _SETTINGS.items()})
