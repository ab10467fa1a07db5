"""Names that import their module on first use, so that `--help` needs no Numba."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType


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


def keep_pickled_paths(package: str, moved: dict[str, str]) -> None:
    """Let pickles that name a module by its old path find what it held at the new one."""
    for old, new in moved.items():
        sys.modules[f"{package}.{old}"] = _Moved(f"{package}.{old}", f"{package}.{new}")


class _Moved(ModuleType):
    def __init__(self, name: str, home: str) -> None:
        super().__init__(name)
        self._home = home

    def __getattr__(self, name: str) -> object:
        # Tools that look through `sys.modules` ask for `__file__` and the like.
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(self._home), name)
