"""Checking a deployment's arguments against the real command line, without running them."""

import shlex

from typer.main import get_command

from gramvec_app.cli import app


def parse_gramvec(arguments):
    name, *rest = shlex.split(arguments) if isinstance(arguments, str) else arguments
    group = get_command(app)
    context = group.make_context("gramvec", [name])
    return group.get_command(context, name).make_context(name, rest, parent=context).params
