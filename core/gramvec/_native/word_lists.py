"""A Python list of words as flat UTF-8, read in compiled code.

`str.join` waits for memory at each word, and took a third of a batch's time. The kernel here keeps
the GIL and runs no Python code, so the list cannot change under it.
"""

import numpy as np
from numba import types

from gramvec._base.arrays import Bytes, Longs
from gramvec._native.intrinsics import CACHE_LINE, address_of, prefetch
from gramvec._native.jit import brief_kernel

_LEAD = 16
NOT_TEXT = -1

# C functions, with addresses as integers. The list keeps its items, and they their UTF-8, alive.
_INT = types.int64
_list_length = types.ExternalFunction("PyList_Size", _INT(_INT))
_list_item = types.ExternalFunction("PyList_GetItem", _INT(_INT, _INT))
_utf8_and_size = types.ExternalFunction("PyUnicode_AsUTF8AndSize", _INT(_INT, _INT))
_clear_error = types.ExternalFunction("PyErr_Clear", types.none())
_copy_bytes = types.ExternalFunction("memcpy", _INT(_INT, _INT, _INT))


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
        starts[index] = _utf8_and_size(_list_item(words, index), address_of(offsets, index + 1))
        if not starts[index]:
            _clear_error()
            offsets[-1] = NOT_TEXT
            return np.empty(0, np.uint8), offsets
        offsets[index + 1] += offsets[index]
    text = np.empty(offsets[-1], np.uint8)
    for index in range(count):
        size = offsets[index + 1] - offsets[index]
        _copy_bytes(address_of(text, offsets[index]), starts[index], size)
    return text, offsets
