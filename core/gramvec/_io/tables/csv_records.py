"""The rows of CSV and TSV files. The separator is the one under which a header is found."""

import collections
import contextlib
import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.tables.header import (
    HEAD_ROWS,
    Row,
    find_header,
    likely_columns,
    named_rows,
    no_header,
)
from gramvec._io.tables.record import LONGEST_RECORD, ReadOptions, Record
from gramvec._io.textfiles import line_batches

# For a table of one column, whose cells may hold any of the others unquoted.
_NO_SEPARATOR = "\0"
_SEPARATORS = _NO_SEPARATOR + "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^" ])"?[\s,;]*', re.IGNORECASE)

has_csv_name = re.compile(r"\.[ct]sv(\.(gz|bz2|xz|zst))?$", re.IGNORECASE).search


class Layout(NamedTuple):
    """How the file `name` is cut into rows of `width` cells."""

    separator: str
    width: int
    name: str
    warn: Callable[[str], None]


def read_csv(pieces: Iterable[str], name: str, options: ReadOptions) -> Iterator[list[Record]]:
    """Yield the records under the header, without waiting for more than a pipe holds."""
    batches = line_batches(pieces)
    lines: list[str] = []
    while len(lines) < HEAD_ROWS and (batch := next(batches, None)):
        lines += batch
        headers = {
            separator: header
            for separator, rows in _first_rows(lines).items()
            if (header := find_header(rows, options, name))
        }
        if headers:
            separator = min(headers, key=lambda x: (headers[x].number, -len(headers[x].cells)))
            above = headers[separator].number - 1
            layout = Layout(separator, len(headers[separator].cells), name, options.warn)
            rows = read_rows(itertools.chain([lines[above:]], batches), layout, above)
            header, *first = next(rows)
            return named_rows(header, itertools.chain([first], rows), options, name, "line")
    raise no_header(csv_columns(lines), options, name)


def csv_columns(lines: Sequence[str], least_share: float = 0.6) -> list[str]:
    """Guess the names of the columns, for messages. Most rows must have the same several cells."""
    for rows in _first_rows(lines).values():
        rows = [row for row in rows if row.filled]
        # The later rows, since a title may stand above the header.
        widths = [len(row.cells) for row in rows[len(rows) // 2 :]]
        width = max(widths, key=widths.count, default=0)
        if width > 1 and widths.count(width) >= least_share * len(widths):
            return likely_columns([row for row in rows if len(row.cells) == width])
    return [line.strip() for line in lines if line.strip()][:1]


def _first_rows(lines: Sequence[str]) -> dict[str, list[Row]]:
    """The first rows as each separator cuts them, or as the one that a `sep=` line names."""
    lines, separators = [line + "\n" for line in lines[:HEAD_ROWS]], _SEPARATORS
    if lines and (stated := _SEPARATOR_LINE.fullmatch(lines[0])):
        separators, lines[0] = stated[1], "\n"
    cuttings: dict[str, list[Row]] = {separator: [] for separator in separators}
    for separator, rows in cuttings.items():
        reader, done = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
        with contextlib.suppress(csv.Error):
            for cells in reader:
                rows.append(Row(done + 1, cells))
                done = reader.line_num
    return cuttings


class _Lines:
    """Hands lines to `csv.reader`, and keeps those of the present row so that it can be retried."""

    def __init__(self, batches: Iterator[list[str]], done: int) -> None:
        self.number = done + 1  # The line on which the present row starts.
        self.waiting: collections.deque[str] = collections.deque()
        self.taken: list[str] = []
        self._batches = batches

    def __iter__(self) -> Iterator[str]:
        while self.waiting or self._read_on():
            self.taken.append(line := self.waiting.popleft())
            yield line + "\n"

    def _read_on(self) -> bool:
        self.waiting.extend(next(self._batches, []))
        return bool(self.waiting)

    def give_back(self, kept: int) -> None:
        self.waiting.extendleft(reversed(self.taken[kept:]))
        del self.taken[kept:]


def read_rows(batches: Iterator[list[str]], layout: Layout, done: int = 0) -> Iterator[list[Row]]:
    """Cut batches of lines into batches of rows. `done` lines of the file come before them."""
    # The limit is the whole process's, and by default shorter than many a document.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    lines, rows = _Lines(batches, done), []
    for cells in _cells(lines, layout):
        rows.append(Row(lines.number, cells))
        lines.number += len(lines.taken)
        lines.taken.clear()
        if not lines.waiting:
            yield rows
            rows = []


def _cells(lines: _Lines, layout: Layout) -> Iterator[list[str]]:
    separator, width, name, warn = layout
    while True:
        try:
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
                is_suspect = separator == "\t" and (len(lines.taken) > 1 or len(cells) < width)
                if is_suspect and all(line.count("\t") == width - 1 > 0 for line in lines.taken):
                    if len(lines.taken) > 1:
                        warn(
                            f"the quote on line {lines.number:,} of {name} is read as text, "
                            f"since it would join {len(lines.taken):,} whole rows into one"
                        )
                    break
                yield cells
            else:
                return
        except csv.Error as error:
            if separator not in ("\t", _NO_SEPARATOR):
                raise InputError(
                    f"line {lines.number:,} of {name} has a quote that is not closed where its "
                    f'cell ends ({error}); write a quote inside a cell as ""'
                ) from None
        # Most programs other than spreadsheets write TSV without quoting: this quote is text.
        lines.give_back(1)
        yield lines.taken[0].split(separator)
