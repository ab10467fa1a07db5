"""The dense and the quantised matrices of a fastText file, as float32 rows."""

import struct
from collections.abc import Callable

import numpy as np

from gramvec._base.arrays import Floats
from gramvec._convert.formats.fasttext_header import SHAPE
from gramvec._convert.formats.source import Source

_CENTROIDS = 256
_CODE_BYTES = struct.Struct("<I")
_QUANTIZER = struct.Struct("<4i")

# Returns the rows from `start` to `stop`. Each call must go on where the last one ended.
ReadRows = Callable[[int, int], Floats]


def open_matrix(source: Source, name: str, rows: int, dim: int, is_quantised: bool) -> ReadRows:
    """Read the start of the matrix that comes next, which must have this shape."""
    has_norms = is_quantised and source.take(1, name) != b"\0"
    claimed_rows, claimed_dim = source.unpack(SHAPE, name)
    if (claimed_rows, claimed_dim) != (rows, dim):
        raise source.damaged(
            f"{name} claims {claimed_rows:,} rows of {claimed_dim:,} values, but the header "
            f"calls for {rows:,} of {dim}"
        )
    if not is_quantised:
        return lambda start, stop: source.take_array("<f4", stop - start, dim, name)
    (code_bytes,) = source.unpack(_CODE_BYTES, name)
    codes = source.take_array("u1", code_bytes, 1, name)
    codebooks = _read_codebooks(source, name, dim)
    if code_bytes != rows * len(codebooks):
        raise source.damaged(f"{name} has {code_bytes:,} codes for {rows:,} rows")
    codes, norms = codes.reshape(rows, len(codebooks)), np.ones((rows, 1), np.float32)
    if has_norms:
        norm_codes = source.take_array("u1", rows, 1, name)
        norms = _read_codebooks(source, name, 1)[0][norm_codes.ravel()]

    def decode(start: int, stop: int) -> Floats:
        """A quantised row is one centroid for each of its parts, times its norm."""
        parts = zip(codebooks, codes[start:stop].T, strict=True)
        centroids: Floats = np.hstack([codebook[column] for codebook, column in parts])
        centroids *= norms[start:stop]
        return centroids

    return decode


def _read_codebooks(source: Source, name: str, dim: int) -> list[Floats]:
    """The centroids of each part of a row. The last part may be narrower than the others."""
    total, parts, width, last_width = source.unpack(_QUANTIZER, name)
    if min(parts, width, last_width) < 1 or not dim == total == (parts - 1) * width + last_width:
        raise source.damaged(f"the quantiser of {name} does not fit its {dim} columns")
    widths = [width] * (parts - 1) + [last_width]
    return [source.take_array("<f4", _CENTROIDS, each, name) for each in widths]
