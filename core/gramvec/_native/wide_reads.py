"""Reading text many bytes at a time."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from gramvec._base.arrays import Bytes
from gramvec._native.jit import inline, operation

WINDOW = 64


def byte_finder(wanted: bytes) -> Callable[..., Any]:
    """Make an operation that reads `WINDOW` bytes at an address, and sets a bit for each wanted."""

    @operation(types.uint64, types.int64)
    def find(builder: Any, address: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), WINDOW)
        loaded = builder.load(builder.inttoptr(address, vector.as_pointer()), align=1)
        found = [builder.icmp_unsigned("==", loaded, vector([byte] * WINDOW)) for byte in wanted]
        return builder.bitcast(functools.reduce(builder.or_, found), ir.IntType(WINDOW))

    return find


@operation(types.uint64, types.int64)
def _load_eight(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, ir.IntType(64).as_pointer()), align=1)


@inline
def eight_bytes(text: Bytes, start: int, end: int) -> np.uint64:
    """Read up to eight bytes from the start of `text[start:end]`, which is not empty."""
    size = min(end - start, 8)
    if start + 8 <= len(text):
        loaded: np.uint64 = _load_eight(np.int64(text.ctypes.data) + start)
        return loaded << np.uint64(64 - 8 * size)
    gathered = np.uint64(0)
    for position in range(start, start + size):
        gathered = gathered >> np.uint64(8) | np.uint64(text[position]) << np.uint64(56)
    return gathered
