"""From what users call a corpus to pieces of text."""

import itertools
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gramvec import InputError, ProgressEvent
from gramvec._base.decompression import unpacked
from gramvec._base.progress import Progress
from gramvec._base.textfiles import (
    STANDARD_INPUT,
    FilePath,
    decode,
    display_name,
    open_raw,
    read_chunks,
    split_lines,
    unreadable,
)
from gramvec_trainer._config.config import TrainConfig

Corpus = FilePath | Iterable[FilePath] | Iterable[Iterable[str]] | Iterable[Mapping[str, Any]]

_ITEMS_INSPECTED = 100
_LINES_BETWEEN_REPORTS = 4096
_PATH_SHAPE = re.compile(
    r"""  -
        | (~|\.\.?)?/[^/\s].*                          # starts like a path
        | [!-~]*/[!-~]*                                # ASCII with a slash and no space
        | \S+\.[a-z][a-z0-9]{1,4}                      # one word with an extension
        | .+\.(txt|jsonl?|csv|tsv|md|gz|bz2|xz|zst)    # a corpus file's extension
    """,
    re.VERBOSE,
)
_JSON_NAME = re.compile(r"\.(jsonl|ndjson|json)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


class CorpusFile(NamedTuple):
    """A file to read. `size` is in bytes as stored, and unknown for a pipe."""

    path: FilePath
    size: int | None


def read_corpus(corpus: Corpus, config: TrainConfig, progress: Progress) -> Iterator[str]:
    """The whole text in one pass, in pieces of any length. Every file and item ends a line."""
    paths, items = classify(corpus)
    if paths:
        return _read_files(list_files(paths), config, progress)
    return _read_items(items, config.fields, progress)


def classify(corpus: Corpus) -> tuple[list[FilePath], Iterable[object]]:
    """Return (paths, lines), of which one is empty. Use `lines` in place of a one-shot `corpus`.

    Strings are paths if at least half of the first hundred exist or are shaped like paths.
    """
    if isinstance(corpus, str | os.PathLike):
        return [corpus], ()
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | Mapping):
        raise InputError(
            f"a corpus is a path or an iterable of paths or of lines, not {type(corpus).__name__}"
        )
    rest: Iterator[Any] = iter(corpus)
    head = list(itertools.islice(rest, _ITEMS_INSPECTED))
    items = itertools.chain(head, rest)
    has_path_objects = any(isinstance(item, os.PathLike) for item in head)
    if not has_path_objects and 2 * sum(map(_resembles_path, head)) < len(head):
        return [], items
    paths = list(items)
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("the corpus mixes paths with other items; pass only paths or only lines")
    return paths, ()


def _resembles_path(item: object) -> bool:
    if not isinstance(item, str) or "\n" in item or len(item) > 4096:
        return False
    return bool(_PATH_SHAPE.fullmatch(item)) or os.path.lexists(item)


def list_files(paths: Iterable[FilePath], above: tuple[Path, ...] = ()) -> list[CorpusFile]:
    """Replace each folder with the visible files under it, in order of name."""
    files = []
    for path in paths:
        if os.fspath(path) == STANDARD_INPUT:
            files.append(CorpusFile(path, None))
            continue
        try:
            status = os.stat(path)  # noqa: PTH116 - Path would take "" for the current folder.
            if not stat.S_ISDIR(status.st_mode):
                size = status.st_size if stat.S_ISREG(status.st_mode) else None
                files.append(CorpusFile(path, size))
            elif (folder := Path(path).resolve()) not in above:  # A link may lead back up.
                visible = [entry for entry in Path(path).iterdir() if entry.name[0] != "."]
                files += list_files(sorted(visible), (*above, folder))
        except OSError as error:
            raise unreadable(path, error) from None
    return files


def read_text(chunks: Iterable[bytes], name: str, config: TrainConfig) -> Iterator[str]:
    """The text in the unpacked bytes of one file, or of a part of one."""
    pieces = decode(chunks, name, config.encoding)
    if config.fields:
        for number, line in enumerate(split_lines(pieces), 1):
            yield from (_field_of(line, each, f"line {number} of {name}") for each in config.fields)
    elif _JSON_NAME.search(name):
        raise InputError(f"{name} is JSON; name the field that holds the text with `field`")
    else:
        yield from pieces
        yield "\n"


def _read_files(files: list[CorpusFile], config: TrainConfig, progress: Progress) -> Iterator[str]:
    sizes = [file.size for file in files if file.size is not None]
    total = sum(sizes) if len(sizes) == len(files) else None
    done = 0

    def reporting(chunks: Iterable[bytes], stored: Any) -> Iterator[bytes]:
        nonlocal done
        start = done
        for chunk in chunks:
            done = start + stored.tell() if total else done + len(chunk)
            progress(ProgressEvent("reading", done, total, "bytes"))
            yield chunk

    for file in files:
        name = display_name(file.path)
        with open_raw(file.path) as stored, unpacked(stored, name) as stream:
            yield from read_text(reporting(read_chunks(stream), stored), name, config)


def _read_items(
    items: Iterable[object], fields: tuple[str, ...], progress: Progress
) -> Iterator[str]:
    for index, item in enumerate(items):
        if index % _LINES_BETWEEN_REPORTS == 0:
            progress(ProgressEvent("reading", index, None, "lines"))
        if fields:
            yield from (_field_of(item, each, f"item {index} of the corpus") for each in fields)
        else:
            line = item if isinstance(item, str) else _join_tokens(item, index)
            yield _as_line(line.removeprefix("\ufeff"))


def _join_tokens(item: Any, index: int) -> str:
    if isinstance(item, Mapping):
        raise InputError(f"item {index} of the corpus is a record; name its text with `field`")
    try:
        return " ".join(item)
    except TypeError:
        raise InputError(
            f"item {index} of the corpus is of type {type(item).__name__}; pass each line as a "
            "string or as a list of strings"
        ) from None


def _field_of(record: object, field: str, place: str) -> str:
    """The text of a JSON line or of a mapping. Blank lines and null values have none."""
    if isinstance(record, str):
        if not record.strip():
            return ""
        try:
            record = json.loads(record)
        except (ValueError, RecursionError):
            record = None
    if not isinstance(record, Mapping):
        raise InputError(f"{place} is not a JSON object; `field` needs one object on each line")
    if field not in record:
        present = ", ".join(f"{key!r:.40}" for key in itertools.islice(record, 10))
        raise InputError(f"{place} has no field {field!r}; give `field` one of: {present}")
    if (text := record[field]) is None:
        return ""
    if not isinstance(text, str):
        raise InputError(f"{field!r} in {place} is not a string; give `field` one that holds text")
    return _as_line(text)


def _as_line(text: str) -> str:
    # Python and JSON strings can hold half of a surrogate pair, as after a cut inside an emoji.
    return (text if text.isascii() else text.encode(errors="ignore").decode()) + "\n"
