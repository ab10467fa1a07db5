"""Writing the joined table as CSV, TSV, JSON Lines or Parquet."""

import csv
import functools
import re
from collections.abc import Callable
from pathlib import Path

import orjson

from gramvec._base.errors import InputError
from gramvec._collection.matching.parquet_table import write_parquet
from gramvec._collection.matching.table import Table, as_text
from gramvec._io.tables.parquet import import_pyarrow
from gramvec._io.tables.values import json_safe

_Writer = Callable[[Path, Table], None]

# Japanese spreadsheets also obey the wide signs.
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER_OR_DASH = re.compile(r"[-+][.,]?\d[\d.,]*([eE][-+]?\d+)?%?|-")


def choose_writer(path: Path) -> _Writer:
    """Find the writer that a file's ending names, or say why there is none."""
    if (writer := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"cannot tell what to write to {path}; end its name in .csv, .tsv, .jsonl or .parquet"
        )
    if writer is write_parquet:
        import_pyarrow(path.name)
    return writer


def _write_csv(path: Path, table: Table, separator: str) -> None:
    # Without the byte order mark, Excel would read the file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_cell, table.columns))
        for rows in table.batches():
            writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    """Write a value so that a spreadsheet never takes it for a formula."""
    text = as_text(value)
    is_formula = _FORMULA_START.match(text) and not _NUMBER_OR_DASH.fullmatch(text)
    return f"'{text}" if is_formula else text


def _write_json_lines(path: Path, table: Table) -> None:
    columns = table.columns
    with path.open("wb") as file:
        for rows in table.batches():
            objects = (dict(zip(columns, map(json_safe, row), strict=True)) for row in rows)
            file.writelines(orjson.dumps(each) + b"\n" for each in objects)


_WRITERS: dict[str, _Writer] = {
    ".csv": functools.partial(_write_csv, separator=","),
    ".tsv": functools.partial(_write_csv, separator="\t"),
    ".jsonl": _write_json_lines,
    ".parquet": write_parquet,
}
