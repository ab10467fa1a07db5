"""The text in the chosen fields of records."""

from collections.abc import Callable

import numpy as np

from gramvec._base.errors import InputError
from gramvec._io.tables.record import ReadOptions, Record, no_such_field
from gramvec._io.tables.values import is_missing, whole_characters

_MOST_NAMES_KEPT = 100


def _as_text(value: object, field: str, record: Record) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, list | tuple | np.ndarray) and all(isinstance(x, str) for x in value):
        return " ".join(value)
    raise InputError(
        f"{field!r} in {record.place} is not a string but {value!r:.40}; choose a `field` that "
        "holds text"
    )


class FieldTexts:
    """Takes the text out of each record, and counts the records that have none.

    Args:
        as_text: Gives the text of a value that is not a string, from it, its field and its record.

    Attributes:
        records: How many records were seen.
        without_text: How many of them lack all of the fields, or have them empty.
        unseen: The fields that no record has had yet.
    """

    def __init__(
        self, options: ReadOptions, as_text: Callable[[object, str, Record], str] = _as_text
    ) -> None:
        self.records = self.without_text = 0
        self.unseen = set(options.fields)
        self._options, self._as_text = options, as_text
        self._other_names: dict[str, None] = {}
        self._first_gap = ""

    def text(self, record: Record) -> str:
        """The record's fields, each on a line of its own."""
        self.records += 1
        if self.unseen:
            self.unseen.difference_update(record.fields)
            if len(self._other_names) < _MOST_NAMES_KEPT:
                self._other_names.update(dict.fromkeys(record.fields))
        text = ""
        for field in self._options.fields:
            if not isinstance(value := record.fields.get(field), str):
                value = self._as_text(value, field, record)
            text = f"{text}\n{value}" if text and value else text or value
        if not text:
            self.without_text += 1
            self._first_gap = self._first_gap or record.place
        return whole_characters(text)

    def check_fields(self) -> None:
        """Refuse a field that all of the records lack."""
        for field in self._options.fields:
            if self.records and field in self.unseen:
                problem = f"no record has the field {field!r}"
                raise no_such_field(problem, self._other_names, self._options.argument)

    def gaps(self, scope: str = "") -> str | None:
        """Say how many records had no text, if any had none."""
        if not self.without_text:
            return None
        return (
            f"there is no text in {self.without_text:,} of {scope}{self.records:,} records, "
            f"starting with {self._first_gap}"
        )
