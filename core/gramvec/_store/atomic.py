"""Making a file or folder appear whole or not at all, from one writer at a time."""

import contextlib
import ctypes
import errno
import fcntl
import glob
import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from gramvec._base.errors import InputError, ResourceError, kind_of

_AT_CURRENT_FOLDER = -100
_RENAME_EXCHANGE = 2
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


@contextlib.contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Become the only writer of `path`, with a hidden folder on its disk that is removed on exit.

    `path` must be resolved, so that all its names lead to one lock.
    """
    # What a killed writer left is known by this name, which nobody else would choose.
    prefix = f".{path.name}.partial-gramvec-"
    folder = path.parent / (prefix + secrets.token_hex(4))

    def refuse(_: int) -> None:
        raise InputError(
            f"another run is writing {path}; wait for it to end, or choose another output"
        )

    with _unwinding_on_sigterm(), contextlib.ExitStack() as stack:
        with explain_write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if stack.enter_context(locked(path.parent / f".{path.name}.gramvec-lock", refuse)):
                for leftover in path.parent.glob(glob.escape(prefix) + "[0-9a-f]" * 8):
                    shutil.rmtree(leftover, ignore_errors=True)
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            folder.mkdir()
        yield folder


@contextlib.contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` into a `ResourceError` if trying again may help, or an `InputError`."""
    try:
        yield
    except OSError as error:
        problem = f"cannot write {path}: {error.strerror or error}"
        if error.errno in _NO_ROOM:
            raise ResourceError(f"{problem}; free some space or choose another place") from error
        remedy = "check the disk and permissions, or choose another place"
        raise kind_of(error)(f"{problem}; {remedy}") from error


@contextlib.contextmanager
def locked(lock: Path, wait: Callable[[int], None]) -> Iterator[bool]:
    """Lock a file that exists only meanwhile. Yields False on a file system that has no locks.

    While another holds it, `wait` is called with the file's size, and may raise. The lock is on a
    file, because NFS keeps a folder's lock from other machines.
    """
    while True:
        with os.fdopen(_open_lock(lock), "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_locked = True
            except BlockingIOError:
                wait(os.fstat(file.fileno()).st_size)
                continue
            except OSError:
                is_locked = False
            if not _still_named(file.fileno(), lock):
                continue  # The last writer removed this file as it left.
            if is_locked and os.fstat(file.fileno()).st_size:
                lock.unlink()  # A killed writer left something in it.
                continue
            try:
                yield is_locked
            finally:
                with contextlib.suppress(OSError):
                    if _still_named(file.fileno(), lock):  # Its folder may have been replaced.
                        lock.unlink()
            return


def _open_lock(lock: Path) -> int:
    try:
        return os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except PermissionError:
        # Another user's file. Only NFS needs it writable.
        return os.open(lock, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)


def _still_named(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM run `finally` blocks as it ends the process, unless the program handles it."""

    def leave(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGTERM) is leave:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def move_into_place(staged: Path, path: Path, check: Callable[[], None]) -> None:
    """Give the folder `staged` the name `path`, unless `check` raises. The two swap places."""
    for entry in (*staged.iterdir(), staged):
        flush(entry)
    check()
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
