"""The kernels that look words up, each bound to a model's tables on first use."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Floats, Ids
from gramvec._native.jit import bind
from gramvec._tables.composing import (
    Tables,
    compose_short_key,
    compose_unknown_keys,
    copy_known,
    copy_known_keys,
)
from gramvec._tables.strings import Strings, pack

# A longer key is composed without the GIL, so that other threads run meanwhile.
_LONGEST_SHORT_KEY = 64


class BoundKernels:
    """Copies the vectors of known keys, and composes those of unknown ones.

    Closures hold this and not the resolver, where a cycle would keep the files mapped.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._never_read = np.empty(tables.vectors.dim, np.float32)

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
    def _compose_short_key(self) -> Callable[[bytes, Floats], float]:
        return bind(compose_short_key, self._tables, example=(b"", np.empty(0, np.float32)))

    def is_known(self, key: str) -> bool:
        return self.copy_known(str.encode(key), self._never_read) != ABSENT

    def compose(self, key: bytes, vector: Floats) -> float:
        """Fill `vector` from a key's n-grams, and return its coverage."""
        if len(key) <= _LONGEST_SHORT_KEY:
            return self._compose_short_key(key, vector)
        coverages = np.empty(1)
        self.compose_unknown_keys(
            pack([key]), np.full(1, ABSENT, np.int32), vector[None], coverages
        )
        return float(coverages[0])
