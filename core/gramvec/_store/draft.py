"""Writing a stored folder of any kind, which appears whole or not at all."""

import contextlib
import functools
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gramvec import __version__
from gramvec._base.arrays import Array
from gramvec._base.errors import ModelError
from gramvec._store.arrays import Append, Arrays, appending_array, checksum, map_file
from gramvec._store.atomic import explain_write_errors, move_into_place
from gramvec._store.folder import MANIFEST, FileInfo, Folder, FolderManifest, Kind
from gramvec._store.replacing import check_output


class Draft:
    """Files in the making, in the new `folder`. Errors name `target`, for which they are meant."""

    def __init__(self, folder: Path, target: Path) -> None:
        self.folder, self.target = folder, target
        with explain_write_errors(target):
            folder.mkdir()

    def copy_files(self, source: Folder[Any], skip: Collection[str] = (), prefix: str = "") -> None:
        """Take over every file that `source` has open, except those in `skip`, byte for byte."""
        with explain_write_errors(self.target):
            for name, mapped in source.arrays.maps.items():
                if name not in skip:
                    (self.folder / (prefix + Path(name).name)).write_bytes(mapped)

    def write_array(self, name: str, array: Array) -> None:
        with self.appending(name, array.dtype.type, *array.shape[1:]) as append:
            append(array)

    def write_arrays(self, prefix: str, arrays: NamedTuple) -> None:
        """Write each field of a named tuple as `PREFIX_FIELD`."""
        for name, array in arrays._asdict().items():
            self.write_array(f"{prefix}_{name}", array)

    def appending(
        self, name: str, dtype: type[np.generic], *row_shape: int
    ) -> contextlib.AbstractContextManager[Append]:
        """Write the array `name` a block at a time. See `appending_array`."""
        return appending_array(self.folder / f"{name}.npy", dtype, *row_shape, output=self.target)

    def arrays(self) -> Arrays:
        """Map what has been written so far. Files still being written are left out."""
        maps = {path.name: map_file(path) for path in self.folder.glob("*.npy")}
        return Arrays(maps, lambda problem: ModelError(f"cannot write {self.target}: {problem}"))


def list_files(folder: Path, target: Path) -> dict[str, Any]:
    """Work out the fields of a `FolderManifest`, but for the version and the fingerprint."""
    with explain_write_errors(target):
        files = {
            path.name: FileInfo(bytes=path.stat().st_size, xxh128=checksum(map_file(path)))
            for path in sorted(folder.iterdir())
        }
    return {"gramvec_version": __version__, "created": int(time.time()), "files": files}


class FolderDraft(Draft):
    """A folder in the making, inside `scratch`. Nothing appears at `target` before `commit`."""

    def __init__(self, scratch: Path, target: Path, kind: Kind[Any], force: bool) -> None:
        self._check_target = functools.partial(check_output, target, kind, force)
        with explain_write_errors(target):
            self._check_target()
        super().__init__(scratch / kind.noun, target)

    def listing(self) -> dict[str, Any]:
        return list_files(self.folder, self.target)

    def commit(self, manifest: FolderManifest) -> None:
        """Write the manifest, and move the folder into place."""
        with explain_write_errors(self.target):
            (self.folder / MANIFEST).write_bytes(manifest.to_json())
            move_into_place(self.folder, self.target, self._check_target)
