"""Reading evaluation sets, as they are published or as a spreadsheet saves them."""

import itertools
import math
import re
import statistics
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.archives import read_members
from gramvec._io.decompression import head_of
from gramvec._io.tables import csv_records
from gramvec._io.tables.excel import only_sheet, read_sheets
from gramvec._io.tables.header import Row
from gramvec._io.tables.json_records import has_json_name
from gramvec._io.tables.parquet import is_parquet
from gramvec._io.tables.reader import member_records
from gramvec._io.tables.record import ReadOptions, Record, caseless, warn
from gramvec._io.tables.values import cell_text
from gramvec._io.textfiles import FilePath, decode, display_name, read_chunks

_SEPARATORS = ("\t", "->", ";", ",", "|", " ")
_MOST_TITLE_LINES = 5
_is_comment = re.compile(r'\s*(#|"# )').match
_TWO_SCORES = re.compile(r"-?\d+,\d+")
_DECIMAL_COMMA = (
    "that is two scores or a decimal comma, so write the score with a point, or add a header"
)


class Item(NamedTuple):
    words: tuple[str, ...]
    score: float = 0.0
    section: str = ""


class Layout(NamedTuple):
    """What a line holds. `headings` has a pattern for the name of each column, the score last."""

    expected: str
    headings: tuple[str, ...]
    has_score: bool = False
    has_sections: bool = False
    # The last stands in if none fits.
    separators: tuple[str, ...] = _SEPARATORS


_WORDS = ("(word|w|term)[1a]|a", "(word|w|term)[2b]|b", "(word|w)[3c]|c", "(word|w)[4d]|d")
_SCORE = "score|sim|similarity|relatedness|rating|gold|(human|mean|simlex).*"

PAIRS = Layout("two words and a score", (*_WORDS[:2], _SCORE), has_score=True)
SENTENCES = Layout(
    "two texts and a score, with tabs or commas between them",
    ("(sentence|sent|text|s)[1a]|a", "(sentence|sent|text|s)[2b]|b", f"{_SCORE}|label"),
    has_score=True,
    separators=("\t", ";", ",", "|"),
)
ANALOGIES = Layout("four words, or `: section`", _WORDS, has_sections=True)
MISSPELLINGS = Layout(
    "a misspelling and its correction",
    ("wrong|typo|error|incorrect|misspel.*", "right|correct.*|intended"),
)


def read_items(
    path: FilePath, layout: Layout, encoding: str, sheet: str | None = None
) -> list[Item]:
    """Read a set's items. Only a title and a header may stand above them."""
    options = ReadOptions(encoding=encoding, sheet=sheet, whole_records=True, argument="")
    separator, rows = _read_rows(path, layout, options)
    items: list[Item] = []
    titles: list[Row] = []
    header: Row | None = None
    columns, section = [], ""

    def fault(row: Row, remedy: str = "correct the line, or start it with # to skip it") -> str:
        found = f"expected {layout.expected}, but found {separator.join(row.cells)[:60]!r}"
        return f"{path}, line {row.number}: {found}; {remedy}"

    for row in rows:
        is_at_top = not (items or header or section)
        if layout.has_sections and (name := _section_name(row.cells)):
            section = name
        elif not (items or header) and (columns := _named_columns(row, layout, path)):
            header = row
        elif item := _parse(_chosen_cells(row, header, columns), layout, section):
            is_unclear = layout.has_score and separator == "," and not header
            if is_unclear and _TWO_SCORES.fullmatch(",".join(row.cells[2:])):
                raise InputError(fault(row, _DECIMAL_COMMA))
            items.append(item)
        elif is_at_top and len(titles) < _MOST_TITLE_LINES:
            titles.append(row)
        else:
            raise InputError(fault(titles[0] if is_at_top else row))
    if not items and titles:
        raise InputError(fault(titles[0]))
    if not items:
        raise InputError(f"{path} has nothing to evaluate; each line needs {layout.expected}")
    for row in titles:
        warn(fault(row, "it is skipped as a heading"))
    return items


def _read_rows(path: FilePath, layout: Layout, options: ReadOptions) -> tuple[str, list[Row]]:
    """Return the file's one separator, and the rows that are neither empty nor comments."""
    text = ""
    for member in read_members(path):
        if member.is_workbook:
            sheets = dict(read_sheets(member, options))
            cells = sheets[only_sheet(list(sheets), member.name)]
            kept = (row for row in cells if row.filled and not _is_comment("".join(row.cells)))
            return "\t", list(map(_trimmed, kept))
        if has_json_name(member.path) or is_parquet(head_of(member.stream)):
            return "\t", _as_rows([*itertools.chain.from_iterable(member_records(member, options))])
        text += "".join(decode(read_chunks(member.stream), member.name, options.encoding)) + "\n"
    lines = ["" if _is_comment(line) else line for line in text.split("\n")]
    filled = [line for line in lines if line.strip('",;| \t')] or [""]
    for separator in layout.separators:
        width = statistics.median_high(line.count(separator) for line in filled) + 1
        if width >= len(layout.headings):
            break
    if separator == "->":
        lines, separator = [line.replace("->", "\t") for line in lines], "\t"
    elif separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    cutting = csv_records.Layout(separator, width, display_name(path), warn)
    rows = itertools.chain.from_iterable(csv_records.read_rows(iter([lines]), cutting))
    return separator, [_trimmed(row) for row in rows if row.filled]


def _as_rows(records: list[Record]) -> list[Row]:
    """Lay records out under a header."""
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    rows = [Row(x.number, [cell_text(x.fields.get(name)) for name in names]) for x in records]
    return [_trimmed(row) for row in [Row(1, names), *rows] if row.filled]


def _trimmed(row: Row) -> Row:
    cells = [cell.strip() for cell in row.cells]
    while not cells[-1]:
        cells.pop()
    return Row(row.number, cells)


def _section_name(cells: list[str]) -> str | None:
    found = re.fullmatch(r": (.+)|:(\w\S*)", " ".join(cells).strip())
    return found and (found[1] or found[2])


def _named_columns(row: Row, layout: Layout, path: FilePath) -> list[int]:
    """Find the columns to read, if `row` is a header that names those of the words."""
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in row.cells]
    found = [
        [at for at, name in enumerate(names) if re.fullmatch(heading, name)]
        for heading in layout.headings
    ]
    if not all(found[:-1] if layout.has_score else found):
        return []
    if not found[-1]:
        found[-1] = list(range(max(found[0] + found[1]) + 1, len(names)))
        if not found[-1] or _number(row.cells[found[-1][0]]) is not None:
            return []
    for first, *others in found:
        if others:
            warn(f"{path}: reading the column {row.cells[first]!r}, not {row.cells[others[0]]!r}")
    return [places[0] for places in found]


def _chosen_cells(row: Row, header: Row | None, columns: list[int]) -> list[str]:
    if header is None:
        return row.cells[next((at for at, cell in enumerate(row.cells) if cell), 0) :]
    # A row that is wider than its header has a separator inside a cell.
    fits = max(columns) < len(row.cells) <= len(header.cells)
    return [row.cells[column] for column in columns] if fits else []


def _parse(cells: list[str], layout: Layout, section: str) -> Item | None:
    width = len(layout.headings)
    if len(cells) < width or not all(cells[:width]):
        return None
    if not layout.has_score:
        return Item(tuple(cells), section=section) if len(cells) == width else None
    # Published sets often list each rater's score after the mean.
    score = _number(cells[2])
    return None if score is None else Item((cells[0], cells[1]), score)


def _number(cell: str) -> float | None:
    try:
        number = float(caseless(cell).replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
