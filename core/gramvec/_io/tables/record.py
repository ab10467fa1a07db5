"""What the readers of all formats share: a record, and the user's choices."""

import itertools
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gramvec._base.errors import InputError
from gramvec._io.choices import EncodingErrors

ROWS_AT_ONCE = 1024
# A quote that is never closed would otherwise take the rest of a file into memory.
LONGEST_RECORD = 1 << 26

_MOST_NAMES_LISTED = 20


class Record(NamedTuple):
    """A row or object. It is `unit` number `number` of `source`, such as line 3 of a.csv."""

    fields: Mapping[str, Any]
    unit: str
    number: int
    source: str

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number:,} of {self.source}"


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source.

    Attributes:
        fields: The fields that a table must have. They also tell a CSV file's header from a title.
        encoding: The encoding of text files.
        errors: What to do with bytes that do not fit it.
        whole_records: Also read the other columns of Parquet files and data frames.
        row_by_row: The caller answers each record with a row, so none may go missing unnoticed.
        warn: Called with each warning.
    """

    fields: tuple[str, ...] = ()
    encoding: str = "utf-8"
    errors: EncodingErrors = "strict"
    whole_records: bool = False
    row_by_row: bool = False
    warn: Callable[[str], None] = warn

    @property
    def argument(self) -> str:
        """The name of the public argument that `fields` came from, for messages."""
        return "fields" if self.whole_records else "field"


def check_columns(columns: Sequence[str], reading: ReadOptions, source: str) -> None:
    """Refuse a table that does not have each of `fields` exactly once."""
    for field in reading.fields:
        if field not in columns:
            raise no_such_field(f"{source} has no field {field!r}", columns, reading.argument)
        if columns.count(field) > 1:
            raise InputError(f"{source} has several columns named {field!r}; rename all but one")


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
    return InputError(f"{problem}; {choose_field(present, argument)}")


def choose_field(present: Iterable[object], argument: str) -> str:
    """The advice to name a field, with those that there are."""
    names = listed(present)
    return f"give `{argument}` one of: {names}" if names else f"name a field with `{argument}`"


def listed(names: Iterable[object]) -> str:
    shown = [f"{name!r:.60}" for name in itertools.islice(names, _MOST_NAMES_LISTED + 1)]
    return ", ".join(shown[:_MOST_NAMES_LISTED]) + ", ..." * (len(shown) > _MOST_NAMES_LISTED)
