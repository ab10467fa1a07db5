"""Every use of FAISS below its Python interface. Check each when its version's cap is raised."""

import ctypes
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from faiss import swig_ptr

from gramvec._base.arrays import ABSENT, Floats, Longs
from gramvec._native.intrinsics import CACHE_LINE
from gramvec._store.arrays import Mapped

# Fast-scan that gathers results in a reservoir: the quickest for one query and many candidates.
_RESERVOIR_SCAN = 11
_OMP_PAUSE_SOFT = 1
# Up to this size each process may hold a copy, and the file is an ordinary FAISS index.
_MOST_COPIED_BYTES = 16 << 20
_OFFSET_BYTES = 8


def _end_openmp_threads() -> None:
    """End this thread's OpenMP workers, for which a forked child would wait for ever.

    FAISS uses its own copy of OpenMP, or one that PyTorch has loaded for the whole process.
    """
    for library in (faiss._swigfaiss.__file__, None):
        if pause := getattr(ctypes.CDLL(library), "omp_pause_resource_all", None):
            pause(_OMP_PAUSE_SOFT)


os.register_at_fork(before=_end_openmp_threads)


def search_all(index: Any, query: Floats, count: int) -> Longs:
    """Search for one query. This skips FAISS's Python wrapper, whose checks take too long."""
    scores, ids = np.empty(count, np.float32), np.empty(count, np.int64)
    index.search_c(1, swig_ptr(query), count, swig_ptr(scores), swig_ptr(ids))
    return ids


def search_lists(
    index: Any, query: Floats, count: int, lists: Longs, distances: Floats, parameters: Any
) -> Longs:
    """As `search_all`, in the given lists, whose centres are at the squared `distances`."""
    scores, ids = np.empty(count, np.float32), np.empty(count, np.int64)
    probes, answer = (swig_ptr(lists), swig_ptr(distances)), (swig_ptr(scores), swig_ptr(ids))
    index.search_preassigned_c(1, swig_ptr(query), count, *probes, *answer, False, parameters)
    return ids


def _serialized_lists(index: Any) -> memoryview:
    """Write fast-scan lists as plain ones, each filled up to a whole number of code blocks."""
    packed, plain = index.invlists, faiss.ArrayInvertedLists(index.nlist, index.code_size)
    for number in range(index.nlist):
        if size := packed.list_size(number):
            ids = np.full(size + -size % index.bbs, ABSENT, np.int64)
            ids[:size] = faiss.rev_swig_ptr(packed.get_ids(number), size)
            plain.add_entries(number, len(ids), swig_ptr(ids), packed.get_codes(number))
    return _serialized(faiss.write_InvertedLists, plain)


def _serialized(write: Callable[[Any, Any], None], value: Any) -> memoryview:
    """Write to memory: if FAISS wrote the file itself, a full disk would not be an OSError."""
    buffer = io.BytesIO()
    write(value, faiss.PyCallbackIOWriter(buffer.write))
    return buffer.getbuffer()


def write_index(index: Any, path: Path) -> None:
    """Store an index so that processes can share it.

    FAISS copies fast-scan lists when it reads them, but maps plain ones. So a large index is stored
    without its lists, followed by the same packed codes as plain lists, and then by their offset.
    That takes the lists out of `index`, so search what `read_index` returns instead.
    """
    if not has_lists(index) or index.ntotal * (index.code_size + 8) <= _MOST_COPIED_BYTES:
        path.write_bytes(_serialized(faiss.write_index, index))
        return
    lists = _serialized_lists(index)
    index.reset()
    with path.open("wb") as file:
        file.write(_serialized(faiss.write_index, index))
        # Codes must be aligned. The lists are whole blocks, so it is enough that their end is.
        file.write(bytes(-(file.tell() + len(lists)) % CACHE_LINE))
        file.writelines([lists, file.tell().to_bytes(_OFFSET_BYTES, "little")])


def read_index(mapped: Mapped) -> Any:
    """Open a stored index, which points into `mapped` wherever FAISS can do without a copy.

    FAISS trusts its input, so check the file first: damage could crash the process.
    """
    stored = np.frombuffer(mapped, np.uint8)
    index = faiss.read_index(faiss.ZeroCopyIOReader(swig_ptr(stored), len(stored)))
    index.referenced_objects = [stored]
    if has_lists(index):
        index.implem = _RESERVOIR_SCAN
        if index.ntotal == 0:
            rest = stored[int.from_bytes(mapped[-_OFFSET_BYTES:], "little") :]
            lists = faiss.read_InvertedLists(faiss.ZeroCopyIOReader(swig_ptr(rest), len(rest)))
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
