"""Many arrays in one file, an uncompressed tar archive, which takes one flush and one mapping."""

import mmap
import tarfile
from collections.abc import Callable
from pathlib import Path

from gramvec._store.arrays import Arrays, map_file


def write_bundle(folder: Path, path: Path) -> None:
    """Turn `folder` into an archive. Equal files give an equal archive."""
    # `tarfile` would copy each file twice.
    with path.open("wb") as archive:
        for file in sorted(folder.iterdir()):
            member, contents = tarfile.TarInfo(file.name), map_file(file)
            member.size = len(contents)
            padding = bytes(-member.size % tarfile.BLOCKSIZE)
            archive.writelines([member.tobuf(tarfile.GNU_FORMAT), contents, padding])
            file.unlink()
        archive.write(bytes(2 * tarfile.BLOCKSIZE))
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
