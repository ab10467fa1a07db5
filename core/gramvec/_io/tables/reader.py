"""Whole records from any source, each with its place."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from gramvec._io.archives import Member, read_members
from gramvec._io.decompression import head_of
from gramvec._io.sources import find_files
from gramvec._io.tables import json_records
from gramvec._io.tables.csv_header import has_table_name
from gramvec._io.tables.csv_records import read_csv
from gramvec._io.tables.frames import is_frame, read_frame
from gramvec._io.tables.parquet import is_parquet, read_parquet
from gramvec._io.tables.record import ReadOptions, Record
from gramvec._io.textfiles import FilePath, decode, read_chunks

ITEMS = "the corpus"

_HEAD_CHARACTERS = 64


def read_records(
    paths: list[FilePath], items: Iterable[Any], reading: ReadOptions
) -> Iterator[Record]:
    """Yield the records of what `classify` returned: files, a data frame or dicts.

    `reading.fields` must name a field. A table that lacks it is refused, but a JSON object may
    lack it: see `FieldTexts`.
    """
    for file in find_files(paths):
        for member in read_members(file.path):
            yield from itertools.chain.from_iterable(member_records(member, reading))
    yield from item_records(items, reading)


def member_records(member: Member, reading: ReadOptions) -> Iterator[list[Record]]:
    """Yield a file's records in batches, which do not wait for more than a pipe holds."""
    if is_parquet(head_of(member.stream)):
        return read_parquet(member, reading)
    head, pieces = peek_text(member_text(member, reading))
    if not head.strip():
        return iter(())
    if not is_json(head, member.path):
        return read_csv(pieces, member.name, reading)
    if json_records.is_json_lines(head):
        return json_records.read_json_lines(pieces, member.name)
    return json_records.read_json_values(pieces, member.name)


def item_records(items: Iterable[Any], reading: ReadOptions) -> Iterator[Record]:
    """Yield the rows of a data frame, or dicts and strings of JSON as records."""
    if is_frame(items):
        yield from itertools.chain.from_iterable(read_frame(items, reading))
        return
    for index, item in enumerate(items):
        if not isinstance(item, str):
            yield json_records.as_record(item, "item", index, ITEMS)
        elif item.strip():
            yield json_records.parse_record(item.removeprefix("\ufeff"), "item", index, ITEMS)


def member_text(member: Member, reading: ReadOptions) -> Iterator[str]:
    return decode(read_chunks(member.stream), member.name, reading.encoding, reading.errors)


def peek_text(pieces: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Return the start of a text, past any blank lines, and all of its pieces."""
    head = ""
    for piece in pieces:
        head += piece
        if "\n" in (start := head.lstrip()) or len(start) > _HEAD_CHARACTERS:
            break
    return head, itertools.chain([head], pieces)


def is_json(head: str, path: str) -> bool:
    """Tell JSON from CSV in a file that is known to hold records."""
    if json_records.starts_like_json(head) or json_records.has_json_name(path):
        return True
    start = head.lstrip()
    # A title above a table may well open with a bracket, as in "[Draft] Prices".
    opens_json = start[:1] == "{" or (start[:1] == "[" and start[1:].lstrip()[:1] in "{]")
    return opens_json and not has_table_name(path)
