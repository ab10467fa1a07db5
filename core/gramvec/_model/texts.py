"""Answering a query of several tokens, such as `New York`, as a text."""

from collections.abc import Callable
from dataclasses import replace

from gramvec._base.arrays import ABSENT, Floats
from gramvec._base.results import Lookup
from gramvec._model.bound_kernels import EQUAL_WEIGHTS, BoundKernels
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
        self._kernels.pool_texts(pack([key]), EQUAL_WEIGHTS, self._keep_lengths, vector[None])
        return sum(map(coverages.__getitem__, tokens)) / len(tokens)

    def _coverage(self, token: bytes, scratch: Floats) -> float:
        is_known = self._kernels.copy_known(token, scratch) != ABSENT
        return 1.0 if is_known else self._kernels.compose(token, scratch)


def repair_text(
    text: Lookup, respell: Callable[[list[str]], list[str]], look_up: Callable[[str], Lookup]
) -> Lookup:
    """Answer for a text with the spellings in place of its misspelt tokens."""
    if text.tokens is None or len(text.tokens) > _MOST_REPAIRED_TOKENS:
        return text
    if (spelling := " ".join(respell(text.tokens))) == text.key:
        return text
    return replace(text, status="repaired", vector=look_up(spelling).vector, spelling=spelling)


def tokens_meant(lookup: Lookup) -> list[str]:
    """A text's tokens after any repair, and none for a word."""
    return (lookup.spelling or lookup.key).split(" ") if lookup.tokens else []
