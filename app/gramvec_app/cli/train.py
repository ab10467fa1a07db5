"""`gramvec train`: each field of `TrainConfig` is a flag."""

import dataclasses
import functools
import gc
from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec_trainer
from gramvec_app.api.settings import flag_of
from gramvec_app.cli import console, options
from gramvec_app.cli.info import print_model
from gramvec_app.cli.options import argument, value
from gramvec_trainer import TrainConfig

_DEFAULTS = vars(TrainConfig().with_defaults())
_TO_SUIT_CORPUS = "to suit the corpus; {:g} with --recipe fasttext"
# What the help says of the defaults that are not fixed.
_CHOSEN = dict.fromkeys(("epochs", "lr", "decay", "min_count", "sample"), _TO_SUIT_CORPUS) | {
    "minn": "{}, or to suit the script",
    "maxn": "{}, or to suit the script",
    "threads": "the CPU quota",
    "replicas": "4 if --deterministic, or one a Dask worker",
    "rounds": "replicas², from 4 to 64",
}
_SHARED = {
    "encoding": options.Encoding,
    "encoding_errors": options.EncodingErrors,
    "field": options.Field,
    "sheet": options.Sheet,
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


def _option(field: dataclasses.Field[Any]) -> tuple[Any, Any]:
    name, default = field.name, _DEFAULTS[field.name]
    if name in _SHARED:
        return _SHARED[name], default
    kind, help = field.metadata["kind"], field.metadata["help"]
    if name in _CHOSEN:
        help += f"  [default: {_CHOSEN[name].format(default)}]"
    flag, metavar = flag_of(name), {int: "N", float: "X"}.get(kind)
    option = typer.Option(flag, metavar=metavar, help=help, show_default=name not in _CHOSEN)
    return Annotated[kind, option], default


options.add_options(train, {each.name: _option(each) for each in dataclasses.fields(TrainConfig)})
