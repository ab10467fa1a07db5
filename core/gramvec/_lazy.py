"""Public names that import their module on first use, so that `--help` needs no Numba."""

import importlib
import sys
from collections.abc import Callable


def lazy_names(package: str, names_by_module: dict[str, list[str]]) -> Callable[[str], object]:
    """Return a module-level `__getattr__` for `package`."""
    homes = {name: module for module, names in names_by_module.items() for name in names}

    def resolve(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{package}.{homes[name]}"), name)
        setattr(sys.modules[package], name, value)
        return value

    return resolve
