"""Making a folder appear whole or not at all."""

import contextlib
import ctypes
import fcntl
import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from gramvec._base.errors import InputError

_AT_CURRENT_FOLDER = -100
_RENAME_EXCHANGE = 2


@contextlib.contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A hidden folder on the same disk as `path`, removed on exit.

    It is locked while in use, which tells it from what a killed process left behind.
    """
    prefix = f".{path.name}.partial-"
    folder = path.with_name(prefix + secrets.token_hex(4))
    with explain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        for leftover in path.parent.glob(glob.escape(prefix) + "*"):
            with contextlib.suppress(OSError), locked(leftover):
                shutil.rmtree(leftover)
        folder.mkdir()
    try:
        with locked(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror or error}; free some space or choose "
            "another place"
        ) from error


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder for the length of the block.

    Raises BlockingIOError if another process or thread holds the folder.
    """
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def move_into_place(staged: Path, path: Path) -> None:
    """Give the folder `staged` the name `path`. What was there ends up beside or at `staged`."""
    for entry in (*staged.iterdir(), staged):
        flush(entry)
    if not path.exists():
        staged.rename(path)
    elif not _exchange(staged, path):
        # Some file systems cannot swap. The old folder waits under a name that is never cleaned.
        previous = path.with_name(f"{path.name}.replaced-{secrets.token_hex(4)}")
        path.rename(previous)
        try:
            staged.rename(path)
        except BaseException:
            previous.rename(path)
            raise
        previous.rename(staged)
    flush(path.parent)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two names in one step, which Linux can do on local disks."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    here = _AT_CURRENT_FOLDER
    return bool(rename and rename(here, bytes(first), here, bytes(second), _RENAME_EXCHANGE) == 0)
