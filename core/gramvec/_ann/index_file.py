"""Storing the FAISS index so that processes share it.

FAISS copies fast-scan lists when it reads them, but maps plain ones. So a large index is stored
without its lists, followed by the same packed codes as plain lists, and then by their offset.
"""

from pathlib import Path
from typing import Any

import faiss
import numpy as np

from gramvec._ann.faiss_internals import (
    attach_lists,
    prefer_single_queries,
    read_in_place,
    serialize_index,
    serialize_lists,
)
from gramvec._base.arrays import Floats
from gramvec._native.intrinsics import CACHE_LINE
from gramvec._store.arrays import Mapped

# Up to this size each process may hold a copy, and the file is an ordinary FAISS index.
_MOST_COPIED_BYTES = 16 << 20
_OFFSET_BYTES = 8


def write_index(index: Any, path: Path) -> None:
    """Store an index.

    This may take the lists out of `index`, so search what `read_index` returns instead.
    """
    if not has_lists(index) or index.ntotal * (index.code_size + 8) <= _MOST_COPIED_BYTES:
        path.write_bytes(serialize_index(index))
        return
    lists = serialize_lists(index)
    index.reset()
    with path.open("wb") as file:
        file.write(serialize_index(index))
        # Codes must be aligned. The lists are whole blocks, so it is enough that their end is.
        file.write(bytes(-(file.tell() + len(lists)) % CACHE_LINE))
        file.writelines([lists, file.tell().to_bytes(_OFFSET_BYTES, "little")])


def read_index(mapped: Mapped) -> Any:
    """Open a stored index.

    FAISS trusts its input, so check the file first: damage could crash the process.
    """
    stored = np.frombuffer(mapped, np.uint8)
    index = read_in_place(stored)
    if has_lists(index):
        prefer_single_queries(index)
        if index.ntotal == 0:
            attach_lists(index, stored[int.from_bytes(mapped[-_OFFSET_BYTES:], "little") :])
    return index


def has_lists(index: Any) -> bool:
    return isinstance(index, faiss.IndexIVF)


def centroids_of(index: Any) -> Floats:
    """The centre of each list."""
    centroids: Floats = index.quantizer.reconstruct_n(0, index.nlist)
    return centroids
