"""Writing a table as CSV, TSV, Excel, JSON Lines or Parquet, as the file's ending says."""

import contextlib
import datetime
import decimal
import itertools
import math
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
from gramvec._io.tables import excel
from gramvec._io.tables.formulas import guarded, guarded_inside
from gramvec._io.tables.parquet import import_pyarrow, writing_parquet
from gramvec._io.tables.record import Record, TableStyle
from gramvec._io.tables.values import cell_text, json_safe, refusing_deep_nesting
from gramvec._io.textfiles import FilePath

_BATCH_BYTES = 1 << 23
# Parquet has types for these, which JSON would turn into text.
_KEPT = (bytes, decimal.Decimal, datetime.date, datetime.time, datetime.timedelta)


class Table:
    """A user's rows, with columns added. They wait on disk, as a header needs them all.

    Args:
        files: Two empty files, for the user's values and the added ones.
        prefix: Starts the added columns' names, with a number after it if they would clash.
        added: The added columns that every row has, each with its type, or else `NoneType`.
    """

    def __init__(
        self, files: Sequence[IO[bytes]], style: TableStyle, prefix: str, added: Mapping[str, type]
    ) -> None:
        self.style, self.size, self.most_rows = style, 0, math.inf
        self._files, self._prefix = files, prefix
        self._own: dict[str, type] = {}
        self._added = dict(added)
        self._always = dict.fromkeys(added)

    def add(self, record: Record) -> None:
        """Append a record of the user's. Each needs a call of `complete`, in the same order."""
        self.size += 1
        if self.size > self.most_rows:
            raise excel.too_large(f"{self.most_rows:,} rows under its header")
        own = dict(record.fields)
        if not all(type(x) is str and x.isascii() for x in itertools.chain(own, own.values())):
            with refusing_deep_nesting(record):
                safe = json_safe(own)
                orjson.dumps(safe)
            kept = zip(safe.items(), own.values(), strict=False)
            own = {name: raw if isinstance(raw, _KEPT) else value for (name, value), raw in kept}
        _store(own, self._own, self._files[0])

    def complete(self, added: Mapping[str, Any]) -> None:
        """Give the next row its values for the added columns, which may be new ones."""
        _store({**self._always, **added}, self._added, self._files[1])

    @property
    def columns(self) -> dict[str, type]:
        """Each column's name, and its type if that is known."""
        own, added = self._names()
        kinds = [*self._own.values(), *self._added.values()]
        return dict(zip([*own.values(), *added.values()], kinds, strict=True))

    def rows(self) -> Iterator[list[Any]]:
        """Read all the rows, each with a value for every column."""
        for own, added in self._stored():
            yield [*map(own.get, self._own), *map(added.get, self._added)]

    def column_batches(self) -> Iterator[list[tuple[Any, ...]]]:
        """Read a few MB of rows at a time, as a list of columns."""
        row_bytes = sum(file.seek(0, os.SEEK_END) for file in self._files) // max(self.size, 1)
        rows, at_once = self.rows(), _BATCH_BYTES // (row_bytes + 8 * len(self.columns)) + 1
        while batch := list(itertools.islice(rows, at_once)):
            yield list(zip(*batch, strict=True))

    def objects(self) -> Iterator[dict[str, Any]]:
        """Read all the rows, each with only the columns that it has."""
        own_names, added_names = self._names()
        for own, added in self._stored():
            row = {own_names[name]: value for name, value in own.items()}
            yield row | {added_names[name]: value for name, value in added.items()}

    def _names(self) -> tuple[dict[str, str], dict[str, str]]:
        """What the user's columns and the added ones are called in the file."""
        spellings = {x: y for x, y in self.style.spellings.items() if y not in self._own}
        own = {name: spellings.get(name, str(name)) for name in self._own}
        prefix, number = f"{self._prefix}_", 1
        while not {prefix + name for name in self._added}.isdisjoint(own.values()):
            number += 1
            prefix = f"{self._prefix}{number}_"
        return own, {name: prefix + name for name in self._added}

    def _stored(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        own, added = self._files
        own.seek(0)
        added.seek(0)
        for _ in range(self.size):
            yield pickle.load(own), pickle.load(added)


def _store(row: dict[str, Any], columns: dict[str, type], file: IO[bytes]) -> None:
    if not row.keys() <= columns.keys():
        columns.update({name: NoneType for name in row if name not in columns})
    pickle.dump(row, file)


@contextlib.contextmanager
def writing_table(
    path: Path,
    inputs: list[FilePath],
    force: bool,
    style: TableStyle,
    prefix: str,
    added: Mapping[str, type],
) -> Iterator[Table]:
    """Yield a `Table` to fill. It appears at `path` when the block ends without an error."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"cannot tell what to write to {path}; end its name in {', '.join(_WRITERS)}"
        )
    if write is _write_parquet:
        import_pyarrow(path.name)
    with (
        staged_outputs([path], inputs, force) as [staged],
        tempfile.TemporaryFile(dir=staged.parent) as own,
        tempfile.TemporaryFile(dir=staged.parent) as others,
    ):
        table = Table((own, others), style, prefix, added)
        if write is _write_workbook:
            table.most_rows = excel.MOST_ROWS - 1
        yield table
        write(staged, table)


def _write_csv(path: Path, table: Table) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else table.style.separator
    needs_quotes = re.compile(f'["\r\n,;|\t{re.escape(separator)}]').search

    def cell(value: object, column: int) -> str:
        """Write a value so that no spreadsheet takes it, or a part of it, for a formula."""
        text = "" if value is None else guarded(cell_text(value))
        if not needs_quotes(text):
            return text
        # Only a quote that opens its line holds under every separator.
        text = guarded_inside(text, separator) if column else text
        return '"' + text.replace('"', '""') + '"'

    # Without the byte order mark, Excel would read the file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for row in itertools.chain([list(table.columns)], table.rows()):
            file.write(separator.join(map(cell, row, itertools.count())) + "\r\n")


def _write_workbook(path: Path, table: Table) -> None:
    excel.write_workbook(path, list(table.columns), table.rows())


def _write_json_lines(path: Path, table: Table) -> None:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(json_safe(row)) + b"\n" for row in table.objects())


def _write_parquet(path: Path, table: Table) -> None:
    """Give each column a type that holds all of its values. If there is none, it becomes text."""
    arrow = import_pyarrow(path.name)
    types = [arrow.scalar(kind()).type for kind in table.columns.values()]
    # Twice, as early values may not fit the type that later ones call for: 2**60 is no float.
    for _ in range(2):
        for columns in table.column_batches():
            types = [_widen(arrow, *each) for each in zip(types, columns, strict=True)]
    # Parquet cannot store an object without fields.
    is_text = [each in (None, arrow.null()) or "struct<>" in str(each) for each in types]
    types = [arrow.string() if text else each for text, each in zip(is_text, types, strict=True)]
    with writing_parquet(path, arrow.schema(zip(table.columns, types, strict=True))) as append:
        for columns in table.column_batches():
            for at in itertools.compress(itertools.count(), is_text):
                columns[at] = tuple(x if x is None else cell_text(x) for x in columns[at])
            append(columns)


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
    ".xlsx": _write_workbook,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
