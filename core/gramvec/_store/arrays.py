"""Writing and mapping `.npy` files, and their checksums."""

import contextlib
import io
import mmap
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import ArrayLike

from gramvec._base.arrays import Array
from gramvec._store.atomic import explain_write_errors

Mapped = mmap.mmap | memoryview
Append = Callable[[ArrayLike], None]

NPY_HEADER_BYTES = 128
_CHECKSUM_BLOCK = 1 << 24
_Type = type[np.generic]


@contextlib.contextmanager
def appending_array(
    path: Path, dtype: _Type, *row_shape: int, output: Path | None = None
) -> Iterator[Append]:
    """Write a `.npy` file by calling the function that this yields with each block of its rows.

    The file takes its name when it is finished, and errors name `output` if that is given. It is
    written and not mapped, so that a full disk is an error and not a crash.
    """
    unfinished, output, count = path.with_suffix(".unfinished"), output or path, 0

    def append(block: ArrayLike) -> None:
        nonlocal count
        rows = np.ascontiguousarray(block, dtype)
        with explain_write_errors(output):
            file.write(rows.reshape(-1).data)
        count += len(rows)

    with explain_write_errors(output):
        file = unfinished.open("wb")
    try:
        file.seek(NPY_HEADER_BYTES)
        yield append  # What the caller raises meanwhile is no error of writing.
        with explain_write_errors(output):
            file.seek(0)
            header = {"descr": np.dtype(dtype).str, "shape": (count, *row_shape)}
            np.lib.format.write_array_header_1_0(file, header | {"fortran_order": False})
            assert file.tell() == NPY_HEADER_BYTES
            file.close()
            unfinished.rename(path)
    finally:
        with contextlib.suppress(OSError):
            file.close()


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def release_pages(mapped: Mapped, *span: int) -> None:
    """Leave a file's pages, or a (start, length) of them, to the system's cache."""
    if isinstance(mapped, mmap.mmap):
        mapped.madvise(mmap.MADV_DONTNEED, *span)


def checksum(mapped: Mapped) -> str:
    digest = xxhash.xxh3_128()
    view = memoryview(mapped)
    for start in range(0, len(mapped), _CHECKSUM_BLOCK):
        block = view[start : start + _CHECKSUM_BLOCK]
        digest.update(block)
        release_pages(mapped, start, len(block))
    return digest.hexdigest()


class Arrays:
    """Mapped `.npy` files by name. Kernels trust shapes, so each is checked on the way out."""

    def __init__(self, maps: Mapping[str, Mapped], damaged: Callable[[str], Exception]) -> None:
        self.maps, self.damaged = maps, damaged

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.maps

    def get(self, name: str, dtypes: _Type | tuple[_Type, ...], *shape: int | None) -> Array:
        """The array `name`, which has one of `dtypes`. None in `shape` allows any length."""
        if name not in self:
            raise self.damaged(f"{name}.npy is missing")
        mapped = self.maps[f"{name}.npy"]
        header = io.BytesIO(mapped[:NPY_HEADER_BYTES])
        try:
            np.lib.format.read_magic(header)
            found, _, dtype = np.lib.format.read_array_header_1_0(header)
            array = np.frombuffer(mapped, dtype, offset=NPY_HEADER_BYTES).reshape(found)
            fits = all(size in (None, actual) for size, actual in zip(shape, found, strict=True))
        except Exception:  # NumPy's header parser raises many kinds of error on garbage.
            raise self.damaged(f"{name}.npy has a broken header") from None
        if not fits or dtype not in (dtypes if isinstance(dtypes, tuple) else (dtypes,)):
            raise self.damaged(f"{name}.npy has the wrong shape or type")
        return array
