"""Finding the header among the first rows of a table, and naming the cells under it.

The header is the row that names the fields asked for, in any case.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.tables.record import (
    ReadOptions,
    Record,
    caseless,
    column_names,
    no_such_field,
    tuples_of,
)

HEAD_ROWS = 40

_MOST_TITLE_ROWS = 10
_END_OF_FENCE = ["```"]  # under a table that was copied from a chat or from Markdown
_is_number = re.compile(r"[-+]?\d[\d.,]*").fullmatch


class Row(NamedTuple):
    """The cells of a row, which starts on line `number`."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def has_number(self) -> bool:
        return any(_is_number(cell.strip()) for cell in self.cells)


def find_header(rows: Sequence[Row], options: ReadOptions, source: str, unit: str) -> Row | None:
    """The first row that names the fields. A table in which a later one might be it is refused."""
    header, header_places = None, []
    top = [at for at, row in enumerate(rows) if row.filled][: _MOST_TITLE_ROWS + 1]
    for at in top:
        row, above, below = rows[at], rows[:at][-1:], rows[at + 1 : at + 2]
        if not (places := _places(row, options)):
            continue
        is_under_a_row = any(other.filled for other in above)
        if header is None:
            # A row of data may hold a field's name as a value.
            if not (row.has_number and is_under_a_row and above[0].filled >= row.filled):
                header, header_places = row, places
        elif not row.has_number:
            stands_out = not is_under_a_row or any(other.has_number for other in below)
            if row.filled > header.filled or (stands_out and places != header_places):
                raise InputError(
                    f"{unit} {header.number} or {unit} {row.number} of {source} could be its "
                    "header; delete what stands above the table, or ask for one more of its fields"
                )
    return header


def _places(row: Row, options: ReadOptions) -> list[int]:
    """Where each field is named in a row, or nothing unless all of them are."""
    names, fields = list(map(caseless, row.cells)), list(map(caseless, options.fields))
    return list(map(names.index, fields)) if set(fields) <= set(names) else []


def likely_columns(rows: Sequence[Row]) -> list[str]:
    """The names in the first of the fullest rows. This guess serves only messages."""
    # A table that pandas saved has no name for its first column.
    header = max(rows, key=lambda row: row.filled + (row.filled > 1 and not row.cells[0]))
    return [cell.strip() for cell in header.cells if cell.strip()]


def no_header(columns: list[str], options: ReadOptions, source: str) -> InputError:
    present = set(map(caseless, columns))
    missing = [field for field in options.fields if caseless(field) not in present]
    problem = f"{source} is a table"
    if options.fields:
        problem = f"{source} has no field {(missing or options.fields)[0]!r} in a header row"
    return no_such_field(problem, columns, options.argument)


def named_rows(
    header: Row, batches: Iterable[list[Row]], options: ReadOptions, source: str, unit: str
) -> Iterator[list[Record]]:
    """Yield the rows under a header, but not empty ones, or empty cells under no name.

    A row that repeats a header of several names, as joined files have, is left out too.
    """
    written = [cell.strip() for cell in header.cells]
    names = column_names(written, options, source)
    unnamed = list(itertools.compress(names, (not name for name in written)))
    gap, may_warn = 0, options.row_by_row
    repeats = [header.cells, ["\ufeff" + header.cells[0], *header.cells[1:]]] * (header.filled > 1)
    for rows in batches:
        rows = [row for row in rows if row.cells not in repeats]
        numbers, table = zip(*rows, strict=True) if rows else ((), ())
        is_full = set(map(len, table)) == {len(names)} and not (unnamed or (gap and may_warn))
        if is_full and all(map(str.strip, map(itemgetter(0), table))):  # as most batches are
            dicts = map(dict, map(zip, repeat(names), table))
            yield tuples_of(Record, zip(dicts, repeat(unit), numbers, repeat(source)))
            continue
        batch = []
        for number, cells in rows:
            # A table of one column writes an empty text as "", to tell it from an empty row.
            if not (any(map(str.strip, cells)) or (len(names) == 1 and cells == [""])):
                gap = gap or number
                continue
            if len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
                raise InputError(
                    f"{unit} {number:,} of {source} has {len(cells)} cells, and the header "
                    f"{len(names)}; put quotes around a text that holds the separator"
                )
            if cells == _END_OF_FENCE and len(names) > 1:
                continue
            fields = dict(zip(names, cells, strict=False))
            for column in unnamed:
                if not fields.get(column, "").strip():
                    fields.pop(column, None)
            batch.append(Record(fields, unit, number, source))
            if gap and may_warn:
                options.warn(f"empty rows are passed over, the first on {unit} {gap:,} of {source}")
                may_warn = False
        yield batch
