"""Noticing that a folder has changed on disk, and how."""

import os
from pathlib import Path
from typing import NamedTuple

# The one file of a folder that is read once, and not mapped.
_MANIFEST = "manifest.json"


class _FileState(NamedTuple):
    name: str
    identity: tuple[int, int]  # device and inode: a link may be repointed to another volume
    size: int
    written: int
    changed: int


FolderState = frozenset[_FileState]


def state_of(folder: Path) -> FolderState:
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, entry.stat()) for entry in entries if entry.name[0] != "."]
    except OSError:
        return frozenset()
    return frozenset(
        _FileState(
            name, (stat.st_dev, stat.st_ino), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        )
        for name, stat in found
    )


def was_overwritten(old: FolderState, new: FolderState) -> bool:
    """Tell whether a file was written in place, which changes the memory of those who map it."""
    mapped = {file.identity: file for file in old if file.name != _MANIFEST}
    return any(
        (before := mapped.get(file.identity))
        and (before.size, before.written) != (file.size, file.written)
        for file in new
    )
