"""Noticing that a folder has changed on disk, and how."""

import contextlib
from pathlib import Path
from typing import NamedTuple

# The one file of a folder that is read once, and not mapped.
_MANIFEST = "manifest.json"


class _FileState(NamedTuple):
    identity: tuple[int, int]  # device and inode: a link may be repointed to another volume
    content: tuple[int, int] = 0, 0  # size and time of writing
    changed: int = 0


FolderState = dict[str, _FileState]


def state_of(folder: Path) -> FolderState:
    found = {}
    with contextlib.suppress(OSError):
        stat = folder.stat()
        found["."] = _FileState((stat.st_dev, stat.st_ino))
        for path in folder.glob("[!.]*"):
            with contextlib.suppress(FileNotFoundError):
                stat = path.stat()
                identity, content = (stat.st_dev, stat.st_ino), (stat.st_size, stat.st_mtime_ns)
                found[path.name] = _FileState(identity, content, stat.st_ctime_ns)
    return found


def was_overwritten(old: FolderState, new: FolderState) -> bool:
    """Tell whether a file was written in place, which changes the memory of those who map it."""
    return any(
        before.identity == after.identity and before.content != after.content
        for before, after in _mapped_in_both(old, new)
    )


def is_continued(old: FolderState, new: FolderState) -> bool:
    """Tell whether it is the same folder, in which files have only come and gone."""
    return _MANIFEST in new and all(before == after for before, after in _mapped_in_both(old, new))


def _mapped_in_both(old: FolderState, new: FolderState) -> list[tuple[_FileState, _FileState]]:
    return [(old[name], new[name]) for name in old.keys() & new.keys() if name != _MANIFEST]
