"""`gramvec serve`. Its options are made from the fields of `Settings` and `Limits`."""

import dataclasses
import os
from typing import Annotated, Any

import typer

from gramvec_app.api import settings
from gramvec_app.api.settings import Limits, Settings
from gramvec_app.cli.options import add_options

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

    limits = Limits(**{name: options.pop(name) for name in vars(Limits())})
    paths = settings.name_folders(folders or settings.split_at_commas(os.getenv("GRAMVEC_MODELS")))
    key = settings.clean_key(options.pop("api_key"))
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


def _option(field: dataclasses.Field[Any]) -> tuple[Any, Any]:
    parser = _parse_port if field.name == "port" else None
    option = typer.Option(envvar=f"GRAMVEC_{field.name.upper()}", parser=parser, **field.metadata)
    return Annotated[field.type, option], field.default


_FIELDS = (*dataclasses.fields(Settings), *dataclasses.fields(Limits))
add_options(serve, {field.name: _option(field) for field in _FIELDS if field.metadata})
