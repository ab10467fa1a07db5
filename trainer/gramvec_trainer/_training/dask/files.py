"""Corpus files as workers see them, through fsspec, and cutting them into parts to read."""

import collections
import contextlib
import glob
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from gramvec import InputError
from gramvec._toolkit import reading
from gramvec_trainer._training.corpus.sources import Corpus, read_options
from gramvec_trainer._training.recipe.config import TrainConfig

_LARGEST_PART = 256 << 20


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
    # A URL or a full path need not exist on this machine.
    found, _ = reading.classify(corpus, lambda name: "/" in name or os.path.lexists(name))
    paths = [os.fspath(path) for path in found]
    if not paths or reading.STANDARD_INPUT in paths:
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
            found = sorted(_files_at(url), key=lambda file: PurePosixPath(file[0]).parts)
            for name, size in found:
                if size is None:
                    raise OSError(f"the size of {name} is unknown, as that of a pipe is")
                files.append(RemoteFile(name, size))
            for name, _ in found[:1]:
                with _open(name) as stored:
                    stored.read(1)
        except InputError as error:
            return str(error)
        except Exception as error:  # Each object store has exception classes of its own.
            return f"cannot read {url} ({type(error).__name__}: {error})"
    return files


def _files_at(url: str) -> Iterator[tuple[str, int | None]]:
    store, path = fsspec.url_to_fs(url)
    is_pattern = glob.has_magic(path) and not store.exists(path)
    if isinstance(store, LocalFileSystem) and not is_pattern:
        # fsspec would pass over linked folders, which training on one machine reads.
        yield from ((os.fspath(file.path), file.size) for file in reading.find_files([path]))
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
    own = {folder for folder, inside in folders.items() if reading.is_own_folder(inside)}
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
    with _open(url) as stored:
        return reading.can_cut(stored, url, read_options(config))


def inspect_heads(runs: list[list[Part]], config: TrainConfig) -> list[str]:
    """Check the starts of the files, and return the warnings for the user."""
    starts = ((url, stop < size) for run in runs for url, size, start, stop in run if not start)
    return reading.inspect_starts(starts, _open, read_options(config))


def read_parts(parts: list[Part], config: TrainConfig) -> Iterator[str]:
    for part in parts:
        with _open(part.url) as stored:
            yield from reading.read_part(stored, *part, read_options(config))


@contextlib.contextmanager
def _open(url: str) -> Iterator[Any]:
    store, path = fsspec.url_to_fs(url)
    try:
        stored = store.open(path, "rb")
    except OSError as error:
        problem = f"a Dask worker cannot read {url} ({error}); check its access"
        raise reading.kind_of(error)(problem) from None
    with stored:
        yield stored
