"""A table that is kept on disk and read in blocks, because it may not fit in memory."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from gramvec._base.arrays import Array, Floats


class Spool:
    """Rows of `width` values in a nameless file in `folder`, which goes when it is closed.

    It is read and not mapped, so that rows already used do not count as the process's memory.
    """

    def __init__(self, folder: Path, width: int, dtype: DTypeLike = np.float32) -> None:
        self.width = width
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - `close` closes it.

    def append(self, rows: Array) -> None:
        """Add rows. All are added before any is read."""
        self._file.write(np.ascontiguousarray(rows, self._dtype).reshape(-1).data)

    def read(self, start: int, stop: int) -> Floats:
        row_bytes = self.width * self._dtype.itemsize
        self._file.seek(start * row_bytes)
        values = np.frombuffer(self._file.read((stop - start) * row_bytes), self._dtype)
        return values.astype(np.float32).reshape(-1, self.width)

    def close(self) -> None:
        self._file.close()
