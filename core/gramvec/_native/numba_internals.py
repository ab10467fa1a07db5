"""Every use of Numba's private parts. Check each when its version's cap is raised."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

__all__ = ["cache_in", "cgutils", "compiler_options", "cpu_features", "entry_point"]


def compiler_options(allocates: bool, from_python: bool = True) -> dict[str, bool]:
    """Choose the options of `njit` that leave out reference counting and unused wrappers."""
    options = {"_nrt": allocates, "no_cfunc_wrapper": True}
    return options if from_python else options | {"no_cpython_wrapper": True}


def entry_point(dispatcher: Any, signature: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile for one signature, and return a function that does not check its arguments."""
    compiled: Callable[..., Any] = dispatcher.compile(signature)
    return compiled


def cpu_features() -> list[str]:
    """List the features that code is compiled for, as in "+avx2" or "-avx512f"."""
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    return str(features).split(",")


def cache_in(folder: Path, dispatcher: Any) -> None:
    """Keep a function's compiled code under `folder`."""
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        with contextlib.suppress(RuntimeError):  # Numba found nowhere to write after all.
            dispatcher._cache = _Cache(dispatcher.py_func)
    finally:
        numba.config.CACHE_DIR = previous


class _Cache(FunctionCache):  # type: ignore[misc]
    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Save the code if possible: a full disk only costs the next run some time."""
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)
