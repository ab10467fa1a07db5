"""Cutting Markdown and text files into passages, which a collection holds as its records."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from semantic_text_splitter import MarkdownSplitter, TextSplitter

from gramvec._base.errors import InputError
from gramvec._io.sources import find_files
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, Record
from gramvec._io.tables.values import whole_characters
from gramvec._io.textfiles import FilePath, decode, display_name, open_binary, read_chunks

FIELDS = ("heading", "text")

_MARKDOWN, _TEXT = (".md", ".markdown", ".mdx"), (".txt", ".text", ".rst")
# About the 256 tokens that the default teachers read.
_MOST_CHARACTERS = 1000
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:).*?\n---(\n|$)", re.DOTALL)


class Documents:
    """The documents among some files and folders. Other files are counted in a warning.

    Args:
        root: The folder that a collection's paths start from, if it has one already.
        indexed: That collection's paths. They are read only if its folder is gone.

    Attributes:
        root: That folder, or else the nearest one that holds all that is `given`.
        files: Each document's file, by its `path`.
    """

    def __init__(
        self,
        given: list[FilePath],
        options: ReadOptions,
        root: str | None = None,
        indexed: Iterable[str] = (),
    ) -> None:
        if not given:
            raise InputError("`documents` takes files and folders")
        self.files: dict[str, Path] = {}
        self._options = options
        places = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100 - links stay
        folders = [path.resolve() if path.is_dir() else path.parent.resolve() for path in places]
        self.root, others, known = root or os.path.commonpath(folders), [], set[str]()
        if not Path(self.root).is_dir():
            known = set(indexed)
            self.root = _moved_root(folders, known) or self.root
        for place, folder in zip(places, folders, strict=True):
            for file in (Path(each.path) for each in find_files([place])):
                inside = file.relative_to(place) if place.is_dir() else Path(file.name)
                if file.suffix.lower() in _MARKDOWN + _TEXT:
                    self._add(file, folder, inside, known)
                else:
                    others.append(file.name)
        if not self.files:
            endings = ", ".join(_MARKDOWN + _TEXT)
            raise InputError(f"there is no document to read: no file ends in {endings}")
        if others:
            options.warn(
                f"skipped {len(others):,} file{'s' * (len(others) > 1)} of other kinds than "
                f"Markdown and text, such as {display_name(others[0])}"
            )

    def _add(self, file: Path, folder: Path, inside: Path, known: set[str]) -> None:
        if is_within := folder.is_relative_to(self.root):
            inside = folder.relative_to(self.root) / inside
        path = whole_characters(inside.as_posix())
        if path in known and not is_within:
            raise InputError(
                f"the indexed folder {self.root} is gone, so it cannot be told whether {file} is "
                f"its {path!r}; put the folder back, or index it again from where it is now"
            )
        # A file from elsewhere must not replace the passages of its namesake.
        for other in (self.files.setdefault(path, file), Path(self.root, inside)):
            if other.exists() and not other.samefile(file):
                raise InputError(
                    f"{file} and {other} would both have the path {path!r}; rename one"
                )

    def batches(self) -> Iterator[list[Record]]:
        """Yield the passages, each with its `id`, `path`, `heading` and `text`."""
        records = (
            Record(
                {"id": f"{path}#{number}", "path": path, "heading": heading, "text": text},
                "passage",
                number,
                display_name(file),
            )
            for path, file in self.files.items()
            for number, (heading, text) in enumerate(self._passages(file), 1)
        )
        while batch := list(itertools.islice(records, ROWS_AT_ONCE)):
            yield batch

    def _passages(self, file: Path) -> Iterator[tuple[str, str]]:
        encoding, errors = self._options.encoding, self._options.errors
        with open_binary(file) as stream:
            text = "".join(decode(read_chunks(stream), display_name(file), encoding, errors))
        if file.suffix.lower() in _TEXT:
            yield from (("", passage) for passage in TextSplitter(_MOST_CHARACTERS).chunks(text))
            return
        splitter = MarkdownSplitter(_MOST_CHARACTERS)
        for heading, body in _sections(text):
            # A heading with nothing under it is a passage too, so that it can be found.
            for passage in splitter.chunks(body) or [""] * bool(heading):
                yield heading, passage


def _moved_root(folders: list[Path], paths: set[str]) -> str | None:
    """Find the one folder, among these and those above them, that has most of the `paths`."""
    above = {each for folder in folders for each in (folder, *folder.parents)}
    found = [x for x in above if 2 * sum(Path(x, path).is_file() for path in paths) > len(paths)]
    return str(found[0]) if len(found) == 1 else None


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Cut Markdown at its headings, into (heading, the text under it)."""
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
    lines, heading, start = text.split("\n"), "", 0
    for token, content in itertools.pairwise(MarkdownIt().parse(text)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            yield heading, "\n".join(lines[start : token.map[0]])
            heading, start = _plain(content), token.map[1]
    yield heading, "\n".join(lines[start:])


def _plain(inline: Token) -> str:
    parts = (x for x in inline.children or [] if x.type != "html_inline")
    return "".join(" " if part.type == "softbreak" else part.content for part in parts).strip()
