"""The texts or records of an input: its lines, or the chosen fields of its tables."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gramvec._base.errors import InputError
from gramvec._io.archives import Member, read_members
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.decompression import head_of
from gramvec._io.fields import FieldTexts
from gramvec._io.sources import Input, classify, find_files
from gramvec._io.tables import frames
from gramvec._io.tables.parquet import is_parquet
from gramvec._io.tables.reader import (
    ITEMS,
    guess_table,
    item_records,
    member_records,
    member_text,
    starts_like_markup,
)
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, Record, no_such_field
from gramvec._io.tables.values import whole_characters
from gramvec._io.textfiles import STANDARD_INPUT, FilePath, display_name, line_batches

# Past these, a corpus of many files is searched for markup only in those that open with a tag.
FILES_INSPECTED = 100

_LINE_FIELD = "text"
_CHARACTERS_AT_ONCE = 1 << 18
_HEAD_CHARACTERS = 1 << 14
# Not <unk>, <s> or </s>, which prepared corpora use as words.
_MARKUP = re.compile(
    r"""</(?!s>)\w[\w:-]*> | <\w[\w:-]*\s+[\w:-]+=["'] | <br\s*/?>
        | &(?:amp|lt|gt|quot|nbsp|\#\d+|\#x[\da-f]+);""",
    re.VERBOSE | re.IGNORECASE,
)
_LEAST_MARKUP, _MOST_CHARACTERS_TO_A_TAG = 5, 1000


def read_texts(
    source: Input,
    *,
    field: str | Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
) -> Iterator[list[str]]:
    """Read a text from each line or record, in batches for `Model.embed`.

    A record without text gives "", so that rows stay aligned. A batch never waits for more input,
    so a program may send a line at a time through a pipe.

    Args:
        source: Files, folders, archives, "-" for standard input, a data frame, or an iterable.
        field: The field of each record that holds its text, or several.
        sheet: The sheet to read, if several of a workbook have these fields.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.

    Example:
        for texts in gramvec.read_texts("products.csv", field="title"):
            vectors = model.embed(texts)
    """
    reading = ReadOptions(field_names(field), encoding, encoding_errors, sheet, row_by_row=True)
    return text_batches(*classify(source), reading)


def text_batches(
    paths: list[FilePath], items: Iterable[Any], reading: ReadOptions
) -> Iterator[list[str]]:
    """Do `read_texts` for what `classify` returned."""
    reader = TextReader(reading)
    for member in _members(paths):
        for texts in reader.batches(member):
            for start in range(0, len(texts), ROWS_AT_ONCE):
                yield texts[start : start + ROWS_AT_ONCE]
    yield from reader.item_batches(items)
    reader.finish()


def record_batches(
    paths: list[FilePath], items: Iterable[Any], reading: ReadOptions
) -> Iterator[list[Record]]:
    """Read the records of what `classify` returned. Without fields, each line is a record's text.

    A table that lacks a field is refused, but a JSON object may lack it: see `FieldTexts`.
    """
    records: Iterator[Record]
    if reading.fields:
        batches = (batch for each in _members(paths) for batch in member_records(each, reading))
        records = itertools.chain(
            itertools.chain.from_iterable(batches), item_records(items, reading)
        )
    else:
        lines = enumerate(itertools.chain.from_iterable(text_batches(paths, items, reading)), 1)
        records = (Record({_LINE_FIELD: line}, "line", at, "the input") for at, line in lines)
    while batch := list(itertools.islice(records, ROWS_AT_ONCE)):
        yield batch


def searched_fields(reading: ReadOptions) -> list[str]:
    """The fields that hold the text in what `record_batches` yields."""
    return list(reading.fields or [_LINE_FIELD])


def _members(paths: list[FilePath]) -> Iterator[Member]:
    for file in find_files(paths):
        yield from read_members(file.path)


class TextReader:
    """Reads the files or items of one source, and warns once of each thing that seems amiss."""

    def __init__(self, reading: ReadOptions) -> None:
        self.reading = reading
        self.fields = FieldTexts(reading)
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
            if len(columns := frames.columns_of(items)) != 1:
                problem = f"{frames.FRAME} has {len(columns)} columns"
                raise no_such_field(problem, columns, self.reading.argument)
            [items] = columns.values()
        name = getattr(items, "name", None)
        if frames.is_column(items) and (not fields or fields == (str(name),)):
            name = str(name or _LINE_FIELD)
            self.fields = FieldTexts(dataclasses.replace(self.reading, fields=(name,)))
            return self.record_texts(frames.read_columns({name: items}, "the column"), ITEMS)
        if fields:
            texts = map(self.fields.text, item_records(items, self.reading))
        else:
            texts = map(self._line, items, itertools.count())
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
        if member.is_workbook or is_parquet(head_of(member.stream)):
            # Their readers refuse to go without fields, and list those that the file has.
            next(member_records(member, self.reading))
        pieces = member_text(member, self.reading)
        self._inspect(head := next(pieces, ""), member.name, member.path)
        return itertools.chain([head], pieces)

    def _line(self, item: Any, index: int) -> str:
        """The text of a string, or of a list of tokens."""
        if not isinstance(item, str):
            place = f"item {index} of {ITEMS}"
            if isinstance(item, Mapping):
                raise no_such_field(f"{place} is a record", item, self.reading.argument)
            try:
                item = " ".join(item)
            except TypeError:
                raise InputError(
                    f"{place} is of type {type(item).__name__}; pass each line as a string or as "
                    "a list of strings"
                ) from None
        return item if item.isascii() else whole_characters(item.removeprefix("\ufeff"))

    def _inspecting(self, batches: Iterator[list[str]], name: str) -> Iterator[list[str]]:
        if first := next(batches, None):
            self._inspect(as_lines(first), name, "")
            yield first
            yield from batches

    def _inspect(self, text: str, name: str, path: str) -> None:
        """Point out markup, and a table that is about to be read as lines. Refuse a certain one."""
        self._inspected += 1
        head = text[:_HEAD_CHARACTERS]
        if self._inspected <= FILES_INSPECTED or head.startswith("<"):
            self._warn("markup", _markup_in(head, name))
        if self.fields.records or not (table := guess_table(head, path)):
            return
        kind, columns = table
        # A program that pipes in its users' texts must not be stopped by one that is JSON.
        is_answered = self.reading.row_by_row and path == display_name(STANDARD_INPUT)
        if kind and path and not is_answered:
            raise no_such_field(f"{name} is {kind}", columns, self.reading.argument)
        problem = f"{name} looks like a table, but is read as plain text, with any header and ids"
        self._warn("table", str(no_such_field(problem, columns, self.reading.argument)))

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


def _markup_in(head: str, name: str) -> str | None:
    """Say so if text that starts with `head` is HTML or XML."""
    found = _MARKUP.findall(head)
    is_dense = len(found) >= max(_LEAST_MARKUP, len(head) // _MOST_CHARACTERS_TO_A_TAG)
    if not (start := starts_like_markup(head)) and not is_dense:
        return None
    example = start[1] if start else found[0]
    remedy = "extract the text first"
    if example.startswith("<doc"):
        remedy = "run WikiExtractor with its JSON output, and pass `field='text'`"
    return f"{name} holds markup, such as {example!r}, whose tags are read as words; {remedy}"
