"""A Python list of words as flat UTF-8, read in compiled code.

`str.join` waits for memory at each word, and took a third of a batch's time. The kernel here keeps
the GIL and runs no Python code, so the list cannot change under it.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from gramvec._arrays import Bytes, Longs, frozen
from gramvec._jit import brief_kernel, intrinsic
from gramvec._machine import CACHE_LINE, address_of, prefetch
from gramvec._vocabulary import Strings, pack

_LEAD = 16
_NOT_TEXT = -1


def pack_words(words: list[str]) -> Strings:
    """Encode and `pack`. Raises what `str.encode` does."""
    text, offsets = _encode_list(id(words))
    if offsets[-1] == _NOT_TEXT:
        return pack(list(map(str.encode, words)))
    return Strings(frozen(text), frozen(offsets))


@brief_kernel
def _encode_list(words: int) -> tuple[Bytes, Longs]:
    """`words` is the list's address. The last offset is `_NOT_TEXT` if an item has no UTF-8."""
    count = _list_length(words)
    starts, offsets = np.empty(count, np.int64), np.zeros(count + 1, np.int64)
    for index in range(count):
        later = _list_item(words, min(index + _LEAD, count - 1))
        prefetch(later)
        prefetch(later + CACHE_LINE - 1)
        starts[index], size = _utf8_of(_list_item(words, index))
        if size == _NOT_TEXT:
            offsets[-1] = _NOT_TEXT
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
    """The address and size of a `str`'s own UTF-8, or a size of `_NOT_TEXT`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        string = builder.inttoptr(arguments[0], python.pyobj)
        encoded, start, size = python.string_as_string_and_size(string)
        with cgutils.if_unlikely(builder, builder.not_(encoded)):
            python.err_clear()
        size = builder.select(encoded, size, size.type(_NOT_TEXT))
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
