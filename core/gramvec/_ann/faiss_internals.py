"""Every use of FAISS below its Python interface. Check each when its version's cap is raised."""

import ctypes
import io
import os
from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
from faiss import swig_ptr

from gramvec._base.arrays import ABSENT, Bytes, Floats, Longs

# Fast-scan that gathers results in a reservoir: the quickest for one query and many candidates.
_RESERVOIR_SCAN = 11
_OMP_PAUSE_SOFT = 1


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


def prefer_single_queries(index: Any) -> None:
    """Choose the way of scanning that suits one query at a time."""
    index.implem = _RESERVOIR_SCAN


def read_in_place(stored: Bytes) -> Any:
    """Open an index that points into `stored` wherever FAISS can do without a copy."""
    index = faiss.read_index(faiss.ZeroCopyIOReader(swig_ptr(stored), len(stored)))
    index.referenced_objects = [stored]
    return index


def attach_lists(index: Any, stored: Bytes) -> None:
    """Give an emptied index the lists that `serialize_lists` wrote, without copying them."""
    lists = faiss.read_InvertedLists(faiss.ZeroCopyIOReader(swig_ptr(stored), len(stored)))
    lists.this.disown()
    index.replace_invlists(lists, True)
    index.ntotal = lists.compute_ntotal()


def serialize_index(index: Any) -> memoryview:
    return _serialized(faiss.write_index, index)


def serialize_lists(index: Any) -> memoryview:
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
