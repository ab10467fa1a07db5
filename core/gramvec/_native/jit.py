"""Decorators for compiled code, and the cache that keeps it between runs."""

import functools
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash
from numba.extending import intrinsic as numba_intrinsic

from gramvec._native.numba_internals import cache_in, compiler_options, entry_point

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise, but NaN keeps its meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: _Function) -> _Function:
    """Callable from Python, without the GIL. It counts no references, so it cannot allocate."""
    return _cached(function, nogil=True, allocates=False)


def allocating_kernel(function: _Function) -> _Function:
    """A `kernel` that may create arrays."""
    return _cached(function, nogil=True, allocates=True)


def brief_kernel(function: _Function) -> _Function:
    """An `allocating_kernel` that keeps the GIL: getting it back could outlast the work."""
    return _cached(function, allocates=True)


def tiny_kernel(function: _Function) -> _Function:
    """A `kernel` that keeps the GIL. Of all kinds it is the cheapest to call."""
    return _cached(function, allocates=False)


def inline(function: _Function) -> _Function:
    """A step of a kernel. Only compiled code may call it."""
    decorate = numba.njit(
        forceinline=True, **compiler_options(False, from_python=False), **_OPTIONS
    )
    return cast(_Function, decorate(function))


def pasted(function: _Function) -> _Function:
    """A short `inline` that is copied into its caller before typing, so it may return a slice."""
    return cast(_Function, numba.njit(inline="always")(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM instructions, for compiled code only."""
    return cast(Callable[..., Any], numba_intrinsic(prefer_literal=True)(definition))


def bind(compiled: Any, *fixed: Any, example: tuple[Any, ...]) -> Callable[..., Any]:
    """Fix a kernel's first arguments and skip Numba's type dispatch, which takes microseconds.

    The other arguments must always have exactly the types of those in `example`.
    """
    signature = tuple(numba.typeof(argument) for argument in (*fixed, *example))
    return functools.partial(entry_point(compiled, signature), *fixed)


def _cached(function: _Function, *, allocates: bool, nogil: bool = False) -> _Function:
    dispatcher = numba.njit(nogil=nogil, **compiler_options(allocates), **_OPTIONS)(function)
    if (root := _cache_root()) is not None:
        # Numba notices edits to a kernel's own file only, so its callees are in the folder's name.
        cache_in(root / _source_digest(function.__module__), dispatcher)
    return cast(_Function, dispatcher)


@functools.cache
def _cache_root() -> Path | None:
    """The first folder that this user can write to. Without one, every run compiles anew."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    for parent in (os.environ.get("NUMBA_CACHE_DIR"), user_cache):
        if parent and Path(parent).is_absolute() and _is_own_folder(Path(parent, "gramvec")):
            return Path(parent, "gramvec")
    try:
        temporary = Path(tempfile.gettempdir(), f"gramvec-{os.getuid()}")
    except OSError:
        return None
    return temporary if _is_own_folder(temporary) else None


def _is_own_folder(folder: Path) -> bool:
    """Make a folder if need be, and tell whether it is ours and writable.

    Cached code gets executed, so another user's folder will not do.
    """
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder.lstat().st_uid == os.getuid() and os.access(folder, os.W_OK)
    except OSError:
        return False


@functools.cache
def _source_digest(module_name: str) -> str:
    """A digest of a module's source and that of the gramvec modules it takes names from."""
    module = sys.modules[module_name]
    homes = {str(getattr(value, "__module__", "")) for value in vars(module).values()}
    imported = sorted(home for home in homes - {module_name} if home.startswith("gramvec"))
    digest = xxhash.xxh3_64(Path(str(module.__file__)).read_bytes())
    for home in imported:
        digest.update(_source_digest(home).encode())
    return digest.hexdigest()
