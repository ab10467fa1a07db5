"""Choosing and building the FAISS index of a table of vectors."""

import math
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from gramvec._ann.faiss_internals import has_lists, read_index, write_index
from gramvec._ann.index_info import IndexInfo
from gramvec._ann.ranking import VectorTable
from gramvec._ann.searcher import faiss_threads, pad
from gramvec._ann.trial_queries import OutsideQueries
from gramvec._ann.tuning import tune
from gramvec._base.arrays import unit
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._store.arrays import map_file
from gramvec._tables.rows import blocks, take

_FLAT = "Flat"
# These are round figures that set speed and size only, since `tune` then measures the recall.
# A table under either of these sizes is scanned quickly, and has few rows to learn codes from.
_FEWEST_LISTED_ROWS, _MOST_FLAT_VALUES = 2000, 500_000
# There are √rows lists, as is usual, or more if they would be longer than this.
_LONGEST_LIST, _MOST_LISTS = 500, 4096
# FAISS asks for 39 to 256 samples a centroid, and makes 10 passes for lists and 25 for codes.
_SAMPLES_PER_LIST, _SAMPLES_PER_CODE, _CLUSTERING_PASSES = 48, 128, 6
# Below this dimension a code for each pair of values is too coarse, so each value gets its own.
_FEWEST_PAIRED_VALUES = 32
# Past this size the scan of the codes outweighs the extra candidates that shorter codes need.
_MOST_PAIRED_VALUES = 200_000_000
_FEWEST_WIDE_PARTS = 32


def build_index(
    table: VectorTable,
    path: Path,
    threads: int,
    progress: Progress,
    *,
    compact: bool = False,
    outside_queries: OutsideQueries | None = None,
) -> IndexInfo:
    """Write a tuned index to `path`. A `compact` one is as small as it can be, but slower."""
    rows = int(np.count_nonzero(table.norms))
    with faiss_threads(threads):
        for index_type in choose_types(rows, table.vectors.dim, compact):
            write_index(_fill(index_type, table, progress), path)
            progress(ProgressEvent("tuning the index"))
            if info := tune(read_index(map_file(path)), index_type, table, outside_queries):
                return info
    raise AssertionError("a flat index needs no tuning")


def choose_types(rows: int, dim: int, compact: bool) -> list[str]:
    """FAISS factory strings, fastest first. The later ones are for vectors hard to tell apart."""
    if rows < _FEWEST_LISTED_ROWS or (rows * dim <= _MOST_FLAT_VALUES and not compact):
        return [_FLAT]
    lists = min(max(math.isqrt(rows), rows // _LONGEST_LIST), _MOST_LISTS) // (1 + compact)
    padded = dim + dim % 2
    widths = [2 if dim >= _FEWEST_PAIRED_VALUES else 1]
    if rows * dim > _MOST_PAIRED_VALUES:
        wide = [width for width in (4, 3) if padded % width == 0]
        widths = [width for width in wide if padded // width >= _FEWEST_WIDE_PARTS][:1] + widths
    return [*(f"IVF{lists},PQ{padded // width}x4fs" for width in widths), _FLAT]


def _fill(index_type: str, table: VectorTable, progress: Progress) -> Any:
    rows, dim = len(table.norms), table.vectors.dim
    progress(ProgressEvent("indexing", 0, rows, "rows"))
    # On unit vectors L2 ranks as the cosine does, and its quantisation error is smaller.
    metric = faiss.METRIC_INNER_PRODUCT if index_type == _FLAT else faiss.METRIC_L2
    index = faiss.index_factory(dim + dim % 2, index_type, metric)
    if has_lists(index):
        _train(index, table)
    for start, block in blocks(table.vectors):
        if has_lists(index):
            # By L2 a zero vector would pass for one with a cosine of 0.5.
            kept = np.flatnonzero(table.norms[start : start + len(block)])
            index.add_with_ids(pad(unit(block[kept])), start + kept)
        else:
            index.add(pad(unit(block)))
        progress(ProgressEvent("indexing", start + len(block), rows, "rows"))
    return index


def _train(index: Any, table: VectorTable) -> None:
    index.cp.niter, index.cp.min_points_per_centroid = _CLUSTERING_PASSES, 1
    index.pq.cp.niter = 2 * _CLUSTERING_PASSES
    index.pq.cp.max_points_per_centroid = _SAMPLES_PER_CODE
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(table.norms))
    sample = np.sort(shuffled[: _SAMPLES_PER_LIST * index.nlist])
    index.train(pad(unit(take(table.vectors, sample))))
