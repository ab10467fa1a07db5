"""The dense and the quantised matrices of a fastText file, as streams of float32 rows."""

import struct
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gramvec._base.arrays import Array, Floats, Longs, row_spans
from gramvec._convert.formats.fasttext_header import SHAPE
from gramvec._convert.formats.source import Source
from gramvec._store.atomic import explain_write_errors

_CENTROIDS = 256
_CODE_BYTES = struct.Struct("<i")
_QUANTIZER = struct.Struct("<4i")


class DenseMatrix:
    def __init__(self, source: Source, name: str, rows: int, dim: int) -> None:
        _check_shape(source, name, rows, dim)
        source.expect(4 * rows * dim, f"{rows:,} rows of {dim} values")
        self._source, self._name, self._dim = source, name, dim

    def read(self, count: int) -> Iterator[Floats]:
        """The next `count` rows."""
        for start, stop in row_spans(count, self._dim):
            stored = self._source.take(4 * (stop - start) * self._dim, self._name)
            yield np.frombuffer(stored, "<f4").reshape(-1, self._dim)


class QuantisedMatrix:
    """Reads a product-quantised matrix as float32 rows.

    A row is one centroid for each of its parts, times a quantised norm if there is one.
    """

    def __init__(self, source: Source, name: str, rows: int, dim: int) -> None:
        has_norms = source.take(1, name) != b"\0"
        _check_shape(source, name, rows, dim)
        (code_bytes,) = source.unpack(_CODE_BYTES, name)
        if code_bytes < 0:
            raise source.damaged(f"{name} has a negative size")
        codes = _take_array(source, name, "u1", code_bytes)
        self._codebooks = _read_codebooks(source, name, dim)
        if code_bytes != rows * len(self._codebooks):
            raise source.damaged(f"{name} has {code_bytes:,} codes for {rows:,} rows")
        self._codes = codes.reshape(rows, len(self._codebooks))
        self._norms = np.ones((rows, 1), np.float32)
        if has_norms:
            norm_codes = _take_array(source, name, "u1", rows)
            self._norms = _read_codebooks(source, name, 1)[0][norm_codes]
        self._dim = dim
        self._next = 0

    def read(self, count: int) -> Iterator[Floats]:
        """The next `count` rows."""
        for start, stop in row_spans(count, self._dim):
            rows = slice(self._next, self._next + stop - start)
            self._next = rows.stop
            parts = zip(self._codebooks, self._codes[rows].T, strict=True)
            yield np.hstack([codebook[codes] for codebook, codes in parts]) * self._norms[rows]


Matrix = DenseMatrix | QuantisedMatrix


def _check_shape(source: Source, name: str, rows: int, dim: int) -> None:
    claimed_rows, claimed_dim = source.unpack(SHAPE, name)
    if (claimed_rows, claimed_dim) != (rows, dim):
        raise source.damaged(
            f"{name} claims {claimed_rows:,} rows of {claimed_dim:,} values, but the header "
            f"calls for {rows:,} of {dim}"
        )


def _take_array(source: Source, name: str, dtype: str, count: int) -> Array:
    size = count * np.dtype(dtype).itemsize
    source.expect(size, f"{count:,} values in {name}")
    return np.frombuffer(source.take(size, name), dtype)


def _read_codebooks(source: Source, name: str, dim: int) -> list[Floats]:
    """The centroids of each part of a row. The last part may be narrower than the others."""
    total, parts, width, last_width = source.unpack(_QUANTIZER, name)
    if min(parts, width, last_width) < 1 or not dim == total == (parts - 1) * width + last_width:
        raise source.damaged(f"the quantiser of {name} does not fit its {dim} columns")
    centroids = _take_array(source, name, "<f4", dim * _CENTROIDS)
    starts = np.arange(1, parts) * width * _CENTROIDS
    return [codebook.reshape(_CENTROIDS, -1) for codebook in np.split(centroids, starts)]


def pick_rows(blocks: Iterable[Floats], order: Longs, dim: int, scratch: Path) -> Iterator[Floats]:
    """Read all of `blocks`, and yield the rows that `order` names, in its order."""
    if (np.diff(order) < 0).any():
        rows = spool(blocks, dim, scratch)
        yield from (rows[order[start:stop]] for start, stop in row_spans(len(order), dim))
        return
    passed = 0
    for block in blocks:
        first, last = np.searchsorted(order, [passed, passed + len(block)])
        yield block if last - first == len(block) else block[order[first:last] - passed]
        passed += len(block)


def spool(blocks: Iterable[Floats], dim: int, scratch: Path) -> Floats:
    """Write rows (at least one) to a nameless file and map them, to spare private memory."""
    with explain_write_errors(scratch), tempfile.TemporaryFile(dir=scratch) as file:
        for block in blocks:
            file.write(block.reshape(-1).data)
        file.flush()
        return np.asarray(np.memmap(file, np.float32, "r")).reshape(-1, dim)
