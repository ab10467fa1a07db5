"""Turning float32 rows into the encodings that `rows` reads."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Array, Floats, unit
from gramvec._base.errors import InputError
from gramvec._tables.rows import NO_VALUES

# Encoded rows, and a scale for each unless they are floats.
Coded = tuple[Array, Floats]


class Encoder(NamedTuple):
    encode: Callable[[Floats], Coded]
    codebook: Floats | None = None


def to_int8(rows: Floats) -> Coded:
    """Round rows to a byte a value. Each row's scale gives it back its length."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    within_one = rows / np.where(largest > 0, largest, 1)
    codes = np.rint(127 * within_one)
    ratios = np.linalg.norm(within_one, axis=1) / np.linalg.norm(codes, axis=1).clip(min=1)
    return codes.astype(np.int8), ratios * largest[:, 0]


def int2_encoder(sample: Floats) -> Encoder:
    """Make an encoder of two bits a value, for rows like `sample`.

    A value is -1.5, -0.5, 0.5 or 1.5 times a factor for its column and a scale for its row.
    """
    factors = np.sqrt(np.square(unit(sample)).sum(axis=0, keepdims=True)) + np.float32(1e-6)

    def encode(rows: Floats) -> Coded:
        # The best even step for four levels of a normal variable is its deviation (Max, 1960).
        steps = unit(rows / factors) * np.float32(np.sqrt(rows.shape[1]))
        codes = np.floor(steps + 2).clip(0, 3)
        scales = np.linalg.norm(rows, axis=1) / np.linalg.norm((codes - 1.5) * factors, axis=1)
        padded = np.pad(codes.astype(np.uint8), ((0, 0), (0, -rows.shape[1] % 4)))
        first, second, third, fourth = np.hsplit(padded, 4)
        return first | second << 2 | third << 4 | fourth << 6, scales

    return Encoder(encode, factors)


def _to_float16(rows: Floats) -> Coded:
    if np.abs(rows).max(initial=0) > np.finfo(np.float16).max:
        raise InputError("the vectors hold values too large for float16; use int8 or pq")
    return rows.astype(np.float16), NO_VALUES


FLOAT32 = Encoder(lambda rows: (rows, NO_VALUES))
FLOAT16 = Encoder(_to_float16)
INT8 = Encoder(to_int8)
