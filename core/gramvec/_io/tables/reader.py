"""Telling the formats of tables apart, and reading each with its reader."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from gramvec._base.errors import InputError
from gramvec._io.archives import Member
from gramvec._io.decompression import head_of
from gramvec._io.tables import json_records
from gramvec._io.tables.csv_records import csv_columns, has_csv_name, read_csv
from gramvec._io.tables.excel import read_workbook
from gramvec._io.tables.frames import is_frame, read_frame
from gramvec._io.tables.header import HEAD_ROWS
from gramvec._io.tables.parquet import is_parquet, read_parquet
from gramvec._io.tables.record import ReadOptions, Record
from gramvec._io.textfiles import decode, read_chunks

ITEMS = "the corpus"

# Many sites export a web page, whole or in part, under the name of an Excel file.
starts_like_markup = re.compile(
    r"\s*(<(\?xml|!doctype|doc\s+id=|(html|mediawiki|head|body|meta|style|table)\b)"
    r"|MIME-Version: 1.0\s+X-Document-Type)",
    re.IGNORECASE,
).match

_HEAD_CHARACTERS = 64
_LEAST_TABLE_LINES = 4
_is_column_name = re.compile(r"(?![\d.-]+$)\S{1,40}( \S{1,20}){0,3}(?<![.!?。])").fullmatch
# Cells, as opposed to clauses: no space follows the separator.
_has_cells = re.compile(r"[^\t,;|]{0,40}([\t,;|](?! )[^\t,;|]{0,40})+").fullmatch


def member_records(member: Member, options: ReadOptions) -> Iterator[list[Record]]:
    """Yield a file's records in batches, which do not wait for more than a pipe holds."""
    if member.is_workbook:
        return read_workbook(member, options)
    if is_parquet(head_of(member.stream)):
        return read_parquet(member, options)
    head, rest = "", member_text(member, options)
    for piece in rest:
        head += piece
        if "\n" in (start := head.lstrip(" \t\n[{")) or len(start) > _HEAD_CHARACTERS:
            break
    pieces = itertools.chain([head], rest)
    if not head.strip():
        return iter(())
    if starts_like_markup(head):
        raise InputError(
            f"{member.name} is HTML or XML, whatever its name says, and has no fields to read; "
            "save a table from a spreadsheet program as .xlsx or CSV, or other text as JSON Lines"
        )
    if not is_json(head, member.path):
        return read_csv(pieces, member.name, options)
    is_lines = not json_records.spans_lines(head)
    read = json_records.read_json_lines if is_lines else json_records.read_json_values
    if json_records.has_json_lines_name(member.path) or head.lstrip()[0] == "[":
        return read(pieces, member.name)
    return json_records.refusing_a_whole_table(read(pieces, member.name), options.fields)


def item_records(items: Iterable[Any], options: ReadOptions) -> Iterator[Record]:
    """Yield the rows of a data frame, or dicts and strings of JSON as records."""
    if is_frame(items):
        yield from itertools.chain.from_iterable(read_frame(items, options))
        return
    source = "the input" if options.whole_records else ITEMS
    for index, item in enumerate(items):
        if not isinstance(item, str):
            yield json_records.as_record(item, "item", index, source)
        elif item.strip():
            yield json_records.parse_record(item.removeprefix("\ufeff"), "item", index, source)


def member_text(member: Member, options: ReadOptions) -> Iterator[str]:
    return decode(read_chunks(member.stream), member.name, options.encoding, options.errors)


def is_json(head: str, path: str) -> bool:
    return bool(json_records.starts_like_json(head) or json_records.has_json_name(path))


def guess_table(head: str, path: str) -> tuple[str, list[str]] | None:
    """Guess whether a text that starts with `head` is a table, and of which fields.

    The kind is "JSON" or "a table" where that is certain, and otherwise "".
    """
    # The last of several lines may be cut short.
    lines = [line for line in head.split("\n", HEAD_ROWS)[:-1] or [head] if line.strip()]
    opens_with_marks = all(line.lstrip()[0] in '{}[]"' for line in lines[:3])
    if is_json(head if opens_with_marks else "", path):
        names: dict[str, object] = {}
        with contextlib.suppress(InputError):  # The head ends anywhere.
            for batch in json_records.read_json_values(head.splitlines(), ""):
                for record in batch:
                    names.update(record.fields)
        return "JSON", list(names)
    if lines and has_csv_name(path):
        # A file without a header has no field to name.
        columns = csv_columns(lines)
        return "a table" * (len(columns) > 1 and all(map(_is_column_name, columns))), columns
    if len(set(lines)) >= _LEAST_TABLE_LINES and _has_cells(lines[0]):
        columns = csv_columns(lines, least_share=0.95)
        return ("", columns) if len(columns) > 1 else None
    return None
