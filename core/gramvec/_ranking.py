"""Kernels that rank the candidates of a neighbour query by their exact cosines."""

import numpy as np

from gramvec._arrays import Floats, Longs
from gramvec._jit import brief_kernel, inline, tiny_kernel
from gramvec._machine import prefetch_item
from gramvec._rows import Rows, copy_row, dot, prefetch_row
from gramvec._vocabulary import ABSENT, WordTable

_ROWS_AHEAD = 8

Found = tuple[Longs, Floats]


@tiny_kernel
def scale_to_unit(vector: Floats) -> bool:
    """Return False, and change nothing, if the vector has no direction."""
    squares = 0.0
    for column in range(len(vector)):
        squares += np.float64(vector[column]) * np.float64(vector[column])
    if not 0 < squares < np.inf:
        return False
    scale = 1 / np.sqrt(squares)
    for column in range(len(vector)):
        vector[column] *= scale
    return True


@inline
def _cosine(vectors: Rows, norms: Floats, word: int, query: Floats, decoded: Floats) -> np.float32:
    if len(vectors.floats):
        product = dot(vectors.floats[word], query)
    else:
        copy_row(vectors, word, decoded)
        product = dot(decoded, query)
    cosine = product / norms[word]
    # Zero vectors and damaged rows give NaN.
    return min(max(cosine, np.float32(-1)), np.float32(1)) if np.isfinite(cosine) else np.float32(0)


@inline
def _prefetch_spellings(words: WordTable, ids: Longs) -> None:
    """Python reads them next, and would wait for each in turn."""
    for word in ids:
        prefetch_item(words.text, words.offsets[word])


@brief_kernel
def rank_candidates(
    words: WordTable, vectors: Rows, norms: Floats, query: Floats, ids: Longs, k: int, own_id: int
) -> Found:
    """The `k` candidates nearest to a unit query, best first, without `own_id` and `ABSENT`."""
    best, scores = np.empty(k + 1, np.int64), np.empty(k + 1, np.float32)
    decoded = np.empty(len(query), np.float32)
    count = 0
    for position in range(-_ROWS_AHEAD, len(ids)):
        if position + _ROWS_AHEAD < len(ids):
            prefetch_row(vectors, ids[position + _ROWS_AHEAD])
            prefetch_item(norms, ids[position + _ROWS_AHEAD])
        word = ids[position] if position >= 0 else ABSENT
        if word == own_id or not 0 <= word < len(norms):
            continue
        score = _cosine(vectors, norms, word, query, decoded)
        place = count
        # Of equal scores the more frequent word comes first.
        while place > 0 and (score, -word) > (scores[place - 1], -best[place - 1]):
            best[place], scores[place] = best[place - 1], scores[place - 1]
            place -= 1
        best[place], scores[place] = word, score
        count = min(count + 1, k)
    _prefetch_spellings(words, best[:count])
    return best[:count], scores[:count]
