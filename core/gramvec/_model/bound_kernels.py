"""The kernels that look words up, each bound to a model's tables on first use."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Floats, Ids, frozen, spans
from gramvec._base.threads import sum_on_all_cpus
from gramvec._native.jit import bind
from gramvec._tables.composing import (
    STRETCH_BYTES,
    Tables,
    compose_short_key,
    compose_unknown_keys,
    copy_known,
    copy_known_keys,
    pool_texts,
)
from gramvec._tables.strings import Strings, pack
from gramvec._tables.subwords import Hashes

EQUAL_WEIGHTS = frozen(np.empty(0, np.float32))
# Fewer take little longer than it does to wake the threads.
_FEWEST_TEXTS_FOR_THREADS = 2500
_TEXTS_IN_A_PART = 250


class BoundKernels:
    """Copies the vectors of known keys, composes those of unknown ones, and pools texts.

    Closures hold this and not the resolver, where a cycle would keep the files mapped.
    """

    def __init__(self, tables: Tables, dim: int) -> None:
        self._tables = tables
        lengths = min(tables.subwords.maxn, STRETCH_BYTES + 2) + 1
        self._hashes_shape = (STRETCH_BYTES * lengths, 2)
        self._never_read = np.empty(dim, np.float32)

    @cached_property
    def copy_known(self) -> Callable[[bytes, Floats], int]:
        example = (b"", np.empty(0, np.float32))
        return bind(copy_known, self._tables.words, self._tables.vectors, example=example)

    @cached_property
    def copy_known_keys(self) -> Callable[[Strings, Ids, Floats], int]:
        example = (pack([]), np.empty(0, np.int32), np.empty((0, 0), np.float32))
        return bind(copy_known_keys, self._tables.words, self._tables.vectors, example=example)

    @cached_property
    def compose_unknown_keys(self) -> Callable[[Strings, Ids, Floats, NDArray[np.float64]], None]:
        example = (pack([]), np.empty(0, np.int32), np.empty((0, 0), np.float32), np.empty(0))
        return bind(compose_unknown_keys, self._tables, example=example)

    @cached_property
    def _pool_texts(self) -> Callable[[Strings, Floats, bool, Floats], int]:
        example = (pack([]), EQUAL_WEIGHTS, False, np.empty((0, 0), np.float32))
        return bind(pool_texts, self._tables, example=example)

    @cached_property
    def _compose_short_key(self) -> Callable[[bytes, Hashes, Floats], float]:
        example = (b"", np.empty((0, 2), np.uint64), np.empty(0, np.float32))
        return bind(compose_short_key, self._tables, example=example)

    def is_known(self, key: str) -> bool:
        return self.copy_known(str.encode(key), self._never_read) != ABSENT

    def pool_texts(
        self, texts: Strings, weights: Floats, keep_lengths: bool, vectors: Floats
    ) -> int:
        """Fill `vectors` and count the tokens, on all CPUs if the texts are many."""
        pool = self._pool_texts
        if len(vectors) < _FEWEST_TEXTS_FOR_THREADS:
            return pool(texts, weights, keep_lengths, vectors)

        def pool_part(span: tuple[int, int]) -> int:
            start, stop = span
            some = Strings(texts.text, texts.offsets[start : stop + 1])
            return pool(some, weights, keep_lengths, vectors[start:stop])

        return sum_on_all_cpus(pool_part, spans(len(vectors), _TEXTS_IN_A_PART))

    def compose(self, key: bytes, vector: Floats) -> float:
        """Fill `vector` from a key's n-grams, and return its coverage."""
        if len(key) <= STRETCH_BYTES:
            return self._compose_short_key(key, np.empty(self._hashes_shape, np.uint64), vector)
        # This way lets other threads run meanwhile.
        coverages = np.empty(1)
        self.compose_unknown_keys(
            pack([key]), np.full(1, ABSENT, np.int32), vector[None], coverages
        )
        return float(coverages[0])
