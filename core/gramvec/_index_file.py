"""Storing the FAISS index so that processes share it.

FAISS copies fast-scan lists when it reads them, but maps plain ones. So a large index is stored
without its lists, followed by the same packed codes as plain lists, and then by their offset.
"""

import io
import mmap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from gramvec._arrays import Floats
from gramvec._machine import CACHE_LINE
from gramvec._vocabulary import ABSENT

# Up to this size each process may hold a copy, and the file is an ordinary FAISS index.
_MOST_COPIED_BYTES = 16 << 20
_OFFSET_BYTES = 8
# Fast-scan that gathers results in a reservoir: the quickest for one query and many candidates.
_RESERVOIR_SCAN = 11


def write_index(index: Any, path: Path) -> None:
    """This may take the lists out of `index`, so search what `read_index` returns instead."""
    if not has_lists(index) or index.ntotal * (index.code_size + 8) <= _MOST_COPIED_BYTES:
        path.write_bytes(_serialized(faiss.write_index, index))
        return
    lists = _serialized(faiss.write_InvertedLists, _as_plain_lists(index))
    index.reset()
    with path.open("wb") as file:
        file.write(_serialized(faiss.write_index, index))
        # Codes must be aligned. The lists are whole blocks, so it is enough that their end is.
        file.write(bytes(-(file.tell() + len(lists)) % CACHE_LINE))
        file.writelines([lists, file.tell().to_bytes(_OFFSET_BYTES, "little")])


def read_index(mapped: mmap.mmap) -> Any:
    """FAISS trusts its input, so check the file first: damage could crash the process."""
    stored = np.frombuffer(mapped, np.uint8)
    index = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(stored), len(stored)))
    index.referenced_objects = [stored]
    if has_lists(index):
        index.implem = _RESERVOIR_SCAN
        if index.ntotal == 0:
            rest = stored[int.from_bytes(mapped[-_OFFSET_BYTES:], "little") :]
            lists = faiss.read_InvertedLists(
                faiss.ZeroCopyIOReader(faiss.swig_ptr(rest), len(rest))
            )
            lists.this.disown()
            index.replace_invlists(lists, True)
            index.ntotal = lists.compute_ntotal()
    return index


def has_lists(index: Any) -> bool:
    return isinstance(index, faiss.IndexIVF)


def centroids_of(index: Any) -> Floats:
    """The centre of each list."""
    centroids: Floats = index.quantizer.reconstruct_n(0, index.nlist)
    return centroids


def _as_plain_lists(index: Any) -> Any:
    """Fast-scan packs codes in blocks, so each list is filled up to a whole number of them."""
    packed, plain = index.invlists, faiss.ArrayInvertedLists(index.nlist, index.code_size)
    for number in range(index.nlist):
        if size := packed.list_size(number):
            ids = np.full(size + -size % index.bbs, ABSENT, np.int64)
            ids[:size] = faiss.rev_swig_ptr(packed.get_ids(number), size)
            plain.add_entries(number, len(ids), faiss.swig_ptr(ids), packed.get_codes(number))
    return plain


def _serialized(write: Callable[[Any, Any], None], value: Any) -> memoryview:
    """If FAISS wrote the file itself, a full disk would not be an OSError."""
    buffer = io.BytesIO()
    write(value, faiss.PyCallbackIOWriter(buffer.write))
    return buffer.getbuffer()
