"""The rows of CSV, TSV and Markdown tables. The separator is the one that gives a header."""

import collections
import contextlib
import csv
import itertools
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gramvec._base.arrays import spans
from gramvec._base.errors import InputError
from gramvec._io.tables.formulas import unguarded
from gramvec._io.tables.header import (
    HEAD_ROWS,
    Row,
    find_header,
    likely_columns,
    named_rows,
    no_header,
)
from gramvec._io.tables.record import LONGEST_RECORD, ReadOptions, Record, tuples_of
from gramvec._io.textfiles import line_batches

# For a table of one column, whose cells may hold any of the others unquoted.
_NO_SEPARATOR = "\0"
_SEPARATORS = _NO_SEPARATOR + "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^" ])"?[\s,;]*', re.IGNORECASE)
_INCHES = re.compile(r"(?<![\d.])\d{1,3}(\.\d+)?$")
_LINES_AT_ONCE = 128
_BAR, _CELLS = re.compile(r"(?<!\\)\|"), operator.attrgetter("cells")
_is_rule = re.compile(r"(?=.*--)[-:|+ ]+").fullmatch  # under the header of a Markdown table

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
            if (header := find_header(rows, options, name, "line"))
        }
        if headers:
            separator = min(headers, key=lambda x: (headers[x].number, -len(headers[x].cells)))
            above, width = headers[separator].number - 1, len(headers[separator].cells)
            lines = lines[above:] + (next(batches, []) if len(lines) == above + 1 else [])
            if separator == "|" and len(lines) > 1 and _is_rule(lines[1]):
                rows = _markdown_rows(itertools.chain([lines], batches), above)
            else:
                if separator not in (_NO_SEPARATOR, "\t") or (separator == "\t" and ".csv" in name):
                    options.style.separator = separator
                layout = Layout(separator, width, name, options.warn)
                rows = read_rows(itertools.chain([lines], batches), layout, above)
            header, *first = next(rows)
            return named_rows(header, itertools.chain([first], rows), options, name, "line")
    raise no_header(csv_columns(lines), options, name)


def _markdown_rows(batches: Iterable[list[str]], done: int) -> Iterator[list[Row]]:
    """Cut a Markdown table, whose cells are padded and never quoted. Its rule is no row."""
    numbers, rule = itertools.count(done + 1), done + 2
    for lines in batches:
        yield [
            Row(number, [cell.strip().replace("\\|", "|") for cell in _BAR.split(line)])
            for line, number in zip(lines, numbers, strict=False)
            if number != rule
        ]


def _unguarded(rows: list[Row]) -> list[Row]:
    if "\n'" not in "\n" + "\n".join(itertools.chain.from_iterable(map(_CELLS, rows))):
        return rows
    return [Row(number, list(map(unguarded, cells))) for number, cells in rows]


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
    return {separator: _unguarded(rows) for separator, rows in cuttings.items()}


class _Lines:
    """Hands lines to `csv.reader`, and keeps those of the present row so that it can be retried."""

    def __init__(self, batches: Iterator[list[str]], done: int) -> None:
        self.number = done + 1  # The line on which the present row starts.
        self.waiting: collections.deque[str] = collections.deque()
        self.taken: list[str] = []
        # With fewer objects alive at once, Python's garbage collector hardly runs.
        self._batches = (each[a:b] for each in batches for a, b in spans(len(each), _LINES_AT_ONCE))

    def __iter__(self) -> Iterator[str]:
        while self.waiting or self.read_on():
            self.taken.append(line := self.waiting.popleft())
            yield line + "\n"

    def read_on(self) -> bool:
        self.waiting.extend(next(self._batches, []))
        return bool(self.waiting)

    def give_back(self, kept: int) -> None:
        self.waiting.extendleft(reversed(self.taken[kept:]))
        del self.taken[kept:]


def read_rows(batches: Iterator[list[str]], layout: Layout, done: int = 0) -> Iterator[list[Row]]:
    """Cut batches of lines into batches of rows. `done` lines of the file come before them."""
    # The limit is the whole process's, and by default shorter than many a document.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    lines = _Lines(batches, done)
    careful = _cells(lines, layout)
    while lines.read_on():
        has_quote = "'" in "".join(lines.waiting)
        rows = _plain_rows(lines, layout)
        may_have_guards = has_quote or not rows  # The loop below may read further lines.
        while lines.waiting:
            cells = next(careful)
            rows.append(Row(lines.number, cells))
            lines.number += len(lines.taken)
            lines.taken.clear()
        yield _unguarded(rows) if may_have_guards else rows


def _plain_rows(lines: _Lines, layout: Layout) -> list[Row]:
    """Take all the waiting lines if each is a whole row, as most are, and otherwise none."""
    reader = csv.reader(
        lines.waiting, delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    try:
        cells = list(reader)
    except csv.Error:
        return []
    if len(cells) < len(lines.waiting) or min(map(len, cells)) < layout.width:
        return []
    rows = tuples_of(Row, enumerate(cells, lines.number))
    lines.number += len(rows)
    lines.waiting.clear()
    return rows


def _cells(lines: _Lines, layout: Layout) -> Iterator[list[str]]:
    separator, width, name, _ = layout
    space_after_quote = re.compile(f'(?<=") +(?={re.escape(separator)}|$)')
    has_joined = False
    while True:
        try:
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
                if len(lines.taken) > 1 or (separator == "\t" and len(cells) < width):
                    if _is_quote_text(cells, lines, layout, has_joined):
                        break
                    has_joined |= len(lines.taken) > 1
                yield cells
            else:
                return
        except csv.Error as error:
            if (mended := space_after_quote.sub("", lines.taken[-1])) != lines.taken[-1]:
                lines.taken[-1] = mended
                lines.give_back(0)
                continue
            if separator not in ("\t", _NO_SEPARATOR):
                raise InputError(
                    f"line {lines.number:,} of {name} has a quote that is not closed where its "
                    f'cell ends ({error}); write a quote inside a cell as ""'
                ) from None
        # Most programs other than spreadsheets write TSV without quoting: this quote is text.
        lines.give_back(1)
        yield lines.taken[0].split(separator)


def _is_quote_text(cells: list[str], lines: _Lines, layout: Layout, has_joined: bool) -> bool:
    """Judge a pair of quotes that joins cells or lines. Refuse one that seems to swallow rows.

    `has_joined` says that the file has had a cell of several lines before.
    """
    separator, width, name, warn = layout
    span = f"lines {lines.number:,} to {lines.number + len(lines.taken) - 1:,} of {name}"
    rows = [line.split(separator) for line in separator.join(cells).split("\n")]
    # A whole row has all the cells, and starts with a number if the first one does.
    whole = sum(len(row) == width and row[0].isdigit() == cells[0].isdigit() for row in rows)
    if separator == "\t" and whole == len(rows) and width > 1:
        if len(rows) > 1:
            warn(f"the quotes on {span} are read as text, since they would join whole rows")
        return True
    joined = next((cell for cell in cells if "\n" in cell), '"')
    # A writer that doubles quotes leaves no stray ones.
    if '"' in joined or 2 * whole <= len(rows):
        return False
    # Any one of these signs is common in a true cell of several lines.
    signs = [not has_joined, _INCHES.search(joined), width > 1 and f"{separator} " not in joined]
    if sum(map(bool, signs)) > 1:
        raise InputError(
            f"a pair of quotes makes one cell of {span}, which look like whole rows; write a quote "
            'that is text as "" inside a quoted cell, or else save the table as .xlsx or JSON'
        )
    if width == 1 and not has_joined:
        warn(f"a pair of quotes makes one cell of {span}; remove it if each line is a row")
    return False
