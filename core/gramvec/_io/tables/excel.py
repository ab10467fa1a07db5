"""Excel workbooks. Cells are read as text, and text is written so that it stays text."""

import datetime
import decimal
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gramvec._base.errors import InputError
from gramvec._io.archives import Member, seekable
from gramvec._io.decompression import explain_damage
from gramvec._io.tables.excel_xml import Masks, inspect_sheet, masked
from gramvec._io.tables.header import (
    HEAD_ROWS,
    Row,
    find_header,
    likely_columns,
    named_rows,
    no_header,
)
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, Record, caseless, listed
from gramvec._io.tables.values import cell_text

# Excel's own limits.
MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 1 << 20, 1 << 14, 32_767, 15
# Excel counts a 29 February 1900, so earlier days are off by one.
_FIRST_DAY = datetime.date(1900, 3, 1)

# The row and column of the first and of the last cell, counted from 0.
_Range = tuple[tuple[int, int], tuple[int, int]]


def read_workbook(member: Member, options: ReadOptions) -> Iterator[list[Record]]:
    """Yield the records of the named sheet, or of the only one whose header has the fields."""
    found, columns = {}, []
    for name, rows in read_sheets(member, options):
        head = list(itertools.islice(rows, HEAD_ROWS))
        columns += likely_columns(head)
        if options.fields and (header := find_header(head, options, _place(name, member), "row")):
            found[name] = header, itertools.chain(head[head.index(header) + 1 :], rows)
    if not found:
        raise no_header(list(dict.fromkeys(columns)), options, member.name)
    header, rest = found[name := only_sheet(list(found), member.name)]
    batches = iter(lambda: list(itertools.islice(rest, ROWS_AT_ONCE)), [])
    return named_rows(header, batches, options, _place(name, member), "row")


def only_sheet(names: list[str], workbook: str) -> str:
    if len(names) > 1:
        problem = f"{workbook} has several sheets that could be meant"
        raise InputError(f"{problem}; give `sheet` one of: {listed(names)}")
    return names[0]


def read_sheets(member: Member, options: ReadOptions) -> Iterator[tuple[str, Iterator[Row]]]:
    """Yield the name and rows of the named sheet, or else of each visible one that is not empty."""
    import python_calamine as calamine

    with seekable(member) as stored, explain_damage(member.name):
        stored.seek(0)
        try:
            book = calamine.CalamineWorkbook.from_filelike(stored)
        except calamine.PasswordError:
            raise InputError(f"{member.name} has a password; save a copy without one") from None
        visible = calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        if options.sheet is not None:
            names = [x for x in book.sheet_names if caseless(x) == caseless(str(options.sheet))]
            if not names:
                problem = f"{member.name} has no sheet {options.sheet!r}"
                raise InputError(f"{problem}; give `sheet` one of: {listed(book.sheet_names)}")
        masks = {name: inspect_sheet(member, name, options.warn) for name in names}
        try:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
            merges = {sheet.name: sheet.merged_cell_ranges for sheet in sheets}
        except calamine.MergedCellsNotSupported:  # in .ods
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
            merges = {name: [] for name in names}
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise InputError(f"there is nothing to read in {member.name}: the sheet is empty")
    for sheet in sheets:
        rows = _rows(sheet, masks[sheet.name], _place(sheet.name, member), options)
        yield sheet.name, _unmerged(rows, merges[sheet.name], options.fields)


def _place(sheet: str, member: Member) -> str:
    return f"sheet {sheet!r} of {member.name}"


def _rows(sheet: Any, masks: Masks, place: str, options: ReadOptions) -> Iterator[Row]:
    may_warn = True
    for number, values in enumerate(sheet.iter_rows(), 1):
        if may_warn and any(type(x) is float and _is_cut(abs(x)) for x in values):
            may_warn = False
            options.warn(
                f"row {number:,} of {place} has a number of which Excel keeps only the first "
                f"{_MOST_DIGITS} digits; if it is an id, enter it again in a column of text"
            )
        values[:0] = [""] * sheet.start[1]  # calamine leaves out empty columns on the left.
        for column, mask in masks.get(number, ()):
            if column < len(values):
                values[column] = masked(values[column], mask)
        yield Row(number, [x if type(x) is str else _as_shown(x) for x in values])


def _is_cut(number: float) -> bool:
    """Tell whether a number may have lost digits: Excel makes the 16th a 0, and floats round."""
    return bool(number > 2**53 or (number >= 10**_MOST_DIGITS and number % 10 == 0))


def _unmerged(rows: Iterator[Row], merges: list[_Range], fields: Sequence[str]) -> Iterator[Row]:
    """Repeat a cell that is merged downwards in each of its rows that is not empty.

    The name of a field moves down instead, so that a header of several rows is its last row.
    """
    names = set(map(caseless, fields))
    last_rows: dict[int, dict[int, int]] = {}
    for (top, column), (bottom, _) in merges:
        if bottom > top:
            last_rows.setdefault(top + 1, {})[column] = bottom + 1
    held: dict[int, int] = {}
    above = Row(0, [])
    for row in rows:
        if held:
            held = {column: last for column, last in held.items() if last >= row.number}
            if held and not row.filled:
                continue
            for column in filter(range(len(row.cells)).__contains__, held):
                row.cells[column] = above.cells[column]
                if row.number <= HEAD_ROWS and caseless(row.cells[column]) in names:
                    above.cells[column] = ""
        held |= last_rows.get(row.number, {})
        if above.number:
            yield above
        above = row
    yield above


def _as_shown(value: object) -> str:
    if isinstance(value, float):
        is_exact = value.is_integer() and abs(value) <= 2**53
        return format(decimal.Decimal(int(value) if is_exact else f"{value:.{_MOST_DIGITS}g}"), "f")
    return cell_text(value)


def write_workbook(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write one sheet. All is text but the numbers and dates that Excel holds exactly."""
    import xlsxwriter

    if len(header) > _MOST_COLUMNS:
        raise too_large(f"{_MOST_COLUMNS:,} columns")
    settings = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    book = xlsxwriter.Workbook(path, settings)
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    text, day, time = (
        book.add_format({"num_format": each}) for each in ("@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
    )
    for row, values in enumerate(itertools.chain([header], rows)):
        for column, value in enumerate(values):
            if _is_exact_number(value):
                sheet.write_number(row, column, value)
            elif _is_exact_date(value):
                sheet.write_datetime(row, column, value, time if hasattr(value, "hour") else day)
            elif len(cell := cell_text(value)) > _MOST_CHARACTERS:
                raise too_large(
                    f"{_MOST_CHARACTERS:,} characters in a cell, as {header[column]!r} has in row "
                    f"{row + 1:,}"
                )
            elif cell.startswith("<r>"):
                # XlsxWriter would take it for its own XML of a text in several fonts.
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], text)
            elif cell:
                sheet.write_string(row, column, cell, text)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def too_large(what: str) -> InputError:
    return InputError(f"a workbook cannot have over {what}; write a .csv or .parquet file instead")


def _is_exact_number(value: object) -> bool:
    limit: int = 10**_MOST_DIGITS
    return type(value) is float or (type(value) is int and -limit < value < limit)


def _is_exact_date(value: object) -> bool:
    if isinstance(value, datetime.datetime):
        return not (value.tzinfo or value.microsecond) and value.date() >= _FIRST_DAY
    return isinstance(value, datetime.date) and value >= _FIRST_DAY
