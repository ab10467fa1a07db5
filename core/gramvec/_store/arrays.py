"""Mapped `.npy` files, and their checksums."""

import io
import mmap
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import xxhash

from gramvec._base.arrays import Array
from gramvec._tables.rows import PQ_CENTROIDS, Encoding, Rows, make_rows

NPY_HEADER_BYTES = 128
_CHECKSUM_BLOCK = 1 << 24


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def checksum(mapped: mmap.mmap) -> str:
    digest = xxhash.xxh3_128()
    view = memoryview(mapped)
    for start in range(0, len(mapped), _CHECKSUM_BLOCK):
        block = view[start : start + _CHECKSUM_BLOCK]
        digest.update(block)
        # The pages stay in the file cache, but no longer count as this process's memory.
        mapped.madvise(mmap.MADV_DONTNEED, start, len(block))
    return digest.hexdigest()


class Arrays:
    """Mapped `.npy` files by name. Kernels trust shapes, so each is checked on the way out."""

    def __init__(
        self,
        maps: Mapping[str, mmap.mmap],
        encodings: Mapping[str, Encoding],
        damaged: Callable[[str], Exception],
    ) -> None:
        self._damaged = damaged
        self.maps = maps
        self._encodings = encodings

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.maps

    def get(self, name: str, dtype: type[np.generic], *shape: int | None) -> Array:
        """The array `name`. None in `shape` allows any length."""
        if name not in self:
            raise self._damaged(f"{name}.npy is missing")
        mapped = self.maps[f"{name}.npy"]
        header = io.BytesIO(mapped[:NPY_HEADER_BYTES])
        try:
            np.lib.format.read_magic(header)
            found, _, found_dtype = np.lib.format.read_array_header_1_0(header)
            array = np.frombuffer(mapped, dtype, offset=NPY_HEADER_BYTES).reshape(found)
            fits = all(size in (None, actual) for size, actual in zip(shape, found, strict=True))
        except Exception:  # NumPy's header parser raises many kinds of error on garbage.
            raise self._damaged(f"{name}.npy has a broken header") from None
        if not fits or found_dtype != dtype:
            raise self._damaged(f"{name}.npy has the wrong shape or type")
        return array

    def rows(self, name: str, count: int | None, dim: int) -> Rows:
        encoding = self._encodings.get(name, "float32")
        if encoding in ("float32", "float16"):
            return make_rows(encoding, dim, self.get(name, np.dtype(encoding).type, count, dim))
        scales = self.get(f"{name}_scales", np.float32, count)
        if encoding == "int8":
            return make_rows(encoding, dim, self.get(name, np.int8, len(scales), dim), scales)
        codes = self.get(name, np.uint8, len(scales), None)
        codebook = self.get(f"{name}_codebook", np.float32, codes.shape[1] * PQ_CENTROIDS, None)
        return make_rows(encoding, dim, codes, scales, codebook)
