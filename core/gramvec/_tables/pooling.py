"""The kernel that pools the words of tokenised texts into one vector for each text."""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats
from gramvec._native.intrinsics import as_array, stack_array
from gramvec._native.jit import inline, kernel
from gramvec._tables.composing import Tables, compose
from gramvec._tables.rows import NO_VALUES, ROWS_AT_ONCE, add_rows, clear, dot, prefetch_row
from gramvec._tables.vocabulary import HASH_START, extend_hash, find_hashed, mix
from gramvec._text.splitting import END_OF_TEXT, is_separator

_END = END_OF_TEXT[0]


class Weighting(NamedTuple):
    """How words are pooled: a text's vector is the mean of weight × (word vector − centre).

    Words with a zero vector are left out. The arrays are `frozen`, and empty if unused.
    """

    weights: Floats = NO_VALUES  # for each word of the vocabulary
    unknown_weight: float = 1.0
    keep_lengths: bool = False  # Otherwise each word's vector is scaled to length 1.
    least_coverage: float = 0.0  # Unknown words with less are left out.
    centre: Floats = NO_VALUES


@inline
def _scan_token(text: Bytes, start: int) -> tuple[int, np.uint64]:
    """Find where a token ends, and hash it on the way as `hash_word` does."""
    end, state = start, HASH_START
    while text[np.uint64(end)] != _END and not is_separator(text[np.uint64(end)]):
        end, state = end + 1, extend_hash(state, text[np.uint64(end)])
    return end, mix(state)


@inline
def _add_unknown(weighting: Weighting, composed: Floats, total: Floats) -> bool:
    """Add a composed vector to `total`, unless it is zero."""
    length = np.sqrt(dot(composed, composed))
    if not length > 0:
        return False
    scale = np.float32(weighting.unknown_weight / (1 if weighting.keep_lengths else length))
    for column in range(len(total)):
        total[column] += scale * composed[column]
    return True


@inline
def _pool_text(
    tables: Tables, weighting: Weighting, text: Bytes, composed: Floats, total: Floats
) -> tuple[int, int, float]:
    """Pool the first text. Return its size in bytes, its tokens and their summed coverage."""
    # Known words wait here while their rows arrive from memory, and are then added together.
    ids, scales = stack_array(np.int32, ROWS_AT_ONCE), stack_array(np.float32, ROWS_AT_ONCE)
    start = tokens = pooled = waiting = 0
    total_weight = total_coverage = 0.0
    clear(total)
    while text[start] != _END:
        end, hashed = _scan_token(text, start)
        if end == start:
            start += 1
            continue
        word, coverage = find_hashed(tables.words, text, start, end, hashed), 1.0
        if word == ABSENT:
            coverage = compose(tables, text[start:end], composed)
            if coverage >= weighting.least_coverage and _add_unknown(weighting, composed, total):
                pooled, total_weight = pooled + 1, total_weight + weighting.unknown_weight
        elif tables.norms[word] > 0:
            prefetch_row(tables.vectors, word)
            weight = weighting.weights[word] if len(weighting.weights) else np.float32(1)
            ids[waiting] = word
            scales[waiting] = weight if weighting.keep_lengths else weight / tables.norms[word]
            waiting, pooled, total_weight = waiting + 1, pooled + 1, total_weight + weight
        if waiting == ROWS_AT_ONCE:
            add_rows(tables.vectors, ids, scales, total)
            waiting = 0
        tokens, total_coverage = tokens + 1, total_coverage + coverage
        start = end + (text[end] != _END)
    add_rows(tables.vectors, ids[:waiting], scales, total)
    for column in range(len(weighting.centre)):
        total[column] -= np.float32(total_weight) * weighting.centre[column]
    share = np.float32(1 / max(pooled, 1))
    for column in range(len(total)):
        total[column] *= share
    return start, tokens, total_coverage


@kernel
def pool_texts(
    tables: Tables, weighting: Weighting, texts: bytes, composed: Floats, vectors: Floats
) -> tuple[int, float]:
    """Fill a row of `vectors` for each text, and return the tokens and their summed coverage.

    `texts` are segmented, and each is followed by `END_OF_TEXT`. `composed` is room for a vector.
    """
    start, tokens, coverage = 0, 0, 0.0
    for index in range(len(vectors)):
        found = _pool_text(tables, weighting, as_array(texts)[start:], composed, vectors[index])
        start, tokens, coverage = start + found[0] + 1, tokens + found[1], coverage + found[2]
    return tokens, coverage
