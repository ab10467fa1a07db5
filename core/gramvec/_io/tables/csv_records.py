"""The rows of CSV and TSV files."""

import collections
import csv
import io
from collections.abc import Iterable, Iterator

from gramvec._base.errors import InputError
from gramvec._io.tables.csv_header import HEAD_LINES, NO_SEPARATOR, Row, find_header, no_header
from gramvec._io.tables.record import LONGEST_RECORD, ReadOptions, Record, distinct_names
from gramvec._io.textfiles import line_batches


def read_csv(pieces: Iterable[str], name: str, reading: ReadOptions) -> Iterator[list[Record]]:
    """Yield the rows under the header, but not empty ones, or empty cells under no name."""
    # The limit is the whole process's, and by default shorter than many a document.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    lines = _Lines(line_batches(_with_plain_line_ends(pieces)))
    header = _take_header(lines, name, reading)
    names, batch = distinct_names(header.cells), []
    unnamed = [new for new, old in zip(names, header.cells, strict=True) if not old]
    gap, may_warn = 0, reading.row_by_row
    for number, cells in _rows(lines, header.separator, name):
        # A table of one column writes an empty text as "", to tell it from an empty row.
        if any(map(str.strip, cells)) or (header.separator == NO_SEPARATOR and cells == [""]):
            if len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
                raise InputError(
                    f"line {number:,} of {name} has {len(cells)} cells, and the header "
                    f"{len(names)}; put quotes around a text that holds {header.separator!r}"
                )
            if header.separator == "\t" and _are_whole_rows(lines.taken, len(names)):
                reading.warn(
                    f"the quote on line {number:,} of {name} joins {len(lines.taken)} lines into "
                    "one record; if each is a record of its own, remove that quote"
                )
            fields = dict(zip(names, cells, strict=False))
            for column in unnamed:
                if not fields.get(column, "").strip():
                    fields.pop(column, None)
            batch.append(Record(fields, "line", number, name))
            if gap and may_warn:
                reading.warn(f"empty rows are passed over, the first on line {gap:,} of {name}")
                may_warn = False
        else:
            gap = gap or number
        if not lines.waiting:
            yield batch
            batch = []


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Tell whether each of the several lines of a TSV record has a row's number of cells."""
    return len(lines) > 1 and all(line.count("\t") == width - 1 > 0 for line in lines)


def _with_plain_line_ends(pieces: Iterable[str]) -> Iterator[str]:
    """Turn CRLF into LF, and CR too, with which spreadsheets on a Mac may end lines."""
    translator = io.IncrementalNewlineDecoder(None, translate=True)
    for piece in pieces:
        yield translator.decode(piece)
    yield translator.decode("", final=True)


class _Lines:
    """Hands lines to `csv.reader`, and keeps those of the current row."""

    def __init__(self, batches: Iterator[list[str]]) -> None:
        self.waiting: collections.deque[str] = collections.deque()
        self.taken: list[str] = []
        self.done = 0
        self._batches = batches

    def read_on(self) -> bool:
        batch = next(self._batches, [])
        self.waiting.extend(batch)
        return bool(batch)

    def __iter__(self) -> Iterator[str]:
        while self.waiting or self.read_on():
            self.taken.append(line := self.waiting.popleft())
            yield line + "\n"


def _take_header(lines: _Lines, name: str, reading: ReadOptions) -> Row:
    while len(lines.waiting) < HEAD_LINES and lines.read_on():
        if header := find_header(list(lines.waiting), reading, name):
            for _ in range(header.end):
                lines.waiting.popleft()
            lines.done = header.end
            return header
    raise no_header(list(lines.waiting), reading, name)


def _rows(lines: _Lines, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and its cells."""
    while True:
        try:
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
                yield lines.done + 1, cells
                lines.done += len(lines.taken)
                lines.taken.clear()
        except csv.Error as error:
            if separator not in ("\t", NO_SEPARATOR):
                raise InputError(
                    f"line {lines.done + 1:,} of {name} has a quote that is not closed where its "
                    f'cell ends ({error}); write a quote inside a cell as ""'
                ) from None
        else:
            return
        # Most programs other than spreadsheets write TSV without quoting: this quote is text.
        first, *rest = lines.taken
        lines.waiting.extendleft(reversed(rest))
        lines.taken.clear()
        lines.done += 1
        yield lines.done, first.split(separator)
