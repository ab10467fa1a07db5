"""Reading the rows of a table that is to be written back with more columns."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

from gramvec._base.errors import InputError
from gramvec._collection.records.values import value_text
from gramvec._io.fields import FieldTexts
from gramvec._io.tables.record import ReadOptions, Record, warn
from gramvec._io.tables.values import json_safe, refusing_deep_nesting
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import record_batches, searched_fields


def rows_with_texts(
    paths: list[FilePath], items: Iterable[Any], reading: ReadOptions
) -> Iterator[tuple[list[Record], list[str]]]:
    """Yield batches of records with their texts. Refuse an input that has no text at all."""
    fields = tuple(searched_fields(reading))
    texts = FieldTexts(dataclasses.replace(reading, fields=fields), cell_as_text)
    for batch in record_batches(paths, items, reading):
        yield batch, list(map(texts.text, batch))
    if not texts.records:
        raise InputError("there is nothing to match: the input holds no records")
    texts.check_fields()
    if texts.without_text == texts.records:
        named = " or ".join(map(repr, fields))
        raise InputError(f"no record has any text in {named}; choose other `fields`")
    if gaps := texts.gaps():
        warn(f"{gaps}; they are kept, without a match")


def cell_as_text(value: object, _: str, record: Record) -> str:
    with refusing_deep_nesting(record):
        return value_text(json_safe(value))
