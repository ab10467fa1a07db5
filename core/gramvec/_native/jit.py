"""Decorators for compiled code."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic as numba_intrinsic

from gramvec._native.cache import cache_root, source_digest
from gramvec._native.numba_internals import cache_in, compiler_options, entry_point

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise, but NaN keeps its meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: _Function) -> _Function:
    """Callable from Python, without the GIL. It counts no references, so it cannot allocate."""
    return _cached(function, nogil=True, allocates=False)


def large_kernel(function: _Function) -> _Function:
    """A `kernel` that its callers never copy. Other kernels are copied when an `inline` calls."""
    return _cached(function, nogil=True, allocates=False, forceinline=False)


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
    """A short `inline` that is copied into its caller before typing, so it may return a slice.

    It also spares compiling a large callee once more, as every `inline` around it does.
    """
    return cast(_Function, numba.njit(inline="always")(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM instructions, for compiled code only."""
    return cast(Callable[..., Any], numba_intrinsic(prefer_literal=True)(definition))


def operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An `intrinsic` of these Numba types. Its function gets LLVM's builder and the arguments."""

    def define(generate: Callable[..., Any]) -> Callable[..., Any]:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = generate(builder, *values)
            return context.get_dummy_value() if result == numba.types.none else value

        return intrinsic(functools.wraps(generate)(lambda *_: (result(*arguments), lower)))

    return define


def bind(compiled: Any, *fixed: Any, example: tuple[Any, ...]) -> Callable[..., Any]:
    """Fix a kernel's first arguments and skip Numba's type dispatch, which takes microseconds.

    The other arguments must always have exactly the types of those in `example`.
    """
    signature = tuple(numba.typeof(argument) for argument in (*fixed, *example))
    return functools.partial(entry_point(compiled, signature), *fixed)


def _cached(function: _Function, *, allocates: bool, **options: bool) -> _Function:
    dispatcher = numba.njit(**options, **compiler_options(allocates), **_OPTIONS)(function)
    if (root := cache_root()) is not None:
        cache_in(root / source_digest(function.__module__), dispatcher)
    return cast(_Function, dispatcher)
