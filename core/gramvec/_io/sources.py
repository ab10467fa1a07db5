"""Telling paths from texts, and finding the files under the paths."""

import itertools
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.tables.frames import is_column, is_frame, values_of
from gramvec._io.textfiles import STANDARD_INPUT, FilePath, display_name, unreadable

# Data frames are iterable too, over their columns.
Input = FilePath | Iterable[Any]

_ITEMS_INSPECTED = 100
_PATH_SHAPE = re.compile(
    r"""  -
        | (~|\.\.?)?/[^/\s].*                          # starts like a path
        | (?![<{])[!-~]*/[!-~]*                        # ASCII with a slash and no space
        | [a-z][a-z0-9]*://\S+                         # a URL
        | .+\.(txt|jsonl?|ndjson|[ct]sv|parquet|md|gz|bz2|xz|zst|zip|tar|tgz)
    """,
    re.VERBOSE,
)
_WORD_WITH_ENDING = re.compile(r"\S+\.[a-z][a-z0-9]{1,4}")
_OWN_FILES = (
    {"manifest.json", "word_slots.npy"},
    {"manifest.json", "record_offsets.npy"},
    {"checkpoint.json", "weights.f32"},
)


class Lines:
    """Marks strings as texts, where they might be taken for paths.

    Args:
        texts: Strings, or lists of tokens.

    Example:
        train(gramvec.Lines(["AC/DC", "notes.txt"]), "my-model")
    """

    def __init__(self, texts: Iterable[str] | Iterable[Iterable[str]]) -> None:
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise InputError(f"Lines takes an iterable of strings, not {type(texts).__name__}")
        self.texts = texts

    def __iter__(self) -> Iterator[str | Iterable[str]]:
        return iter(self.texts)


class File(NamedTuple):
    """A file to read. `size` is in bytes as stored, and unknown for a pipe."""

    path: FilePath
    size: int | None


def classify(source: Input, *, urls: bool = False) -> tuple[list[FilePath], Iterable[Any]]:
    """Return (paths, items), of which one is empty. Use `items` in place of a one-shot `source`.

    Strings are paths if at least half of the first hundred exist or are shaped like paths. In a
    column they must exist, unless `urls` says that other machines will read them.
    """
    if isinstance(source, str | os.PathLike):
        return [source], ()
    if isinstance(source, Lines):
        return [], source.texts
    if is_frame(source):
        return [], source
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
        raise InputError(
            "a corpus is a path or an iterable of paths, lines or records, not "
            f"{type(source).__name__}"
        )
    if is_column(source):
        if not _are_paths(values_of(source, 0, _ITEMS_INSPECTED), by_shape=urls):
            return [], source
        paths = values_of(source)
    else:
        rest: Iterator[Any] = iter(source)
        head = list(itertools.islice(rest, _ITEMS_INSPECTED))
        if not _are_paths(head, by_shape=True) and not (urls and all(map(_is_url, head))):
            return [], itertools.chain(head, rest)
        paths = [*head, *rest]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("the corpus mixes paths with other items; pass only paths or only lines")
    return paths, ()


def _are_paths(head: list[Any], by_shape: bool) -> bool:
    if any(isinstance(item, os.PathLike) for item in head):
        return True
    names = [item for item in head if isinstance(item, str) and _could_be_path(item)]
    paths = set(filter(os.path.lexists, names))
    if by_shape:
        paths.update(filter(_PATH_SHAPE.fullmatch, names))
        # `corpus.en` is shaped like `booking.com`, so it counts only in the company of paths.
        if paths or sum(map(bool, map(_WORD_WITH_ENDING.fullmatch, names))) == len(head):
            paths.update(filter(_WORD_WITH_ENDING.fullmatch, names))
    return 2 * sum(name in paths for name in names) >= len(head)


def _could_be_path(text: str) -> bool:
    return "\n" not in text and len(text) <= 4096


def _is_url(item: object) -> bool:
    return isinstance(item, str) and "://" in item


def list_files(paths: Iterable[FilePath]) -> list[File]:
    """Replace each folder with the visible files under it, in order of name.

    Models, collections and checkpoints inside a folder are left out. Scratch folders are hidden.
    """
    return [file for path in paths for file in _files_at(path, ())]


def find_files(paths: list[FilePath]) -> list[File]:
    """Do `list_files` for what `classify` took for paths, which strings may not have been."""
    try:
        return list_files(paths)
    except InputError as error:
        if len(paths) > 1 and all(isinstance(path, str) for path in paths):
            raise InputError(f"{error}, or wrap texts in gramvec.Lines(...)") from None
        raise


def is_own_folder(names: Collection[str]) -> bool:
    """Tell from the names in a folder whether it is a model, a collection or a checkpoint."""
    return any(own.issubset(names) for own in _OWN_FILES)


def _files_at(path: FilePath, above: tuple[Path, ...]) -> Iterator[File]:
    if os.fspath(path) == STANDARD_INPUT:
        yield File(path, None)
        return
    try:
        status = os.stat(path)  # noqa: PTH116 - Path would take "" for the current folder.
        if not stat.S_ISDIR(status.st_mode):
            yield File(path, status.st_size if stat.S_ISREG(status.st_mode) else None)
            return
        folder, names = Path(path).resolve(), sorted(os.listdir(path))  # noqa: PTH208
    except OSError as error:
        raise unreadable(path, error) from None
    if is_own_folder(names):
        if not above:
            raise InputError(
                f"{display_name(path)} is a model, a collection or a checkpoint; name its input"
            )
    elif folder not in above:  # A link may lead back up.
        for name in names:
            if name[0] != ".":
                yield from _files_at(Path(path, name), (*above, folder))
