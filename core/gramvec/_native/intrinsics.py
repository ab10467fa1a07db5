"""Low-level operations that Numba has no name for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from gramvec._base.arrays import Array
from gramvec._native.jit import inline, intrinsic, operation
from gramvec._native.numba_internals import cgutils

CACHE_LINE = 64


@intrinsic
def as_array(typing: Any, text: Any) -> Any:
    """View `bytes` as an array. Not for kernels that allocate, which would free the bytes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return types.Array(types.uint8, 1, "C", readonly=True)(text), generate


@intrinsic
def stack_array(typing: Any, dtype: Any, shape: Any) -> Any:
    """An array of a constant shape on the stack, for kernels that cannot allocate."""
    sizes = [getattr(size, "literal_value", 0) for size in getattr(shape, "types", [shape])]
    if not all(sizes):
        return None
    kind = types.Array(dtype.instance_type, len(sizes), "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item, array = context.get_data_type(kind.dtype), context.make_array(kind)(context, builder)
        strides = np.empty(sizes, str(kind.dtype)).strides
        memory = cgutils.alloca_once(builder, item, math.prod(sizes))
        shape, steps = ([cgutils.intp_t(each) for each in values] for values in (sizes, strides))
        context.populate_array(
            array, data=memory, shape=shape, strides=steps, itemsize=steps[-1], meminfo=None
        )
        return builder.load(array._getpointer())

    return kind(dtype, shape), generate


@operation(types.int64, types.uint64)
def count_bits(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


def _prefetcher(for_writing: bool) -> Callable[..., Any]:
    @operation(types.none, types.int64)
    def prefetch(builder: Any, address: Any) -> None:
        int32, pointer = ir.IntType(32), builder.inttoptr(address, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        keep_in_all_caches, data = int32(3), int32(1)
        builder.call(function, [pointer, int32(int(for_writing)), keep_in_all_caches, data])

    return prefetch


# These start to load the cache line at an address. A wrong address does no harm.
prefetch = _prefetcher(for_writing=False)
# Also takes the line from other cores, which a later store would otherwise wait for.
prefetch_to_write = _prefetcher(for_writing=True)


@inline
def address_of(array: Array, index: int) -> int:
    """The address of an item, or of a matrix's row."""
    return int(np.int64(array.ctypes.data) + index * array.strides[0])


@inline
def prefetch_item(array: Array, index: int) -> None:
    prefetch(address_of(array, index))
