"""Writing vectors as JSON, in a fraction of the time that finding their shortest digits takes."""

import math
from itertools import pairwise

import numpy as np

from gramvec._base.arrays import Bytes, Floats, Longs
from gramvec._base.errors import QueryError
from gramvec._native.jit import inline, tiny_kernel

_WIDEST = len("-1.23456789e-38,")
_ZERO, _MINUS, _PLUS, _POINT, _COMMA, _EXPONENT, _OPEN, _CLOSE = b"0-+.,e[]"
_TRIPLES = np.frombuffer(b"".join(b"%03d" % number for number in range(1000)), np.uint8)
# What makes nine digits of a fraction, by the number of zeros after its point.
_SCALES = np.array([1e9, 1e10, 1e11, 1e12])


def json_arrays(vectors: Floats) -> list[bytes]:
    """Write each row as a JSON array, with the nine digits that identify any float32.

    Args:
        vectors: A matrix of finite numbers.

    Example:
        first, second = gramvec.json_arrays(model.embed(["a sentence", "another one"]))
    """
    rows, dim = vectors.shape
    text, ends = np.empty(rows * (dim * _WIDEST + 2), np.uint8), np.zeros(rows + 1, np.int64)
    if not _write_rows(np.ascontiguousarray(vectors, np.float32), text, ends):
        raise QueryError("vectors must not hold NaN or infinite values", "vectors")
    return [text[start:end].tobytes() for start, end in pairwise(ends.tolist())]


@tiny_kernel
def _write_rows(vectors: Floats, text: Bytes, ends: Longs) -> bool:
    at = 0
    for row in range(len(vectors)):
        text[at] = _OPEN
        at += 1
        for value in vectors[row]:
            size = abs(np.float64(value))
            # Signs and zeros come at random, so they are written and then kept or not.
            text[at] = _MINUS
            at += value < 0
            if 1e-4 <= size < 1:
                zeros = (size < 1e-1) + (size < 1e-2) + (size < 1e-3)
                text[at] = text[at + 2] = text[at + 3] = text[at + 4] = _ZERO
                text[at + 1] = _POINT
                at = _write_digits(size * _SCALES[zeros], text, at + 2 + zeros)
            elif math.isfinite(size):
                at = _write_scientific(size, text, at)
            else:
                return False
            text[at] = _COMMA
            at += 1
        at -= vectors.shape[1] > 0
        text[at] = _CLOSE
        ends[row + 1] = at = at + 1
    return True


@inline
def _write_digits(scaled: float, text: Bytes, at: int) -> int:
    """Write a number below a billion as nine digits, and return where they end."""
    digits, thousand = np.uint32(scaled + 0.5), np.uint32(1000)
    triples = digits // (thousand * thousand), digits // thousand % thousand, digits % thousand
    for part in range(3):
        for place in range(3):
            text[np.uint64(at + 3 * part + place)] = _TRIPLES[np.uint64(3 * triples[part] + place)]
    return at + 9


@inline
def _write_scientific(size: float, text: Bytes, at: int) -> int:
    if size == 0:
        text[at], text[at + 1], text[at + 2] = _ZERO, _POINT, _ZERO
        return at + 3
    # A number that rounds up to a power of ten takes that power's exponent.
    exponent = math.floor(math.log10(size * (1 + 6e-10)))
    end = _write_digits(size * 10.0 ** float(8 - exponent), text, at + 1)
    text[at], text[at + 1] = text[at + 1], _POINT
    text[end], text[end + 1] = _EXPONENT, _MINUS if exponent < 0 else _PLUS
    text[end + 2], text[end + 3] = _ZERO + abs(exponent) // 10, _ZERO + abs(exponent) % 10
    return end + 4
