"""Finding the header of a CSV file, and with it the separator.

Nothing is inferred from the data: the header is the row that holds the names the user gave.
"""

import csv
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.tables.record import ReadOptions, check_columns, no_such_field

HEAD_LINES = 40
# For a table of one column, whose cells may hold any of the others unquoted.
NO_SEPARATOR = "\0"

_SEPARATORS = "\t,;|"
_MOST_TITLE_ROWS = 10
_NAME = re.compile(r"\.[ct]sv(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)


class Row(NamedTuple):
    """One of a file's first rows, as `separator` cuts it. It ends on line `end`."""

    cells: list[str]
    separator: str
    end: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def has_table_name(path: str) -> bool:
    return bool(_NAME.search(path))


def find_header(lines: Sequence[str], reading: ReadOptions, name: str) -> Row | None:
    """The first row of `lines` that has a cell for each of `fields`."""
    found = []
    for rows in _cuttings(lines, NO_SEPARATOR + _SEPARATORS):
        filled = [index for index, row in enumerate(rows) if row.filled][: _MOST_TITLE_ROWS + 1]
        found += [
            rows[index]
            for index in filled
            if set(reading.fields) <= set(rows[index].cells) and not _is_data(rows, index)
        ]
    if not found:
        return None
    header = min(found, key=lambda row: (row.end, -len(row.cells)))
    for row in found:
        if header.filled == 1 < row.filled and not "".join(lines[header.end : row.end - 1]).strip(
            _SEPARATORS
        ):
            raise InputError(
                f"line {header.end} or line {row.end} of {name} could be its header; if the first "
                "is a title, delete it, and otherwise put the second in quotes"
            )
    check_columns(header.cells, reading, name)
    return header


def _is_data(rows: list[Row], index: int) -> bool:
    """Tell a row that happens to hold a field's name: it stands right under one as wide."""
    above = itertools.takewhile(lambda row: row.filled, reversed(rows[:index]))
    return any(row.filled >= rows[index].filled > 1 for row in above)


def no_header(lines: Sequence[str], reading: ReadOptions, name: str) -> InputError:
    """Say which of `fields` the file lacks, and which it has."""
    columns = likely_columns(lines) or [line.strip() for line in lines if line.strip()][:1]
    missing = next((field for field in reading.fields if field not in columns), reading.fields[0])
    problem = f"{name} has no field {missing!r} in what looks like its header row"
    for row in itertools.chain.from_iterable(_cuttings(lines, _SEPARATORS)):
        if set(reading.fields) <= set(row.cells):
            problem += f" (if line {row.end} is the header, delete the rows above it)"
            break
    return no_such_field(problem, columns, reading.argument)


def likely_columns(lines: Sequence[str], least_share: float = 0.6) -> list[str]:
    """The names of the columns, if most of `lines` have the same several. Only for messages."""
    for rows in _cuttings(lines, _SEPARATORS):
        rows = [row for row in rows if row.filled]
        # The later rows, since a title may stand above the header.
        widths = [len(row.cells) for row in rows[len(rows) // 2 :]]
        width = max(widths, key=widths.count, default=0)
        if width > 1 and widths.count(width) >= least_share * len(widths):
            table = [row for row in rows if len(row.cells) == width][: _MOST_TITLE_ROWS + 1]
            # A table saved by pandas has no name for its first column.
            fullest = max(row.filled for row in table)
            header = next(row for row in table if row.filled >= min(fullest, max(width - 1, 2)))
            return list(filter(None, header.cells))
    return []


def _cuttings(lines: Sequence[str], separators: str) -> list[list[Row]]:
    """The first rows as each separator cuts them, or as the one that a `sep=` line names."""
    lines = list(lines[:HEAD_LINES])
    if lines and (stated := _SEPARATOR_LINE.fullmatch(lines[0])) and stated[1] not in '" ':
        separators, lines[0] = stated[1], ""
    return [_cut(lines, separator) for separator in separators]


def _cut(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            rows.append(Row([cell.strip() for cell in cells], separator, reader.line_num))
    except csv.Error:  # Such as a quote that stays open under this separator.
        pass
    return rows
