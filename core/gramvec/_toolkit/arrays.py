"""Names for array types, and helpers for working in blocks."""

from gramvec._base.arrays import (
    ABSENT,
    Array,
    Bytes,
    Doubles,
    Floats,
    Ids,
    Longs,
    frozen,
    row_spans,
    spans,
)
