"""Lines of a word and its values: the body of a .vec or GloVe file."""

import contextlib
import itertools
import struct
from collections.abc import Iterator

import numpy as np
import orjson

from gramvec._base.arrays import Floats
from gramvec._base.errors import InputError
from gramvec._formats.source import Source

MAX_LINE_BYTES = 4 << 20

_BLOCK_BYTES = 1 << 20
_LARGEST_VALUE = float(np.finfo(np.float32).max)
# Separators become commas, and what is no part of a number becomes a byte that JSON refuses.
_TO_JSON = bytes(
    ord(",") if byte in b" \t" else byte if byte in b"0123456789+-.eE" else ord("?")
    for byte in range(256)
)

Line = tuple[int, bytes]  # with its number


def numbered_lines(source: Source) -> Iterator[Line]:
    """The lines that are not blank."""
    for number in itertools.count(1):
        line = source.take_line(MAX_LINE_BYTES)
        if line is None:
            return
        if line and not line.isspace():
            yield number, line


def count_values(line: bytes) -> int:
    """How many numbers end a line. Its first field is the word, even if that is a number."""
    return len(list(itertools.takewhile(_is_number, reversed(line.split()[1:]))))


def read_text(
    source: Source, lines: Iterator[Line], dim: int
) -> Iterator[tuple[list[bytes], Floats]]:
    """Blocks of words and their vectors."""
    layout = struct.Struct(f"<{dim}f")
    while block := list(_next_block(lines)):
        words, rows = zip(*(_parse_line(source, line, dim, layout) for line in block), strict=True)
        yield list(words), np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim)


def _next_block(lines: Iterator[Line]) -> Iterator[Line]:
    size = 0
    for line in lines:
        yield line
        size += len(line[1])
        if size >= _BLOCK_BYTES:
            return


def _parse_line(source: Source, line: Line, dim: int, layout: struct.Struct) -> tuple[bytes, bytes]:
    number, text = line
    # Nearly all lines have numbers as JSON spells them, and orjson is thrice as fast as NumPy.
    with contextlib.suppress(ValueError, OverflowError, struct.error):
        word, rest = text.split(None, 1)
        return word, layout.pack(*orjson.loads(b"[%b]" % rest.rstrip().translate(_TO_JSON)))
    try:
        word, values = _split_line(text, dim)
    except ValueError as problem:
        raise InputError(
            f"line {number:,} of {source.name}, a {source.kind}, {problem}; correct the line, or "
            "download the file again"
        ) from None
    return word, layout.pack(*values)


def _split_line(line: bytes, dim: int) -> tuple[bytes, list[float]]:
    """Split a line into its word and its values, or say what is wrong with it.

    The values are the last `dim` fields, since some GloVe releases have words with spaces.
    """
    fields = line.rsplit(None, dim)
    if len(fields) == dim and line[:1].isspace():
        fields.insert(0, b"")  # gensim writes the empty word like this
    word, *values = fields
    for value in values:
        if not _is_number(value) or not abs(float(value)) <= _LARGEST_VALUE:
            shown = value[:30].decode(errors="replace")
            raise ValueError(f"has {shown!r} where a finite number such as -0.25 belongs")
    if len(values) < dim or count_values(word):
        raise ValueError(f"has {count_values(line):,} values instead of {dim:,}")
    return word.strip(), list(map(float, values))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field
