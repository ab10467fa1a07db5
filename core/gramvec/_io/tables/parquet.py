"""Parquet files, through pyarrow, which is imported only when one is met."""

import contextlib
import functools
import itertools
import sys
import urllib.parse
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from gramvec._base.extras import import_from_extra
from gramvec._io.archives import Member, seekable
from gramvec._io.decompression import CHUNK_BYTES, HEAD_BYTES, explain_damage
from gramvec._io.tables.frames import read_columns
from gramvec._io.tables.record import ROWS_AT_ONCE, ReadOptions, Record, column_names, no_such_field

_ROW_GROUP_BYTES = 1 << 25
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Spark and Dask describe a folder's other files in these, which hold no rows themselves.
_SUMMARY_NAMES = ("_metadata", "_common_metadata")


def is_parquet(head: bytes) -> bool:
    """Tell Parquet's signature, then the start of a page or footer, from a text about "PAR1"."""
    return head.startswith(b"PAR1") and (head[4:5] == b"\x15" or b"\0" in head[:HEAD_BYTES])


def import_pyarrow(name: str) -> Any:
    """Import pyarrow with its Parquet module, or say that the file `name` needs it."""
    import_from_extra("pyarrow.parquet", f"the Parquet file {name}", "parquet")
    return sys.modules["pyarrow"]


def read_parquet(
    member: Member, reading: ReadOptions, part: tuple[int, int, int] = (0, 1, 1)
) -> Iterator[list[Record]]:
    """Yield the rows. `part`, as (start, stop, whole), chooses that share of the row groups."""
    arrow = import_pyarrow(member.name)
    with seekable(member) as source, explain_damage(member.name):
        file = arrow.parquet.ParquetFile(
            source, buffer_size=CHUNK_BYTES, pre_buffer=False, page_checksum_verification=True
        )
        if reading.argument and not reading.fields:
            problem = f"{member.name} is Parquet"
            raise no_such_field(problem, file.schema_arrow.names, reading.argument)
        if PurePosixPath(member.path).name in _SUMMARY_NAMES:
            return
        implied = _implied_columns(file, member.path)
        stored = [*file.schema_arrow.names, *implied]
        wanted = dict(zip(column_names(stored, reading, member.name), stored, strict=True))
        if not reading.whole_records:
            wanted = {name: wanted[name] for name in reading.fields}
        inside = [column for column in wanted.values() if column not in implied]
        start, stop = (file.num_row_groups * end // part[2] for end in part[:2])
        done = sum(file.metadata.row_group(group).num_rows for group in range(start))
        # A group at a time, since pyarrow keeps what it has read until its reader ends.
        for group in range(start, stop):
            chosen = None if reading.whole_records else inside
            for batch in file.iter_batches(ROWS_AT_ONCE, [group], chosen, use_threads=False):
                rows, read = range(done, done + len(batch)), iter(batch.columns)
                columns = {
                    name: arrow.array([*map(implied[x], rows)]) if x in implied else next(read)
                    for name, x in wanted.items()
                }
                yield from read_columns(columns, member.name, done + 1)
                done += len(batch)


def _implied_columns(file: Any, path: str) -> dict[str, Callable[[int], object]]:
    """The columns that are not stored as such, each as a function of the row's number.

    pandas only describes an index that is a range, and a partition's values name its folders.
    """
    implied: dict[str, Callable[[int], object]] = {}
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None:
            implied[str(index["name"])] = range(
                index["start"], index["stop"], index["step"]
            ).__getitem__
    folders = itertools.takewhile(lambda name: "=" in name, PurePosixPath(path).parent.parts[::-1])
    for folder in reversed(list(folders)):
        name, value = map(urllib.parse.unquote, folder.split("=", 1))
        implied[name] = functools.partial(lambda x, _: x, None if value == _NO_PARTITION else value)
    return {name: each for name, each in implied.items() if name not in file.schema_arrow.names}


@contextlib.contextmanager
def writing_parquet(path: Path, schema: Any) -> Iterator[Callable[[list[Any]], None]]:
    """Yield a function that appends rows, which it takes as a list of columns."""
    arrow = import_pyarrow(path.name)
    waiting: list[Any] = []
    size = 0

    def append(columns: list[Any]) -> None:
        nonlocal size
        if size >= _ROW_GROUP_BYTES:
            writer.write_table(arrow.Table.from_batches(waiting))
            waiting[:], size = [], 0
        waiting.append(arrow.record_batch(columns, schema=schema))
        size += waiting[-1].nbytes

    # Only the columns of text have a dictionary: one of vectors would cost time and save nothing.
    texts = [column.name for column in schema if column.type == arrow.string()]
    with (
        path.open("wb") as file,
        arrow.parquet.ParquetWriter(file, schema, use_dictionary=texts) as writer,
    ):
        yield append
        writer.write_table(arrow.Table.from_batches(waiting, schema))
