"""Pooling texts: how each kind of pooling weighs words, and running the kernel on many texts."""

import functools
import math
from collections.abc import Callable

import numpy as np

from gramvec._base.arrays import Floats, frozen, spans, unit
from gramvec._base.results import Embeddings, Pooling
from gramvec._base.threads import map_on_threads
from gramvec._model.folder import ModelFolder
from gramvec._native.jit import bind
from gramvec._native.wide_reads import WINDOW
from gramvec._tables.composing import Tables
from gramvec._tables.pooling import Weighting, pool_texts
from gramvec._tables.rows import Rows, blocks
from gramvec._tables.tokens import build_shortlist
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.splitting import END_OF_TEXT

# The `a` of smooth inverse frequency (Arora, Liang and Ma, 2017).
SIF_SMOOTHING = 1e-3
# Chosen from 1, 3, 10 and 30 × 1e-4 on STS-B dev, and better than 1e-3 on JSTS too.
_CENTERED_SMOOTHING = 3e-4
# Enough for a language's ordinary words. The rest of a large vocabulary is mostly names and noise.
_WORDS_IN_CENTRE = 50_000
# Measured: with fewer, threads wait for the GIL, and with over 750 they finish far apart.
_TEXTS_IN_A_PART = 250

_FLOAT32 = np.dtype(np.float32)

# Segments texts. In the result, several may be joined by `END_OF_TEXT` already.
SegmentAll = Callable[[list[str]], list[bytes]]


def weighting_of(folder: ModelFolder, pooling: Pooling) -> Weighting:
    """How a kind of pooling weighs a model's words. docs/models.md has the formulas."""
    vocabulary, arrays = folder.vocabulary, folder.arrays
    if pooling == "sif":
        return Weighting(_sif_weights(vocabulary, SIF_SMOOTHING))
    if pooling != "centered":
        return Weighting(keep_lengths=pooling == "weighted")
    if "centre" in arrays:
        centre = arrays.get("centre", np.float32, folder.tables.vectors.dim)
    else:
        centre = frozen(word_centre(vocabulary, folder.tables.vectors))
    return Weighting(_centered_weights(vocabulary), centre=centre)


def word_centre(vocabulary: Vocabulary, vectors: Rows) -> Floats:
    """Find what words have in common: a mean of the frequent ones' unit vectors.

    It lies halfway between their plain mean, which ranks pairs of texts better, and their mean as
    weighed in an average text, which brings unrelated texts nearer to 0.
    """
    in_texts = (vocabulary.frequencies * _centered_weights(vocabulary))[:_WORDS_IN_CENTRE]
    shares = (1 + in_texts / in_texts.mean()) / 2
    # As if there were one more word, at zero. Otherwise a lone word would be its own centre.
    total, count = np.zeros(vectors.dim), 1.0
    for start, block in blocks(vectors, len(shares)):
        own_shares = shares[start : start + len(block)] * block.any(axis=1)
        total += np.einsum("i,ij->j", own_shares, unit(block))
        count += own_shares.sum()
    return (total / count).astype(np.float32)


def _centered_weights(vocabulary: Vocabulary) -> Floats:
    # In a small vocabulary every word is frequent, so a word of mean frequency keeps 3/4.
    return _sif_weights(vocabulary, max(_CENTERED_SMOOTHING, 3 / len(vocabulary)))


def _sif_weights(vocabulary: Vocabulary, smoothing: float) -> Floats:
    return frozen(np.float32(smoothing) / (np.float32(smoothing) + vocabulary.frequencies))


class Pooler:
    """Pools texts with one weighting of a model's words."""

    def __init__(self, tables: Tables, weighting: Weighting) -> None:
        self._dim = tables.vectors.dim
        example = (b"", False, np.empty(0, np.float32), np.empty((0, 0), np.float32))
        self._pool = bind(
            pool_texts, tables, build_shortlist(tables.words), weighting, example=example
        )

    def embed(self, texts: list[str], segment_all: SegmentAll) -> Embeddings:
        """Segment and pool texts, on all CPUs if they are many."""
        vectors = np.empty((len(texts), self._dim), _FLOAT32)
        if (parts := len(vectors) // _TEXTS_IN_A_PART) < 2:
            return Embeddings(vectors, self.pool(segment_all(texts), vectors)[0])
        pool_part = functools.partial(self._pool_part, texts, segment_all, vectors)
        tokens = map_on_threads(pool_part, spans(len(vectors), math.ceil(len(vectors) / parts)))
        return Embeddings(vectors, sum(tokens))

    def _pool_part(
        self, texts: list[str], segment_all: SegmentAll, vectors: Floats, span: tuple[int, int]
    ) -> int:
        return self.pool(segment_all(texts[slice(*span)]), vectors[slice(*span)])[0]

    def pool(
        self, segmented: list[bytes], vectors: Floats, measure: bool = False
    ) -> tuple[int, float]:
        """Fill `vectors`. Return the token count and, with `measure`, their summed coverage."""
        # The kernel reads past the last text, and for each row even if the caller's list shrinks.
        joined = END_OF_TEXT.join([*segmented, END_OF_TEXT * (len(vectors) + WINDOW)])
        totals: tuple[int, float] = self._pool(
            joined, measure, np.empty(self._dim, _FLOAT32), vectors
        )
        return totals
