"""Pooling texts: how each kind of pooling weighs words, and running the kernel on many texts."""

from collections.abc import Callable

import numpy as np

from gramvec._base.arrays import Floats, frozen, spans
from gramvec._base.results import Embeddings, Pooling
from gramvec._base.threads import map_on_threads
from gramvec._model.folder import ModelFolder
from gramvec._native.jit import bind
from gramvec._tables.composing import Tables
from gramvec._tables.pooling import Weighting, pool_texts
from gramvec._text.splitting import END_OF_TEXT

# The `a` of smooth inverse frequency (Arora, Liang and Ma, 2017).
SIF_SMOOTHING = 1e-3
# A part takes several times as long as it does to wake a thread.
_TEXTS_IN_A_PART = 500

SegmentAll = Callable[[list[str]], list[bytes]]


def weighting_of(folder: ModelFolder, pooling: Pooling) -> Weighting:
    if pooling == "sif":
        smoothing = np.float32(SIF_SMOOTHING)
        return Weighting(frozen(smoothing / (smoothing + folder.vocabulary.frequencies)))
    return Weighting(keep_lengths=pooling == "weighted")


class Pooler:
    """Pools texts with one weighting of a model's words."""

    def __init__(self, tables: Tables, weighting: Weighting) -> None:
        self._dim = tables.vectors.dim
        example = (b"", np.empty(0, np.float32), np.empty((0, 0), np.float32))
        self._pool = bind(pool_texts, tables, weighting, example=example)

    def embed(self, texts: list[str], segment_all: SegmentAll) -> Embeddings:
        """Segment and pool texts, on all CPUs if they are many."""
        vectors = np.empty((len(texts), self._dim), np.float32)
        if len(vectors) <= _TEXTS_IN_A_PART:
            return Embeddings(vectors, self.pool(segment_all(texts), vectors)[0])

        def pool_part(span: tuple[int, int]) -> int:
            part = slice(*span)
            return self.pool(segment_all(texts[part]), vectors[part])[0]

        tokens = map_on_threads(pool_part, spans(len(vectors), _TEXTS_IN_A_PART))
        return Embeddings(vectors, sum(tokens))

    def pool(self, segmented: list[bytes], vectors: Floats) -> tuple[int, float]:
        """Fill `vectors`, and return the number of tokens and the sum of their coverages."""
        # The kernel reads a text for each row, and another thread could shorten the caller's list.
        joined = END_OF_TEXT.join([*segmented, END_OF_TEXT * (len(vectors) - len(segmented))])
        totals: tuple[int, float] = self._pool(joined, np.empty(self._dim, np.float32), vectors)
        return totals
