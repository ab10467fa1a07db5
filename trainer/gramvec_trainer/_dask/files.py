"""Corpus files as workers see them, through fsspec, and cutting them into parts to read."""

import codecs
import contextlib
import glob
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from gramvec import InputError
from gramvec._base.decompression import CHUNK_BYTES, unpacked
from gramvec._base.textfiles import STANDARD_INPUT, read_chunks
from gramvec_trainer._config.config import TrainConfig
from gramvec_trainer._corpus.sources import Corpus, classify, read_text
from gramvec_trainer._corpus.sources import list_files as list_local_files

_LARGEST_PART = 256 << 20
# In these a byte 0x0A is always a line break, and no state carries from line to line.
_LINE_SAFE_ENCODINGS = ("utf-8", "ascii", "cp", "iso8859", "shift_jis", "euc", "gb", "big5")


class Part(NamedTuple):
    """The lines of a file that begin from byte `start` up to `stop`."""

    url: str
    size: int
    start: int
    stop: int


class RemoteFile(NamedTuple):
    url: str
    size: int


def corpus_urls(corpus: Corpus) -> list[str]:
    paths = [os.fspath(path) for path in classify(corpus)[0]]
    if not paths or STANDARD_INPUT in paths:
        raise InputError(
            "with `scheduler` the workers read the corpus, so it must be paths or URLs that they "
            "can reach, not standard input or lines of text"
        )
    return [path if "://" in path else str(Path(path).absolute()) for path in paths]


def list_files(urls: list[str]) -> list[RemoteFile] | str:
    """The visible files at or under `urls`, or else what stands in the way."""
    files = []
    for url in urls:
        try:
            found = sorted(_files_at(url), key=lambda file: PurePosixPath(file.url).parts)
            for file in found[:1]:
                with _open(file.url) as stored:
                    stored.read(1)
        except InputError as error:
            return str(error)
        except Exception as error:  # Each object store has exception classes of its own.
            return f"cannot read {url} ({type(error).__name__}: {error})"
        files += found
    return files


def _files_at(url: str) -> Iterator[RemoteFile]:
    for name, size in _names_and_sizes(url):
        if size is None:
            raise OSError(f"the size of {name} is unknown, as that of a pipe is")
        yield RemoteFile(name, size)


def _names_and_sizes(url: str) -> Iterator[tuple[str, int | None]]:
    store, path = fsspec.url_to_fs(url)
    is_pattern = glob.has_magic(path) and not store.exists(path)
    if isinstance(store, LocalFileSystem) and not is_pattern:
        # fsspec would pass over linked folders, which training on one machine reads.
        yield from ((os.fspath(file.path), file.size) for file in list_local_files([path]))
    elif not is_pattern and (info := store.info(path))["type"] != "directory":
        yield url, info["size"]
    else:
        container = "".join(url.partition("::")[1:])  # As in zip://*.txt::s3://bucket/all.zip
        for name in store.glob(path) if is_pattern else store.find(path):
            inside = PurePosixPath(name).parts[len(PurePosixPath(path).parts) - is_pattern :]
            if store.isfile(name) and not any(part.startswith(".") for part in inside):
                yield store.unstrip_protocol(name) + container, store.size(name)


def cut_files(files: list[RemoteFile], readers: int, encoding: str) -> list[list[Part]]:
    """Runs of parts of about equal size, one for each task. Compressed files stay whole."""
    share = min(_LARGEST_PART, sum(file.size for file in files) // readers + 1)
    tasks: list[list[Part]] = [[]]
    filled = 0
    for url, size in files:
        step = share if size > share and _can_cut(url, encoding) else max(size, 1)
        for start in range(0, size, step):
            if filled >= share:
                tasks.append([])
                filled = 0
            tasks[-1].append(Part(url, size, start, min(start + step, size)))
            filled += min(step, size - start)
    return tasks


def _can_cut(url: str, encoding: str) -> bool:
    """Tell whether a file can be read in parts: not compressed, and in a line-safe encoding."""
    with _open(url) as stored:
        head = stored.read(64)
        stored.seek(0)
        with unpacked(stored, url) as stream:
            is_plain = stream.read(64) == head
    is_line_safe = codecs.lookup(encoding).name.startswith(_LINE_SAFE_ENCODINGS)
    return is_plain and is_line_safe and "\n".encode(encoding).endswith(b"\n")


def read_parts(parts: list[Part], config: TrainConfig) -> Iterator[str]:
    for url, size, start, stop in parts:
        with _open(url) as stored:
            if (start, stop) == (0, size):
                with unpacked(stored, url) as stream:
                    yield from read_text(read_chunks(stream), url, config)
            else:
                name = f"{url} after byte {start:,}" if start else url
                yield from read_text(_lines_between(stored, start, stop), name, config)


def _lines_between(stored: Any, start: int, stop: int) -> Iterator[bytes]:
    start, stop = _next_line_start(stored, start), _next_line_start(stored, stop)
    stored.seek(start)
    for position in range(start, stop, CHUNK_BYTES):
        yield stored.read(min(CHUNK_BYTES, stop - position))


def _next_line_start(stored: Any, position: int) -> int:
    if position == 0:
        return 0
    position -= 1
    stored.seek(position)
    while (chunk := stored.read(CHUNK_BYTES)) and b"\n" not in chunk:
        position += len(chunk)
    return position + int(chunk.find(b"\n")) + 1


@contextlib.contextmanager
def _open(url: str) -> Iterator[Any]:
    store, path = fsspec.url_to_fs(url)
    try:
        stored = store.open(path, "rb")
    except OSError as error:
        raise InputError(f"a Dask worker cannot read {url} ({error}); check its access") from None
    with stored:
        yield stored
