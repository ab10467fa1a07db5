"""Every use of Numba's private parts. Check each when its version's cap is raised."""

import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import xxhash
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from gramvec._native.cache import read_entry, write_entry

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
    dispatcher._cache = _Cache(folder, dispatcher.py_func)


class _Cache(NullCache):  # type: ignore[misc]
    """One file for each compiled signature, named after all that the code depends on.

    Numba's own cache numbers its files in an index. After a failed write, or two at once, the
    index can name the file of other code.
    """

    def __init__(self, folder: Path, function: Any) -> None:
        self._folder, self._function = folder, function

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Stored code needs only the runtime. Loading all of the compiler takes half a second.
        rtsys.initialize(context)
        if (entry := read_entry(self._path(signature, context.codegen()))) is None:
            return None
        saved_signature, code = pickle.loads(entry)
        # Different types can print alike, and so share a file.
        return CompileResult._rebuild(context, *code) if saved_signature == signature else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Such code holds addresses that are valid in this process only.
        if not compiled.library.has_dynamic_globals:
            entry = dumps((signature, compiled._reduce()))
            write_entry(self._path(signature, compiled.codegen), entry)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        compiler = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
        target = codegen.magic_tuple(), numba.config.BOUNDSCHECK
        key = xxhash.xxh3_128(repr((signature, compiler, target)).encode())
        for cell in function.__closure__ or ():
            key.update(dumps(cell.cell_contents))
        name = f"{function.__name__}-{function.__code__.co_firstlineno}-{key.hexdigest()}.nbc"
        return self._folder / name
