"""Reading evaluation sets, as they are published or as a spreadsheet saves them."""

import csv
import math
import re
import warnings
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.textfiles import FilePath, read_lines

_SEPARATORS = ("\t", "->", ";", ",", "|", " ")
_MOST_TITLE_LINES = 5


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


class _Row(NamedTuple):
    place: str
    excerpt: str
    cells: list[str]


def read_items(path: FilePath, layout: Layout, encoding: str) -> list[Item]:
    """Read a set's items. Only a title and a header may stand above them."""
    separator, rows = _read_rows(path, layout, encoding)
    items: list[Item] = []
    titles: list[_Row] = []
    header: _Row | None = None
    columns, section = [], ""
    for row in rows:
        is_at_top = not (items or header or section)
        if layout.has_sections and (name := _section_name(row.cells)):
            section = name
        elif not (items or header) and (columns := _named_columns(row, layout)):
            header = row
        elif item := _parse(_chosen_cells(row, header, columns), layout, section):
            if layout.has_score and separator == "," and not header:
                _refuse_decimal_comma(row, layout)
            items.append(item)
        elif is_at_top and len(titles) < _MOST_TITLE_LINES:
            titles.append(row)
        else:
            raise _malformed(titles[0] if is_at_top else row, layout)
    if not items and titles:
        raise _malformed(titles[0], layout)
    if not items:
        raise InputError(f"{path} has nothing to evaluate; each line needs {layout.expected}")
    for row in titles:
        _warn(row, f"skipped {row.excerpt} as a heading, since it is not {layout.expected}")
    return items


def _read_rows(path: FilePath, layout: Layout, encoding: str) -> tuple[str, list[_Row]]:
    """Return the file's one separator, and the rows that are neither empty nor comments."""
    width = len(layout.headings)
    # Spreadsheets on a Mac may end lines with CR alone.
    texts = (text for line in read_lines(path, encoding) for text in line.split("\r"))
    lines = {
        number: text
        for number, text in enumerate(texts, 1)
        if text.strip('",;| \t') and not text.lstrip().startswith(("#", '"# '))
    }

    def fits_half_the_lines(separator: str) -> bool:
        return 2 * sum(text.count(separator) >= width - 1 for text in lines.values()) >= len(lines)

    separator = next(filter(fits_half_the_lines, layout.separators), layout.separators[-1])
    return separator, [
        _Row(f"{path}, line {number}", repr(text[:60]), _split(text, separator))
        for number, text in lines.items()
    ]


def _split(text: str, separator: str) -> list[str]:
    if separator == "->":
        text, separator = text.replace("->", "\t"), "\t"
    elif separator == " ":
        text = " ".join(text.split())
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = []
    if not cells or (separator == "\t" and "\t" in "".join(cells)):
        # Published sets with tabs know no quoting, so there this quote is text.
        cells = text.split("\t")
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _section_name(cells: list[str]) -> str | None:
    found = re.fullmatch(r": (.+)|:(\w\S*)", " ".join(cells).strip())
    return found and (found[1] or found[2])


def _named_columns(row: _Row, layout: Layout) -> list[int]:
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
            _warn(row, f"reading the column {row.cells[first]!r}, not {row.cells[others[0]]!r}")
    return [places[0] for places in found]


def _chosen_cells(row: _Row, header: _Row | None, columns: list[int]) -> list[str]:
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
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _refuse_decimal_comma(row: _Row, layout: Layout) -> None:
    if re.fullmatch(r"-?\d+,\d+", ",".join(row.cells[2:])):
        raise InputError(
            f"{row.place}: expected {layout.expected}, but {row.excerpt} has two scores or a "
            "decimal comma; write the score with a point, or add a header that names the columns"
        )


def _malformed(row: _Row, layout: Layout) -> InputError:
    return InputError(
        f"{row.place}: expected {layout.expected}, but found {row.excerpt}; "
        "correct the line, or start it with # to leave it out"
    )


def _warn(row: _Row, message: str) -> None:
    warnings.warn(f"{row.place}: {message}", stacklevel=2)
