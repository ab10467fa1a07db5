"""The kernel that pools the words of tokenised texts into one vector for each text."""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats
from gramvec._native.intrinsics import as_array, prefetch_item, stack_array
from gramvec._native.jit import inline, kernel, pasted
from gramvec._tables.composing import Tables, compose
from gramvec._tables.rows import NO_VALUES, add_rows, clear, dot, prefetch_row
from gramvec._tables.tokens import MOST_TOKENS, Shortlist, find_bounds, find_ids
from gramvec._text.splitting import END_OF_TEXT

_END = END_OF_TEXT[0]
_BOUNDS = 2 * MOST_TOKENS


class Weighting(NamedTuple):
    """How words are pooled: a text's vector is the mean of weight × (word vector − centre).

    Words with a zero vector are left out. The arrays are `frozen`, and empty if unused.
    """

    weights: Floats = NO_VALUES  # for each word of the vocabulary
    unknown_weight: float = 1.0
    keep_lengths: bool = False  # Otherwise each word's vector is scaled to length 1.
    least_coverage: float = 0.0  # Unknown words with less are left out.
    centre: Floats = NO_VALUES
    averages: bool = True  # Otherwise the text's vector is the sum.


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


@pasted
def _pool_text(
    tables: Tables,
    shortlist: Shortlist,
    weighting: Weighting,
    text: Bytes,
    measure: bool,
    composed: Floats,
    total: Floats,
) -> tuple[int, int, float]:
    """Pool the first text. Return its size in bytes, its tokens and their summed coverage."""
    ids, scales = stack_array(np.int32, MOST_TOKENS), stack_array(np.float32, MOST_TOKENS)
    bounds = stack_array(np.int64, _BOUNDS)
    position = tokens = pooled = 0
    total_weight = missing_coverage = 0.0
    clear(total)
    while text[position] != _END:
        count, position = find_bounds(text, position, bounds)
        find_ids(tables.words, shortlist, text, bounds, ids[:count])
        for word in ids[:count]:
            prefetch_row(tables.vectors, word)
            prefetch_item(tables.norms, word)
            prefetch_item(weighting.weights, word)
        # Known words move to the front of `ids`, and are added together.
        waiting = 0
        for token in range(count):
            word = ids[token]
            if word == ABSENT:
                spelling = text[bounds[2 * token] : bounds[2 * token + 1]]
                coverage = compose(tables, spelling, measure, composed)
                missing_coverage += 1 - coverage
                if coverage >= weighting.least_coverage and _add_unknown(
                    weighting, composed, total
                ):
                    pooled, total_weight = pooled + 1, total_weight + weighting.unknown_weight
            elif tables.norms[word] > 0:
                weight = weighting.weights[word] if len(weighting.weights) else np.float32(1)
                ids[waiting] = word
                scales[waiting] = weight if weighting.keep_lengths else weight / tables.norms[word]
                waiting, total_weight = waiting + 1, total_weight + float(weight)
        add_rows(tables.vectors, ids[:waiting], scales, total)
        tokens, pooled = tokens + count, pooled + waiting
    for column in range(len(weighting.centre)):
        total[column] -= np.float32(total_weight) * weighting.centre[column]
    share = np.float32(1 / max(pooled, 1) if weighting.averages else 1)
    for column in range(len(total)):
        total[column] *= share
    return position, tokens, tokens - missing_coverage


@kernel
def pool_texts(
    tables: Tables,
    shortlist: Shortlist,
    weighting: Weighting,
    texts: bytes,
    measure: bool,
    composed: Floats,
    vectors: Floats,
) -> tuple[int, float]:
    """Fill a row of `vectors` for each text, and return the tokens and their summed coverage.

    `texts` are segmented, and each is followed by `END_OF_TEXT`, and the last by `WINDOW` of them.
    `composed` is room for a vector. The coverage is right only with `measure`.
    """
    start, tokens, coverage = 0, 0, 0.0
    measure |= weighting.least_coverage > 0
    for index in range(len(vectors)):
        found = _pool_text(
            tables, shortlist, weighting, as_array(texts)[start:], measure, composed, vectors[index]
        )
        start, tokens, coverage = start + found[0] + 1, tokens + found[1], coverage + found[2]
    return tokens, coverage
