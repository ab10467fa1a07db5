"""The texts of a source: its lines, or the chosen fields of its records."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gramvec._base.errors import InputError
from gramvec._io import plain_text
from gramvec._io.archives import Member, read_members
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.decompression import head_of
from gramvec._io.fields import FieldTexts, whole_characters
from gramvec._io.sources import Input, classify, find_files
from gramvec._io.tables import frames
from gramvec._io.tables.parquet import is_parquet, parquet_columns
from gramvec._io.tables.reader import ITEMS, item_records, member_records, member_text
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, Record, no_such_field
from gramvec._io.textfiles import STANDARD_INPUT, FilePath, display_name, line_batches

_CHARACTERS_AT_ONCE = 1 << 18
# Past these, a corpus of many small files is searched for markup only in those that open with it.
FILES_INSPECTED = 100


def read_texts(
    source: Input,
    *,
    field: str | Sequence[str] | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
) -> Iterator[list[str]]:
    """Read a text from each line or record, in batches for `Model.embed`.

    A record without text gives "", so that rows stay aligned. A batch never waits for more input,
    so a program may send a line at a time through a pipe.

    Args:
        source: Files, folders, archives, "-" for standard input, a data frame, or an iterable.
        field: The field of each record that holds its text, or several.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.

    Example:
        for texts in gramvec.read_texts("products.csv", field="title"):
            vectors = model.embed(texts)
    """
    reading = ReadOptions(field_names(field), encoding, encoding_errors, row_by_row=True)
    return text_batches(*classify(source), reading)


def text_batches(
    paths: list[FilePath], items: Iterable[Any], reading: ReadOptions
) -> Iterator[list[str]]:
    """Do `read_texts` for what `classify` returned."""
    reader = TextReader(reading)
    for file in find_files(paths):
        for member in read_members(file.path):
            for texts in reader.batches(member):
                for start in range(0, len(texts), ROWS_AT_ONCE):
                    yield texts[start : start + ROWS_AT_ONCE]
    yield from reader.item_batches(items)
    reader.finish()


class TextReader:
    """Reads the files or items of one source, and warns once of each thing that seems amiss."""

    def __init__(self, reading: ReadOptions) -> None:
        self.reading = reading
        self.fields = FieldTexts(reading.fields)
        self._inspected = 0
        self._warned: set[str] = set()

    def pieces(self, member: Member) -> Iterator[str]:
        """Yield a file as running text, in which every record, and the file, ends a line."""
        if self.reading.fields:
            return map(as_lines, self.batches(member))
        return itertools.chain(self._plain_text(member), ["\n"])

    def batches(self, member: Member) -> Iterator[list[str]]:
        """Yield the text of each line or record of a file."""
        if self.reading.fields:
            return self.record_texts(member_records(member, self.reading), member.name)
        return line_batches(self._plain_text(member))

    def item_batches(self, items: Iterable[Any]) -> Iterator[list[str]]:
        """Yield the text of each row of a data frame or column, or of each item of an iterable."""
        fields = self.reading.fields
        if frames.is_frame(items) and not fields:
            names = frames.column_names(items)
            if len(names) != 1:
                raise no_such_field(
                    f"{frames.FRAME} has {len(names)} columns", names, self.reading.argument
                )
            items = frames.column_at(items, 0)
        name = getattr(items, "name", None)
        if frames.is_column(items) and (not fields or fields == (str(name),)):
            name = str(name or "text")
            self.reading = dataclasses.replace(self.reading, fields=(name,))
            self.fields = FieldTexts([name])
            return self.record_texts(frames.read_columns([items], [name], "the column"), ITEMS)
        if fields:
            texts = map(self.fields.text, item_records(items, self.reading))
        else:
            texts = map(_line, items, itertools.count(), itertools.repeat(self.reading.argument))
        return self._inspecting(_batched(texts), ITEMS)

    def record_texts(self, batches: Iterable[list[Record]], name: str) -> Iterator[list[str]]:
        """Yield the text of each record of the file `name`."""
        texts = (list(map(self.fields.text, batch)) for batch in batches if batch)
        return self._inspecting(texts, name)

    def finish(self) -> None:
        """Judge the source as a whole, once it has been read."""
        self.fields.check_fields()
        self._warn("gaps", self.fields.gaps())

    def _plain_text(self, member: Member) -> Iterator[str]:
        name, path = member.name, member.path
        if is_parquet(head_of(member.stream)):
            raise no_such_field(
                f"{name} is Parquet", parquet_columns(member), self.reading.argument
            )
        pieces = member_text(member, self.reading)
        head = next(pieces)
        if problem := plain_text.records_in(head, name, path, self.reading.argument):
            # A program that pipes in its users' texts must not be stopped by one that is JSON.
            if not (self.reading.row_by_row and path == display_name(STANDARD_INPUT)):
                raise InputError(problem)
            self._warn("table", problem)
        if self._inspected < FILES_INSPECTED:
            self._warn("table", plain_text.table_in(head, name, path, self.reading.argument))
        self._inspect(head, name)
        return itertools.chain([head], pieces)

    def _inspecting(self, batches: Iterator[list[str]], name: str) -> Iterator[list[str]]:
        if first := next(batches, None):
            head = as_lines(first)
            self._inspect(head, name)
            if not self.reading.fields:
                self._warn("table", plain_text.records_in(head, name, "", self.reading.argument))
                self._warn("table", plain_text.table_in(head, name, "", self.reading.argument))
            yield first
            yield from batches

    def _inspect(self, head: str, name: str) -> None:
        self._inspected += 1
        is_due = self._inspected <= FILES_INSPECTED or head.startswith("<")
        if is_due and "markup" not in self._warned:
            self._warn("markup", plain_text.markup_in(head, name))

    def _warn(self, kind: str, message: str | None) -> None:
        if message and kind not in self._warned:
            self._warned.add(kind)
            self.reading.warn(message)


def as_lines(texts: list[str]) -> str:
    return "\n".join(texts) + "\n"


def _batched(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, length = [], 0
    for text in texts:
        batch.append(text)
        length += len(text)
        if length >= _CHARACTERS_AT_ONCE or len(batch) == ROWS_AT_ONCE:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _line(item: Any, index: int, argument: str) -> str:
    """The text of a string, or of a list of tokens."""
    if not isinstance(item, str):
        if isinstance(item, Mapping):
            raise no_such_field(f"item {index} of {ITEMS} is a record", item, argument)
        try:
            item = " ".join(item)
        except TypeError:
            raise InputError(
                f"item {index} of {ITEMS} is of type {type(item).__name__}; pass each line as a "
                "string or as a list of strings"
            ) from None
    return item if item.isascii() else whole_characters(item.removeprefix("\ufeff"))
