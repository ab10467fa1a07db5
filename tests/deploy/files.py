"""Reading the files that deploy gramvec, without running them."""

import shlex
from pathlib import Path

from typer.main import get_command

from gramvec_app.cli import app

CHECKOUT = Path(__file__).parents[2]


def instructions():
    """The Dockerfile's instructions, each with the rest of its line."""
    lines = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    return [line.partition(" ")[::2] for line in lines if line and not line.startswith("#")]


def parse_gramvec(arguments):
    name, *rest = shlex.split(arguments) if isinstance(arguments, str) else arguments
    group = get_command(app)
    context = group.make_context("gramvec", [name])
    return group.get_command(context, name).make_context(name, rest, parent=context).params
