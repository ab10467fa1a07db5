"""Choosing, building and tuning the FAISS index that goes with a model."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np

from gramvec._arrays import Floats, Longs, unit
from gramvec._composing import Tables, look_up_keys
from gramvec._manifest import IndexInfo, Recall
from gramvec._progress import Progress, ProgressEvent
from gramvec._rows import blocks, take
from gramvec._search import TUNED_K, faiss_threads, pad, rank_candidates
from gramvec._vocabulary import ABSENT, Vocabulary, pack

# Above the promised 0.97, because the settings are chosen on a sample.
_TUNING_RECALL = 0.98
_QUERIES = 600

_MOST_FLAT_VALUES = 1_000_000
# FAISS cannot map fast-scan codes, so each server worker holds a copy of them.
_MOST_COPIED_BYTES = 24 << 20
_POINTS_PER_LIST = 40
_SCORE_TIE = 1e-6


class _Queries(NamedTuple):
    vectors: Floats
    own_ids: Longs  # a known word is not its own neighbour
    thresholds: Floats  # the score of the tenth true neighbour

    def half(self, which: int) -> "_Queries":
        return _Queries(*(np.ascontiguousarray(part[which::2]) for part in self))


def build_index(
    vocabulary: Vocabulary,
    tables: Tables,
    path: Path,
    threads: int,
    progress: Progress,
    compact: bool,
) -> IndexInfo:
    """Write an index to `path`. A `compact` one is as small as it can be, at a cost in speed."""
    index_type = _choose_type(len(vocabulary), tables.vectors.dim, compact)
    with faiss_threads(threads):
        index = _fill(index_type, tables, progress)
        progress(ProgressEvent("tuning the index"))
        kinds = [_known_queries(tables), _unknown_queries(vocabulary, tables)]
        kinds = [queries for queries in kinds if len(queries.vectors) > 1]
        nprobe, candidates = _tune(index, tables, [queries.half(0) for queries in kinds])
        recalls = [_recall(index, tables, queries.half(1), nprobe, candidates) for queries in kinds]
    with path.open("wb") as file:
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))
    recall = Recall(
        known=round(recalls[0], 4) if recalls else 1.0,
        unknown=round(recalls[1], 4) if len(recalls) > 1 else None,
        queries=sum(len(queries.vectors) // 2 for queries in kinds),
    )
    return IndexInfo(type=index_type, nprobe=nprobe, candidates=candidates, recall=recall)


def _choose_type(words: int, dim: int, compact: bool) -> str:
    if words * dim <= _MOST_FLAT_VALUES and (not compact or words < 2000):
        return "Flat"
    lists = max(1, min(round(2 * math.sqrt(words)), words // _POINTS_PER_LIST))
    parts = math.ceil(dim / 2)
    if words * (parts / 2 + 8) <= _MOST_COPIED_BYTES:
        return f"IVF{lists},PQ{parts}x4fs"
    return f"IVF{lists},SQ4" if compact else f"IVF{lists},SQ8"


def _fill(index_type: str, tables: Tables, progress: Progress) -> Any:
    words, dim = len(tables.norms), tables.vectors.dim
    progress(ProgressEvent("indexing", 0, words))
    # On unit vectors L2 ranks as the cosine does, and its quantisation error is smaller.
    index = faiss.index_factory(dim + dim % 2, index_type, faiss.METRIC_L2)
    if not index.is_trained:
        index.cp.niter, index.cp.min_points_per_centroid = 8, 1
        size = min(words, _POINTS_PER_LIST * index.nlist)
        sample = np.sort(np.random.default_rng(0).choice(words, size, replace=False))
        index.train(pad(unit(take(tables.vectors, sample))))
    for start, block in blocks(tables.vectors):
        index.add(pad(unit(block)))
        progress(ProgressEvent("indexing", start + len(block), words))
    return index


def _known_queries(tables: Tables) -> _Queries:
    ids = np.random.default_rng(1).permutation(np.flatnonzero(tables.norms))[: 2 * _QUERIES]
    return _with_truth(tables, unit(take(tables.vectors, ids)), ids)


def _unknown_queries(vocabulary: Vocabulary, tables: Tables) -> _Queries:
    keys = pack([word.encode() for word in invented_words(vocabulary)])
    ids = vocabulary.find(keys)
    vectors = np.zeros((len(ids), tables.vectors.dim), np.float32)
    look_up_keys(tables, keys, ids, vectors, np.empty(len(ids)))
    vectors = unit(vectors[(ids == ABSENT) & vectors.any(axis=1)][: 2 * _QUERIES])
    return _with_truth(tables, vectors, np.full(len(vectors), ABSENT))


def invented_words(vocabulary: Vocabulary) -> Iterator[str]:
    """Typos and compounds of the model's own words, so that they suit any script."""
    chance = random.Random(2)
    for _ in range(3 * _QUERIES):
        word, other = (chance.choice(vocabulary) or "?" for _ in range(2))
        cut = chance.randrange(len(word))
        head, tail, letter = word[:cut], word[cut:], chance.choice(other)
        yield chance.choice(
            [
                head + tail[1:],
                head + letter + tail,
                head + letter + tail[1:],
                head + tail[:2][::-1] + tail[2:],
                word + other,
            ]
        )


def _with_truth(tables: Tables, vectors: Floats, own_ids: Longs) -> _Queries:
    if not len(vectors):
        return _Queries(vectors, own_ids, np.empty(0, np.float32))
    kept = min(TUNED_K + 1, len(tables.norms))
    best = faiss.ResultHeap(len(vectors), kept, keep_max=True)
    for start, block in blocks(tables.vectors):
        scores, ids = faiss.knn(vectors, unit(block), kept, faiss.METRIC_INNER_PRODUCT)
        best.add_result(scores, ids + start)
    best.finalize()
    last = np.where(own_ids == ABSENT, min(TUNED_K, kept), kept) - 1
    return _Queries(vectors, own_ids, best.D[np.arange(len(vectors)), last])


def _recall(index: Any, tables: Tables, queries: _Queries, nprobe: int, candidates: int) -> float:
    """A result as close as the tenth true neighbour is a hit, so that ties count."""
    if nprobe:
        index.nprobe = nprobe
    _, found = index.search(pad(queries.vectors), candidates)
    hits = wanted = 0
    for vector, own_id, threshold, ids in zip(*queries, found, strict=True):
        ids[ids == own_id] = ABSENT
        _, scores = rank_candidates(tables.vectors, tables.norms, vector, ids, TUNED_K)
        hits += int((scores >= threshold - _SCORE_TIE).sum())
        wanted += min(TUNED_K, len(tables.norms) - int(own_id != ABSENT))
    return hits / wanted if wanted else 1.0


def _tune(index: Any, tables: Tables, kinds: list[_Queries]) -> tuple[int, int]:
    """Return (nprobe, candidates), raising at each step the one that gains more recall."""
    if not hasattr(index, "nprobe"):
        return 0, TUNED_K + 2

    def worst_recall(nprobe: int, candidates: int) -> float:
        recalls = (_recall(index, tables, queries, nprobe, candidates) for queries in kinds)
        return min(recalls, default=1.0)

    nprobe, candidates = max(1, min(32, index.nlist // 16)), 2 * TUNED_K
    recall = worst_recall(nprobe, candidates)
    while recall < _TUNING_RECALL:
        steps = {
            (min(math.ceil(nprobe * 1.3), index.nlist), candidates),
            (nprobe, min(math.ceil(candidates * 1.5), index.ntotal)),
        } - {(nprobe, candidates)}
        if not steps:
            break
        recall, (nprobe, candidates) = max((worst_recall(*step), step) for step in steps)
    return nprobe, candidates
