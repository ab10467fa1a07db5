"""Changing a stored folder in place: new files join it, and one rename of the manifest commits."""

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from gramvec._base.errors import InputError, ResourceError
from gramvec._store.atomic import explain_write_errors, flush, locked
from gramvec._store.folder import MANIFEST, FolderManifest
from gramvec._store.replacing import LOCK, SCRATCH

# Several times what it takes to write a million records.
_PATIENCE_SECONDS = 60
_RETRY_SECONDS = 0.002


@contextlib.contextmanager
def changing(path: Path) -> Iterator[Path]:
    """Wait to be the only writer of a folder. Yield an empty folder in it, for the new files."""
    scratch = path / SCRATCH
    with _turn_to_write(path) as has_lock:
        if not has_lock:
            raise InputError(f"the file system of {path} has no locks; move it to one that has")
        shutil.rmtree(scratch, ignore_errors=True)  # A killed writer left it.
        try:
            with explain_write_errors(path):
                scratch.mkdir()
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def stopping_changes(path: Path) -> Iterator[None]:
    """Refuse all changes to a folder, if there is one, while its replacement is being made."""
    if not path.is_dir():
        yield
        return
    with _turn_to_write(path):
        with explain_write_errors(path):
            os.truncate(path / LOCK, 1)  # A lock that is not empty tells writers not to wait.
        yield


def commit_change(path: Path, manifest: FolderManifest, is_own: Callable[[str], bool]) -> None:
    """Publish the new files with `manifest`, and delete the folder's own that it does not list."""
    scratch = path / SCRATCH
    with explain_write_errors(path):
        added = list(scratch.iterdir())
        (scratch / MANIFEST).write_bytes(manifest.to_json())
        for file in (*added, scratch / MANIFEST):
            flush(file)
        # Each step is on the disk before the next, so that a power cut leaves a whole version.
        for files in (added, [scratch / MANIFEST]):
            for file in files:
                file.replace(path / file.name)
            flush(path)
    with contextlib.suppress(OSError):  # The change stands, and the next one tries again.
        for file in list(path.iterdir()):
            if is_own(file.name) and file.name not in manifest.files:
                file.unlink()


@contextlib.contextmanager
def _turn_to_write(path: Path) -> Iterator[bool]:
    """Lock a file inside the folder, since containers may share the folder but not its parent."""
    deadline = time.monotonic() + _PATIENCE_SECONDS

    def wait(lock_bytes: int) -> None:
        if lock_bytes:
            raise ResourceError(f"{path} is being built again; write to it when that has ended")
        if time.monotonic() > deadline:
            raise ResourceError(f"another writer has kept {path} busy for a minute; try again")
        time.sleep(_RETRY_SECONDS)

    with contextlib.ExitStack() as stack:
        with explain_write_errors(path):
            has_lock = stack.enter_context(locked(path / LOCK, wait))
        yield has_lock
