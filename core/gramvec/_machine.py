"""Low-level operations that Numba has no name for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from gramvec._arrays import Array
from gramvec._jit import inline, intrinsic

CACHE_LINE = 64


@intrinsic
def as_array(typing: Any, text: Any) -> Any:
    """View `bytes` as an array. Unlike `np.frombuffer`, it needs no reference counting."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return types.Array(types.uint8, 1, "C", readonly=True)(text), generate


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(typing: Any, address: Any) -> Any:
    """Start to load the cache line at an address. A wrong address does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int32 = ir.IntType(32)
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for_reading, keep_in_all_caches, data = int32(0), int32(3), int32(1)
        builder.call(function, [pointer, for_reading, keep_in_all_caches, data])
        return context.get_dummy_value()

    return types.none(types.int64), generate


@inline
def prefetch_item(array: Array, index: int) -> None:
    prefetch(np.int64(array.ctypes.data) + index * array.itemsize)
