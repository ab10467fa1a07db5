"""Corpus files as workers see them, through fsspec, and cutting them into parts to read."""

import codecs
import collections
import contextlib
import glob
import itertools
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from gramvec import InputError
from gramvec._base.errors import kind_of
from gramvec._io import sources
from gramvec._io.archives import Member, is_archive, members_of
from gramvec._io.decompression import CHUNK_BYTES, HEAD_BYTES, compression_of
from gramvec._io.tables.json_records import is_json_lines, read_json_lines
from gramvec._io.tables.parquet import is_parquet, read_parquet
from gramvec._io.tables.reader import is_json
from gramvec._io.textfiles import STANDARD_INPUT, decode
from gramvec._io.texts import FILES_INSPECTED, TextReader, as_lines
from gramvec_trainer._training.config.config import TrainConfig
from gramvec_trainer._training.corpus.sources import Corpus, text_reader

_LARGEST_PART = 256 << 20
# In these a byte 0x0A is always a line break, and no state carries from line to line.
_LINE_SAFE_ENCODINGS = ("utf-8", "ascii", "cp", "iso8859", "shift_jis", "euc", "gb", "big5")


class Part(NamedTuple):
    """The lines of a file that begin from byte `start` up to `stop`, or that share of its rows."""

    url: str
    size: int
    start: int
    stop: int


class RemoteFile(NamedTuple):
    url: str
    size: int


def corpus_urls(corpus: Corpus) -> list[str]:
    paths = [os.fspath(path) for path in sources.classify(corpus, urls=True)[0]]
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
        yield from ((os.fspath(file.path), file.size) for file in sources.list_files([path]))
    elif not is_pattern and (info := store.info(path))["type"] != "directory":
        yield url, info["size"]
    else:
        container = "".join(url.partition("::")[1:])  # As in zip://*.txt::s3://bucket/all.zip
        for name in _without_models(store.glob(path) if is_pattern else store.find(path)):
            inside = PurePosixPath(name).parts[len(PurePosixPath(path).parts) - is_pattern :]
            if store.isfile(name) and not any(part.startswith(".") for part in inside):
                yield store.unstrip_protocol(name) + container, store.size(name)


def _without_models(names: list[str]) -> list[str]:
    """Leave out the files of gramvec's own models and checkpoints."""
    folders = collections.defaultdict(set)
    for path in map(PurePosixPath, names):
        folders[path.parent].add(path.name)
    own = {folder for folder, inside in folders.items() if sources.is_own_folder(inside)}
    return [name for name in names if own.isdisjoint(PurePosixPath(name).parents)]


def cut_files(files: list[RemoteFile], readers: int, config: TrainConfig) -> list[list[Part]]:
    """Runs of parts of about equal size, one for each task. Some files stay whole."""
    share = min(_LARGEST_PART, sum(file.size for file in files) // readers + 1)
    tasks: list[list[Part]] = [[]]
    filled = 0
    for url, size in files:
        step = share if size > share and _can_cut(url, config) else max(size, 1)
        for start in range(0, size, step):
            if filled >= share:
                tasks.append([])
                filled = 0
            tasks[-1].append(Part(url, size, start, min(start + step, size)))
            filled += min(step, size - start)
    return tasks


def _can_cut(url: str, config: TrainConfig) -> bool:
    """Tell Parquet, and unpacked lines of text or JSON, from what must be read from its start."""
    with _open(url) as stored:
        head = stored.read(HEAD_BYTES)
    if is_parquet(head):
        return True
    if compression_of(head) or is_archive(head):
        return False
    text = head.decode(config.encoding, "ignore").removeprefix("\ufeff")
    if config.field is not None and not (is_json(text, url) and is_json_lines(text)):
        return False
    is_line_safe = codecs.lookup(config.encoding).name.startswith(_LINE_SAFE_ENCODINGS)
    return is_line_safe and "\n".encode(config.encoding).endswith(b"\n")


def inspect_heads(runs: list[list[Part]], config: TrainConfig) -> list[str]:
    """Judge the corpus by the starts of its files, and return the warnings for the user.

    It reads on while a field has not been met, since only the lack of it everywhere is an error.
    """
    warnings: list[str] = []
    reader = text_reader(config, warnings.append)
    starts = (part for parts in runs for part in parts if part.start == 0)
    for number, (url, size, _, stop) in enumerate(starts):
        # A file that stays whole is checked for errors again when it is read.
        if number < FILES_INSPECTED or stop < size or reader.fields.unseen:
            with _open(url) as stored, contextlib.closing(members_of(stored, url)) as members:
                for _piece in (piece for member in members for piece in reader.pieces(member)):
                    if not reader.fields.unseen:
                        break
    reader.fields.check_fields()
    return [*warnings, *filter(None, [reader.fields.gaps("the first ")])]


def read_parts(parts: list[Part], config: TrainConfig) -> Iterator[str]:
    # No user would see a warning here. `inspect_heads` gives them.
    reader = text_reader(config, lambda _: None)
    for part in parts:
        with _open(part.url) as stored:
            if (part.start, part.stop) == (0, part.size):
                for member in members_of(stored, part.url):
                    yield from reader.pieces(member)
            else:
                yield from _read_part(stored, part, reader)


def _read_part(stored: Any, part: Part, reader: TextReader) -> Iterator[str]:
    url, size, start, stop = part
    reading = reader.reading
    if is_parquet(stored.read(HEAD_BYTES)):
        records = read_parquet(Member(url, url, stored, stored), reading, (start, stop, size))
    else:
        name = f"{url} after byte {start:,}" if start else url
        pieces = decode(_lines_between(stored, start, stop), name, reading.encoding, reading.errors)
        if not reading.fields:
            return itertools.chain(pieces, ["\n"])
        records = read_json_lines(pieces, name)
    return map(as_lines, reader.record_texts(records, url))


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
        problem = f"a Dask worker cannot read {url} ({error}); check its access"
        raise kind_of(error)(problem) from None
    with stored:
        yield stored
