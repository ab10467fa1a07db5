"""Names for the array types that the package passes around, and small helpers for them."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Ids = NDArray[np.int32]
Longs = NDArray[np.int64]

# The id of something that is not there: an unknown word, a missing row or a free slot.
ABSENT = -1

_Scalar = TypeVar("_Scalar", bound=np.generic)
_BLOCK_VALUES = 1 << 20


def frozen(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """A read-only view. Numba types it as it types a mapped file, so kernels compile once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def unit(vectors: Floats) -> Floats:
    """Scale a vector, or each row of a matrix, to length 1. Zero vectors stay zero.

    Example:
        cosines = gramvec.unit(model.embed(texts)) @ gramvec.unit(model.vector("sushi"))
    """
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    divisors: Floats = np.where(lengths > 0, lengths, np.float32(1))
    scaled: Floats = vectors / divisors
    return scaled


def spans(count: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) pairs. Lazily, for a file may claim any count."""
    return ((start, min(start + size, count)) for start in range(0, count, size))


def row_spans(count: int, dim: int) -> Iterator[tuple[int, int]]:
    """The `spans` of blocks of a few MB."""
    return spans(count, max(1, _BLOCK_VALUES // dim))
