"""`gramvec serve`. Its options are made from the fields of `Settings` and `Limits`."""

import dataclasses
import inspect
import os
from typing import Annotated, Any

import typer

from gramvec_app.api import settings
from gramvec_app.api.settings import Limits, Settings

_Folders = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="MODEL_OR_COLLECTION",
        help="Folders, each as PATH or NAME=PATH. Or GRAMVEC_MODELS, with commas.",
    ),
]


def serve(folders: _Folders = None, **options: Any) -> None:
    """Serve models and collections over HTTP, with an explorer page at /."""
    from gramvec_app.api import server

    names = [field.name for field in dataclasses.fields(Limits)]
    limits = Limits(**{name: options.pop(name) for name in names if name in options})
    paths = settings.name_folders(folders or settings.split_at_commas(os.getenv("GRAMVEC_MODELS")))
    key = settings.clean_key(options.pop("api_key", None))
    server.serve(Settings(paths, api_key=key, limits=limits, **options))


def _parse_port(text: str) -> int:
    if str(text).startswith("tcp://"):
        raise typer.BadParameter(
            f"{text} is an address, which Kubernetes puts in GRAMVEC_PORT for a Service named "
            "gramvec; set GRAMVEC_PORT to a number, or `enableServiceLinks: false` on the pod"
        )
    if not 0 <= int(text) < 2**16:
        raise typer.BadParameter("a port is a number from 0 to 65535")
    return int(text)


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    parser = _parse_port if field.name == "port" else None
    option = typer.Option(envvar=settings.variable_of(field.name), parser=parser, **field.metadata)
    kind, annotation = inspect.Parameter.POSITIONAL_OR_KEYWORD, Annotated[field.type, option]
    return inspect.Parameter(field.name, kind, default=field.default, annotation=annotation)


def _declare_options() -> None:
    """Give `serve` a parameter for each setting, since Typer reads a command's signature."""
    fields = [*dataclasses.fields(Settings), *dataclasses.fields(Limits)]
    parameters = [inspect.signature(serve).parameters["folders"]]
    parameters += [_parameter(field) for field in fields if field.metadata]
    serve.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    serve.__annotations__ = {each.name: each.annotation for each in parameters}


_declare_options()
