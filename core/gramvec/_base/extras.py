"""Packages that only one of gramvec's extras installs."""

import importlib
from typing import Any

from gramvec._base.errors import InputError


def import_from_extra(module: str, needed_by: str, extra: str = "teach") -> Any:
    """Import a module, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{needed_by} needs the {extra} extra ({error}); in a clone of gramvec, run: "
            f"pip install '.[{extra}]'"
        ) from None
