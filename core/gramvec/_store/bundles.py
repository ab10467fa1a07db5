"""Many arrays in one file, an uncompressed tar archive, which takes one flush and one mapping."""

import mmap
import tarfile
from collections.abc import Callable
from pathlib import Path

from gramvec._store.arrays import Arrays

_COPIED_AT_ONCE = 1 << 20


def write_bundle(folder: Path, path: Path) -> None:
    """Turn `folder` into an archive. Equal files give an equal archive."""
    with tarfile.TarFile(path, "w", format=tarfile.GNU_FORMAT, copybufsize=_COPIED_AT_ONCE) as tar:
        for file in sorted(folder.iterdir()):
            member = tarfile.TarInfo(file.name)
            member.size = file.stat().st_size
            with file.open("rb") as contents:
                tar.addfile(member, contents)
            file.unlink()
    folder.rmdir()


def read_bundle(name: str, mapped: mmap.mmap, damaged: Callable[[str], Exception]) -> Arrays:
    """Open a mapped archive in place. Its files start at multiples of 512 bytes."""
    whole, files, start = memoryview(mapped), {}, 0
    # `tarfile.open` would move the position of the mapping, which threads share.
    while any(header := mapped[start : (start := start + tarfile.BLOCKSIZE)]):
        try:
            member = tarfile.TarInfo.frombuf(header, "ascii", "replace")
        except tarfile.HeaderError:
            raise damaged(f"{name} has a broken header") from None
        files[member.name] = whole[start : start + member.size]
        start += len(files[member.name]) + -member.size % tarfile.BLOCKSIZE
    return Arrays(files, lambda problem: damaged(f"in {name}, {problem}"))
