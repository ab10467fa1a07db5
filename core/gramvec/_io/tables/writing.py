"""Writing a table as CSV, TSV, JSON Lines or Parquet, as the file's ending says."""

import contextlib
import csv
import datetime
import decimal
import os
import pickle
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import NoneType
from typing import IO, Any

import orjson

from gramvec._base.errors import InputError
from gramvec._io.outputs import staged_outputs
from gramvec._io.tables.parquet import import_pyarrow, writing_parquet
from gramvec._io.tables.values import json_safe
from gramvec._io.textfiles import FilePath

_BATCH_BYTES = 1 << 23
# Parquet has types for these, which JSON would turn into text.
_KEPT = (str, bytes, decimal.Decimal, datetime.date, datetime.time, datetime.timedelta)
# Japanese spreadsheets also obey the wide signs.
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER_OR_DASH = re.compile(r"[-+][.,]?\d[\d.,]*([eE][-+]?\d+)?%?|-")


class Table:
    """A user's rows, with columns added. They wait in a file, as a header needs them all.

    The added columns' names start with `prefix`, and with a number after it if they must.
    """

    def __init__(self, file: IO[bytes], prefix: str, added: Mapping[str, type]) -> None:
        self._file, self._prefix = file, prefix
        self._own: dict[str, None] = {}
        self._added = dict(added)

    def add(self, row: Mapping[str, Any], added: Sequence[Any]) -> None:
        """Append a row of the user's, with a value for each added column."""
        own = {
            json_safe(str(name)): value if isinstance(value, _KEPT) else json_safe(value)
            for name, value in row.items()
        }
        self._own.update(dict.fromkeys(own))
        pickle.dump((own, added), self._file)

    @property
    def columns(self) -> dict[str, type]:
        """Each column's name, and its type if that is known: otherwise `NoneType`."""
        prefix, number = f"{self._prefix}_", 1
        while any(prefix + name in self._own for name in self._added):
            number += 1
            prefix = f"{self._prefix}{number}_"
        added = {prefix + name: kind for name, kind in self._added.items()}
        return {**dict.fromkeys(self._own, NoneType), **added}

    def batches(self) -> Iterator[list[list[Any]]]:
        """Read all the rows, each with a value for every column."""
        end = self._file.seek(0, os.SEEK_END)
        self._file.seek(0)
        while (start := self._file.tell()) < end:
            rows = []
            while self._file.tell() < min(start + _BATCH_BYTES, end):
                own, added = pickle.load(self._file)
                rows.append([*map(own.get, self._own), *added])
            yield rows


@contextlib.contextmanager
def writing_table(
    path: Path, inputs: list[FilePath], force: bool, prefix: str, added: Mapping[str, type]
) -> Iterator[Table]:
    """Yield a table to fill. It appears at `path` when the block ends without an error."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"cannot tell what to write to {path}; end its name in .csv, .tsv, .jsonl or .parquet"
        )
    if write is _write_parquet:
        import_pyarrow(path.name)
    with (
        staged_outputs([path], inputs, force) as [staged],
        tempfile.TemporaryFile(dir=staged.parent) as waiting,
    ):
        yield (table := Table(waiting, prefix, added))
        write(staged, table)


def _as_text(value: object) -> str:
    """Write a missing value as nothing, text as it is, and anything else as JSON."""
    value = json_safe(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _write_csv(path: Path, table: Table) -> None:
    # Without the byte order mark, Excel would read the file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(map(_cell, table.columns))
        for rows in table.batches():
            writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    """Write a value so that a spreadsheet never takes it for a formula."""
    text = _as_text(value)
    is_formula = _FORMULA_START.match(text) and not _NUMBER_OR_DASH.fullmatch(text)
    return f"'{text}" if is_formula else text


def _write_json_lines(path: Path, table: Table) -> None:
    columns = table.columns
    with path.open("wb") as file:
        for rows in table.batches():
            objects = (dict(zip(columns, map(json_safe, row), strict=True)) for row in rows)
            file.writelines(orjson.dumps(each) + b"\n" for each in objects)


def _write_parquet(path: Path, table: Table) -> None:
    """Give each column a type that holds all of its values. If there is none, it becomes text."""
    arrow = import_pyarrow(path.name)
    types = [arrow.scalar(kind()).type for kind in table.columns.values()]
    # Twice, as early values may not fit the type that later ones call for: 2**60 is no float.
    for _ in range(2):
        for rows in table.batches():
            types = [
                _widen(arrow, *each) for each in zip(types, zip(*rows, strict=True), strict=True)
            ]
    # Parquet cannot store an object without fields.
    is_text = [each in (None, arrow.null()) or "struct<>" in str(each) for each in types]
    types = [arrow.string() if text else each for text, each in zip(is_text, types, strict=True)]
    with writing_parquet(path, arrow.schema(zip(table.columns, types, strict=True))) as append:
        for rows in table.batches():
            append(
                [
                    [_as_text(x) if text and x is not None else x for x in values]
                    for text, values in zip(is_text, zip(*rows, strict=True), strict=True)
                ]
            )


def _widen(arrow: Any, known: Any, values: Sequence[Any]) -> Any:
    """Find the type that holds `values` as well as those of the type `known`, if there is one."""
    kinds = set(map(type, values)) - {NoneType}
    # Left to itself, Arrow would make 1.0 of True.
    if known is None or (len(kinds) > 1 and kinds != {int, float}):
        return None
    try:
        schemas = [arrow.schema({"": each}) for each in (known, arrow.array(values).type)]
        wider = arrow.unify_schemas(schemas, promote_options="permissive").types[0]
        return arrow.array(values, wider).type
    except (arrow.ArrowException, OverflowError, UnicodeError):
        return None


_WRITERS: dict[str, Callable[[Path, Table], None]] = {
    ".csv": _write_csv,
    ".tsv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
