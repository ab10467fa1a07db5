"""Keeping compiled code between runs. Whatever goes wrong here only costs a fresh compile."""

import contextlib
import functools
import os
import re
import sys
import tempfile
from pathlib import Path

import xxhash

_CHECKSUM_BYTES = 16
# Indented imports are for type checkers or for one function, so no kernel sees their names.
_IMPORT = re.compile(r"\n(?:from|import) (gramvec[\w.]*)(?: import (\([^)]*\)|.*))?")


@functools.cache
def cache_root() -> Path | None:
    """The first folder that this user can write to. Without one, every run compiles anew."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    for parent in (os.environ.get("NUMBA_CACHE_DIR"), user_cache):
        if parent and Path(parent).is_absolute() and _is_own_folder(Path(parent, "gramvec")):
            return Path(parent, "gramvec")
    try:
        temporary = Path(tempfile.gettempdir(), f"gramvec-{os.getuid()}")
    except OSError:
        return None
    return temporary if _is_own_folder(temporary) else None


def _is_own_folder(folder: Path) -> bool:
    """Make a folder if need be, and tell whether it is ours and writable.

    Cached code gets executed, so another user's folder will not do.
    """
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder.lstat().st_uid == os.getuid() and os.access(folder, os.W_OK)
    except OSError:
        return False


@functools.cache
def source_digest(module: str) -> str:
    """Digest a module's source, and that of every gramvec module that it imports, however deep.

    Compiled code has its callees and constants built in, wherever they were defined.
    """
    reached, waiting = set(), {module}
    while waiting:
        reached.add(name := waiting.pop())
        waiting |= _read_module(name)[1] - reached
    listing = [(name, _read_module(name)[0]) for name in sorted(reached)]
    return xxhash.xxh3_64_hexdigest(repr(listing).encode())


@functools.cache
def _read_module(name: str) -> tuple[int, set[str]]:
    """A loaded module's checksum, and the modules that it imports. Parsing would slow the start."""
    source = Path(str(sys.modules[name].__file__)).read_bytes()
    imported = set()
    for home, names in _IMPORT.findall("\n" + source.decode()):
        imported |= {home, *(f"{home}.{each}" for each in re.findall(r"\w+", names))}
    return xxhash.xxh3_64_intdigest(source), {each for each in imported if each in sys.modules}


def read_entry(path: Path) -> bytes | None:
    """Read what `write_entry` wrote, unless it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, entry = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return entry if checksum == xxhash.xxh3_128_digest(entry) else None


def write_entry(path: Path, entry: bytes) -> None:
    """Write a file if the disk allows. Its checksum tells readers whether it is whole."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(xxhash.xxh3_128_digest(entry) + entry)
