"""Telling paths from texts, and finding the files under the paths."""

import itertools
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.own_files import TEACHER_CACHE, is_own_folder
from gramvec._io.tables.frames import column_values, is_column, is_frame
from gramvec._io.textfiles import STANDARD_INPUT, FilePath, display_name, unreadable

# Data frames are iterable too, over their columns.
Input = FilePath | Iterable[Any]

_ITEMS_INSPECTED = 100
_HIDDEN = (".", "~$")  # Excel keeps the second beside a workbook that is open.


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


def classify(
    source: Input, is_path: Callable[[str], bool] = os.path.lexists
) -> tuple[list[FilePath], Iterable[Any]]:
    """Return (paths, items), of which one is empty. Use `items` in place of a one-shot `source`.

    The strings of an iterable are paths if at least half of the first hundred exist.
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
    rest: Iterator[Any] = column_values(source) if is_column(source) else iter(source)
    head = list(itertools.islice(rest, _ITEMS_INSPECTED))
    found = [x for x in head if isinstance(x, str) and is_path(x)]
    if (
        head != [STANDARD_INPUT]
        and 2 * len(found) < len(head)
        and not any(isinstance(x, os.PathLike) for x in head)
    ):
        return [], source if is_column(source) else itertools.chain(head, rest)
    paths = [*head, *rest]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputError("the corpus mixes paths with other items; pass only one kind")
        if isinstance(path, str) and path != STANDARD_INPUT and not is_path(path):
            raise InputError(
                f"cannot read {display_name(path)}, which is listed among files but is none; check "
                "the path, or wrap texts in gramvec.Lines(...)"
            )
    return paths, ()


def find_files(paths: Iterable[FilePath]) -> list[File]:
    """Replace each folder with the visible files under it, in order of name.

    What gramvec itself keeps inside a folder, such as models and caches, is left out.
    """
    return [file for path in paths for file in _files_at(path, ())]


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
            if not name.startswith(_HIDDEN) and TEACHER_CACHE not in name:
                yield from _files_at(Path(path, name), (*above, folder))
