"""Answering a query of several tokens, such as `New York`, as a text."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, unit
from gramvec._query.bound_kernels import EQUAL_WEIGHTS, BoundKernels
from gramvec._results import Lookup
from gramvec._tables.strings import pack

_SPACE = ord(" ")
# Repair takes its time for each token, and a query may be as long as a book.
_MOST_REPAIRED_TOKENS = 32


class TextPooler:
    """Gives a text the vector that `embed` does. Its key is its tokens, with spaces between."""

    def __init__(self, kernels: BoundKernels, keep_lengths: bool) -> None:
        self._kernels, self._keep_lengths = kernels, keep_lengths

    def compose(self, key: bytes, vector: Floats) -> float:
        """Fill `vector` for an unknown key, whether a word's or a text's; return its coverage."""
        if _SPACE not in key:
            return self._kernels.compose(key, vector)
        tokens = key.split(b" ")
        coverages = {token: self._coverage(token, vector) for token in set(tokens)}
        vector[:] = 0
        self._kernels.pool_texts(pack([key]), EQUAL_WEIGHTS, self._keep_lengths, vector[None])
        return sum(map(coverages.__getitem__, tokens)) / len(tokens)

    def _coverage(self, token: bytes, scratch: Floats) -> float:
        is_known = self._kernels.copy_known(token, scratch) != ABSENT
        return 1.0 if is_known else self._kernels.compose(token, scratch)


def repair_text(text: Lookup, repaired: Callable[[str], Lookup], keep_lengths: bool) -> Lookup:
    """Repair each token of a text, and pool them again."""
    if text.tokens is None or len(text.tokens) > _MOST_REPAIRED_TOKENS:
        return text
    tokens = list(map(repaired, text.tokens))
    if not any(token.spelling for token in tokens):
        return text
    rows = np.array([token.vector for token in tokens if token.vector.any()])
    vector = (rows if keep_lengths else unit(rows)).mean(axis=0)
    spelling = " ".join(token.spelling or token.key for token in tokens)
    return replace(text, status="repaired", vector=vector, spelling=spelling)


def tokens_meant(lookup: Lookup) -> list[str]:
    """A text's tokens after any repair, and none for a word."""
    return (lookup.spelling or lookup.key).split(" ") if lookup.tokens else []
