"""What all readers share: a record, the user's choices, and the names of columns."""

import dataclasses
import itertools
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from gramvec._base.errors import InputError
from gramvec._io.choices import EncodingErrors

ROWS_AT_ONCE = 1024
# A quote that is never closed would otherwise take the rest of a file into memory.
LONGEST_RECORD = 1 << 26

_MOST_NAMES_LISTED = 20
_Tuple = TypeVar("_Tuple", bound=tuple[Any, ...])


class Record(NamedTuple):
    """A row or object. It is `unit` number `number` of `source`, such as line 3 of a.csv."""

    fields: Mapping[str, Any]
    unit: str
    number: int
    source: str

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number:,} of {self.source}"


def tuples_of(kind: type[_Tuple], values: Iterable[Iterable[Any]]) -> list[_Tuple]:
    """Make many named tuples. Calling their class runs Python code for each, and this does not."""
    return list(map(tuple.__new__, itertools.repeat(kind), values))


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


@dataclasses.dataclass
class TableStyle:
    """What the readers noticed of a table, so that it can be written back as it was.

    Attributes:
        separator: That of a CSV file.
        spellings: How the header spells each field that was asked for.
    """

    separator: str = ","
    spellings: dict[str, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    """How to read a source.

    Attributes:
        fields: The fields that a table must have. Its header is the row that names them.
        encoding: The encoding of text files.
        errors: What to do with bytes that do not fit it.
        sheet: The sheet to read in a workbook.
        id: A further field whose name may be in any case.
        whole_records: The caller keeps all of a record, and not only the text in `fields`.
        argument: The public argument that chose `fields`, for messages, or "" if none can.
        row_by_row: The caller answers each record with a row, so none may go missing unnoticed.
        warn: Called with each warning.
        style: Filled in as tables are read.
    """

    fields: tuple[str, ...] = ()
    encoding: str = "utf-8"
    errors: EncodingErrors = "strict"
    sheet: str | None = None
    id: str | None = None
    whole_records: bool = False
    argument: str = "field"
    row_by_row: bool = False
    warn: Callable[[str], None] = warn
    style: TableStyle = dataclasses.field(default_factory=TableStyle)


def caseless(name: str) -> str:
    """The form in which names are compared. A line break in a header counts as a space."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def column_names(header: Sequence[str], options: ReadOptions, source: str) -> list[str]:
    """Name a table's columns distinctly. One that is asked for is spelt as it was asked for.

    A table must have each field once: as it is spelt, or else in any case.
    """
    names = distinct_names(header)
    for field in filter(None, [*options.fields, options.id]):
        places = [at for at, name in enumerate(header) if name == field]
        places = places or [
            at for at, name in enumerate(header) if caseless(name) == caseless(field)
        ]
        if len(places) > 1:
            raise InputError(f"{source} has several columns named {field!r}; rename all but one")
        if places:
            options.style.spellings.setdefault(field, header[places[0]])
            names[places[0]] = field
        elif field in options.fields and field not in names:
            raise no_such_field(f"{source} has no field {field!r}", names, options.argument)
    return names


def distinct_names(columns: Sequence[str]) -> list[str]:
    """Name a second `note` `note_2`, and a third column without a name `column_3`."""
    names: dict[str, None] = {}
    given = set(columns)
    for position, name in enumerate(columns, 1):
        if not name or name in names:
            stem, number = (name, 2) if name else ("column", position)
            while (name := f"{stem}_{number}") in given or name in names:
                number += 1
        names[name] = None
    return list(names)


def no_such_field(problem: str, present: Iterable[object], argument: str) -> InputError:
    """An error that ends with the fields that there are, for the public `argument` if any."""
    names = listed(present)
    advice = f"give `{argument}` one of: {names}" if names else f"name a field with `{argument}`"
    return InputError(f"{problem}; {advice if argument else 'it has ' + names}")


def listed(names: Iterable[object]) -> str:
    shown = [f"{name!r:.60}" for name in itertools.islice(names, _MOST_NAMES_LISTED + 1)]
    return ", ".join(shown[:_MOST_NAMES_LISTED]) + ", ..." * (len(shown) > _MOST_NAMES_LISTED)
