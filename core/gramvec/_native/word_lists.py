"""A Python list of words as flat UTF-8, read in compiled code.

`str.join` waits for memory at each word, and took a third of a batch's time. The kernel here keeps
the GIL and runs no Python code, so the list cannot change under it.
"""

from typing import Any

import numpy as np
from numba import types

from gramvec._base.arrays import Bytes, Longs
from gramvec._native.intrinsics import CACHE_LINE, address_of, prefetch
from gramvec._native.jit import brief_kernel, intrinsic
from gramvec._native.numba_internals import cgutils

_LEAD = 16
NOT_TEXT = -1


@brief_kernel
def encode_list(words: int) -> tuple[Bytes, Longs]:
    """Encode the list at the address `words` as UTF-8 end to end, with offsets.

    The last offset is `NOT_TEXT` if an item has no UTF-8.
    """
    count = _list_length(words)
    starts, offsets = np.empty(count, np.int64), np.zeros(count + 1, np.int64)
    for index in range(count):
        later = _list_item(words, min(index + _LEAD, count - 1))
        prefetch(later)
        prefetch(later + CACHE_LINE - 1)
        starts[index], size = _utf8_of(_list_item(words, index))
        if size == NOT_TEXT:
            offsets[-1] = NOT_TEXT
            return np.empty(0, np.uint8), offsets
        offsets[index + 1] = offsets[index] + size
    text = np.empty(offsets[-1], np.uint8)
    for index in range(count):
        size = offsets[index + 1] - offsets[index]
        _copy_bytes(address_of(text, offsets[index]), starts[index], size)
    return text, offsets


@intrinsic
def _list_length(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        return python.list_size(builder.inttoptr(arguments[0], python.pyobj))

    return types.int64(types.int64), generate


@intrinsic
def _list_item(typing: Any, address: Any, index: Any) -> Any:
    """The item's address. The list keeps it alive."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        item = python.list_getitem(builder.inttoptr(arguments[0], python.pyobj), arguments[1])
        return builder.ptrtoint(item, cgutils.intp_t)

    return types.int64(types.int64, types.int64), generate


@intrinsic
def _utf8_of(typing: Any, address: Any) -> Any:
    """The address and size of a `str`'s own UTF-8, or a size of `NOT_TEXT`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        string = builder.inttoptr(arguments[0], python.pyobj)
        encoded, start, size = python.string_as_string_and_size(string)
        with cgutils.if_unlikely(builder, builder.not_(encoded)):
            python.err_clear()
        size = builder.select(encoded, size, size.type(NOT_TEXT))
        answer = [builder.ptrtoint(start, cgutils.intp_t), size]
        return context.make_tuple(builder, signature.return_type, answer)

    return types.UniTuple(types.int64, 2)(types.int64), generate


@intrinsic
def _copy_bytes(typing: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to, from_ = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, to, from_, arguments[2], 1)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), generate
