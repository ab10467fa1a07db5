"""Reading evaluation sets: word pairs, analogy questions and misspellings."""

import csv
import math
import re
import statistics
import unicodedata
import warnings
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._base.textfiles import FilePath, read_lines

_DELIMITERS = ("\t", "->", ";", ",", "|")
_MOST_TITLE_LINES = 5
_SECTION = re.compile(r'"?:(?:"?[\s,;|]|\w[^\s,;|]*[\s,;|"]*$)')
_SCORE_HEADING = "score|sim|similarity|relatedness|rating|gold|(human|mean|simlex).*"


class Item(NamedTuple):
    words: tuple[str, ...]
    score: float = 0.0
    section: str = ""


class Layout(NamedTuple):
    """What a line holds. `headings` has a pattern for each word's column name in a header."""

    expected: str
    headings: tuple[str, ...]
    has_score: bool = False
    has_sections: bool = False

    @property
    def width(self) -> int:
        return len(self.headings) + self.has_score


def _numbered_headings(count: int) -> tuple[str, ...]:
    names = zip("1234"[:count], "abcd", strict=False)
    return tuple(f"(word|w|term)[{digit}{letter}]|{letter}" for digit, letter in names)


PAIRS = Layout("two words and a score", _numbered_headings(2), has_score=True)
ANALOGIES = Layout("four words, or `: section`", _numbered_headings(4), has_sections=True)
MISSPELLINGS = Layout(
    "a misspelling and its correction",
    ("wrong|typo|error|incorrect|misspel.*", "right|correct.*|intended"),
)


class _Line(NamedTuple):
    number: int
    text: str
    section: str


def read_items(path: FilePath, layout: Layout, encoding: str) -> list[Item]:
    """Read a set's items.

    Every line is an item, a comment or a header; or else it is reported.
    """
    lines = _content_lines(path, layout, encoding)
    delimiter = _choose_delimiter(lines, layout)
    rows = [_split(line.text, delimiter) for line in lines]
    # A longer line than usual has a separator inside a field, and would be misread.
    usual_length = max(statistics.multimode(map(len, rows)), default=0)
    items: list[Item] = []
    titles: list[_Line] = []
    header: list[str] | None = None
    columns: list[int] | None = None
    for line, fields in zip(lines, rows, strict=True):
        if fields == header:
            continue
        if not items and not header and (columns := _named_columns(fields, layout)):
            header = fields
        elif len(fields) <= max(usual_length, len(header or ())) and (
            item := _parse(fields, columns, layout, line.section)
        ):
            items.append(item)
        elif not (items or header or line.section) and len(titles) < _MOST_TITLE_LINES:
            titles.append(line)
        else:
            raise _malformed(path, line if items or header or line.section else titles[0], layout)
    if not items and titles:
        raise _malformed(path, titles[0], layout)
    if not items:
        raise InputError(f"{path} has nothing to evaluate; each line needs {layout.expected}")
    for line in titles:
        warnings.warn(
            f"{path}, line {line.number}: skipped {_excerpt(line)} as a heading, since it is not "
            f"{layout.expected}",
            stacklevel=4,
        )
    return items


def _content_lines(path: FilePath, layout: Layout, encoding: str) -> list[_Line]:
    lines, section = [], ""
    # Spreadsheets on a Mac may end lines with CR alone.
    texts = (text for line in read_lines(path, encoding) for text in line.split("\r"))
    for number, text in enumerate(texts, 1):
        bare = text.strip()
        if layout.has_sections and _SECTION.match(bare):
            section = bare.strip('":,;| \t')
        elif bare.strip('",;| \t') and not bare.startswith(("#", '"# ')):
            lines.append(_Line(number, text, section))
    return lines


def _choose_delimiter(lines: list[_Line], layout: Layout) -> str:
    """The first that gives enough fields on half of the lines."""
    for delimiter in _DELIMITERS:
        fitting = sum(line.text.count(delimiter) >= layout.width - 1 for line in lines)
        if 2 * fitting >= len(lines):
            return delimiter
    return " "


def _split(text: str, delimiter: str) -> list[str]:
    if delimiter == "->":
        text, delimiter = text.replace("->", "\t"), "\t"
    if delimiter == " " or delimiter not in text:
        text, delimiter = re.sub("[\t\u3000]", " ", text).strip(), " "
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    fields = [cell.strip() for cell in cells]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _named_columns(fields: list[str], layout: Layout) -> list[int] | None:
    """Where the words and the score are, if `fields` is a header that names the words."""
    names = [re.sub(r"[\W_]", "", field.lower()) for field in fields]

    def find(pattern: str) -> int | None:
        return next((at for at, name in enumerate(names) if re.fullmatch(pattern, name)), None)

    columns = [column for column in map(find, layout.headings) if column is not None]
    if len(columns) < len(layout.headings):
        return None
    if not layout.has_score:
        return columns
    if (score := find(_SCORE_HEADING)) is not None:
        return [*columns, score]
    following = max(columns) + 1
    is_named = following < len(fields) and _number(fields[following]) is None
    return [*columns, following] if is_named else None


def _parse(
    fields: list[str], columns: list[int] | None, layout: Layout, section: str
) -> Item | None:
    if columns:
        fields = [fields[column] for column in columns if column < len(fields)]
    else:
        fields = fields[next((at for at, field in enumerate(fields) if field), 0) :]
    count = len(layout.headings)
    words = tuple(fields[:count])
    if len(fields) < layout.width or not all(words):
        return None
    if not layout.has_score:
        return Item(words, section=section) if len(fields) == count else None
    # Published sets often list each rater's score after the mean.
    score = _number(fields[count])
    return None if score is None else Item(words, score)


def _number(field: str) -> float | None:
    try:
        number = float(
            unicodedata.normalize("NFKC", field).replace(",", ".").replace("\u2212", "-")
        )
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _malformed(path: FilePath, line: _Line, layout: Layout) -> InputError:
    return InputError(
        f"{path}, line {line.number}: expected {layout.expected}, but found {_excerpt(line)}; "
        "correct the line, or start it with # to leave it out"
    )


def _excerpt(line: _Line) -> str:
    return repr(line.text if len(line.text) <= 60 else line.text[:60] + "…")
