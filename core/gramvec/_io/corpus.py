"""A corpus as running text: whole, or in parts that several machines read."""

import codecs
import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from gramvec._base.progress import Progress, ProgressEvent
from gramvec._io.archives import Member, is_archive, members_of
from gramvec._io.decompression import CHUNK_BYTES, HEAD_BYTES, compression_of
from gramvec._io.sources import Input, classify, find_files
from gramvec._io.tables.json_records import read_json_lines, spans_lines
from gramvec._io.tables.parquet import is_parquet, read_parquet
from gramvec._io.tables.reader import is_json
from gramvec._io.tables.record import ReadOptions
from gramvec._io.textfiles import decode, display_name, open_raw
from gramvec._io.texts import FILES_INSPECTED, TextReader, as_lines


def read_pieces(corpus: Input, options: ReadOptions, progress: Progress) -> Iterator[str]:
    """The whole text in one pass, in pieces of any length. Every file and item ends a line."""
    paths, items = classify(corpus)
    files, reader, done = find_files(paths), TextReader(options), 0
    sizes = [file.size for file in files if file.size is not None]
    total = sum(sizes) if len(sizes) == len(files) else None
    for file in files:
        start = done
        with open_raw(file.path) as stored:
            for member in members_of(stored, display_name(file.path)):
                before = done
                for piece in reader.pieces(member):
                    done = start + stored.tell() if total else before + member.stream.tell()
                    progress(ProgressEvent("reading", done, total, "bytes"))
                    yield piece
        # ZIP and Parquet files are not read to their last byte.
        if total and done != start + (file.size or 0):
            done = start + (file.size or 0)
            progress(ProgressEvent("reading", done, total, "bytes"))
    for texts in reader.item_batches(items):
        progress(ProgressEvent("reading", done, None, "lines"))
        done += len(texts)
        yield as_lines(texts)
    reader.finish()


def can_cut(stored: BinaryIO, name: str, options: ReadOptions) -> bool:
    """Tell whether a file can be read in parts: Parquet, or lines of text or JSON in UTF-8."""
    head = stored.read(HEAD_BYTES)
    if is_parquet(head):
        return True
    if compression_of(head) or is_archive(head) or codecs.lookup(options.encoding).name != "utf-8":
        return False
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    text = head.decode("utf-8-sig", "ignore")
    return not options.fields or (is_json(text, name) and not spans_lines(text))


def inspect_starts(
    files: Iterable[tuple[str, bool]],
    open_file: Callable[[str], contextlib.AbstractContextManager[BinaryIO]],
    options: ReadOptions,
) -> list[str]:
    """Judge a corpus by the starts of its files, each given as (name, is cut). Return warnings.

    It reads on while a field has not been met, since only the lack of it everywhere is an error.
    """
    warnings: list[str] = []
    reader = TextReader(dataclasses.replace(options, warn=warnings.append))
    for number, (name, is_cut) in enumerate(files):
        # A file that stays whole is checked for errors again when it is read.
        if number < FILES_INSPECTED or is_cut or reader.fields.unseen:
            with open_file(name) as stored, contextlib.closing(members_of(stored, name)) as members:
                for _piece in (piece for member in members for piece in reader.pieces(member)):
                    if not reader.fields.unseen:
                        break
    reader.fields.check_fields()
    return [*warnings, *filter(None, [reader.fields.gaps("the first ")])]


def read_part(
    stored: BinaryIO, name: str, size: int, start: int, stop: int, options: ReadOptions
) -> Iterator[str]:
    """Read the lines that begin from byte `start` up to `stop`, or that share of the rows."""
    # No user would see a warning here. `inspect_starts` gives them.
    reader = TextReader(options := dataclasses.replace(options, warn=lambda _: None))
    if (start, stop) == (0, size):
        return itertools.chain.from_iterable(map(reader.pieces, members_of(stored, name)))
    if is_parquet(stored.read(HEAD_BYTES)):
        records = read_parquet(Member(name, name, stored, stored), options, (start, stop, size))
    else:
        place = f"{name} after byte {start:,}" if start else name
        pieces = decode(_lines_between(stored, start, stop), place, errors=options.errors)
        if not options.fields:
            return itertools.chain(pieces, ["\n"])
        records = read_json_lines(pieces, place)
    return map(as_lines, reader.record_texts(records, name))


def _lines_between(stored: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    start, stop = _next_line_start(stored, start), _next_line_start(stored, stop)
    stored.seek(start)
    for position in range(start, stop, CHUNK_BYTES):
        yield stored.read(min(CHUNK_BYTES, stop - position))


def _next_line_start(stored: BinaryIO, position: int) -> int:
    if position == 0:
        return 0
    position -= 1
    stored.seek(position)
    while (chunk := stored.read(CHUNK_BYTES)) and b"\n" not in chunk:
        position += len(chunk)
    return position + chunk.find(b"\n") + 1
