"""Lines of a word and its values: the body of a .vec or GloVe file."""

import contextlib
import itertools
import re
import struct
from collections.abc import Iterator

import numpy as np
import orjson

from gramvec._base.arrays import Floats
from gramvec._base.errors import InputError
from gramvec._convert.formats.source import Source

MAX_LINE_BYTES = 4 << 20

_BLOCK_BYTES = 1 << 20
_LARGEST_VALUE = float(np.finfo(np.float32).max)
# Separators become commas, and what is no part of a number becomes a byte that JSON refuses.
_TO_JSON = bytes(
    ord(",") if byte in b" \t" else byte if byte in b"0123456789+-.eE" else ord("?")
    for byte in range(256)
)
# Numbers as they end phrases: `windows 10`, `web 2.0`, `to infinity`. Not as in `four -0.25`.
_NAMELIKE_NUMBER = re.compile(rb"(?!0\.)\d+(\.\d\d?)?|[A-Za-z]+")

Line = tuple[int, bytes]  # with its number


def numbered_lines(source: Source) -> Iterator[Line]:
    """The lines that are not blank."""
    for number, line in enumerate(iter(lambda: source.take_line(MAX_LINE_BYTES), None), 1):
        if line and not line.isspace():
            yield number, line


def count_values(line: bytes) -> int:
    """How many numbers end a line. Its first field is the word, even if that is a number."""
    return len(list(itertools.takewhile(_is_number, reversed(line.split()[1:]))))


def read_text(
    source: Source, lines: Iterator[Line], dim: int, is_dim_certain: bool
) -> Iterator[tuple[list[bytes], Floats]]:
    """Yield blocks of words and their vectors.

    `is_dim_certain` means that a header states `dim` and the first lines bear it out.
    """
    layout = struct.Struct(f"<{dim}f")
    while block := list(_next_block(lines)):
        parsed = (_parse_line(source, line, dim, layout, is_dim_certain) for line in block)
        words, rows = zip(*parsed, strict=True)
        yield list(words), np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim)


def _next_block(lines: Iterator[Line]) -> Iterator[Line]:
    size = 0
    for line in lines:
        yield line
        size += len(line[1])
        if size >= _BLOCK_BYTES:
            return


def _parse_line(
    source: Source, line: Line, dim: int, layout: struct.Struct, is_dim_certain: bool
) -> tuple[bytes, bytes]:
    number, text = line
    # Nearly all lines have numbers as JSON spells them, and orjson is thrice as fast as NumPy.
    with contextlib.suppress(ValueError, OverflowError, struct.error):
        word, rest = text.split(None, 1)
        return word, layout.pack(*orjson.loads(b"[%b]" % rest.rstrip().translate(_TO_JSON)))
    try:
        word, values = _split_line(text, dim, is_dim_certain)
    except ValueError as problem:
        raise InputError(
            f"line {number:,} of {source.name}, a {source.kind}, {problem}; correct the line, or "
            "download the file again"
        ) from None
    return word, layout.pack(*values)


def _split_line(line: bytes, dim: int, is_dim_certain: bool) -> tuple[bytes, list[float]]:
    """Split a line into its word and its values, or say what is wrong with it.

    The values are the last `dim` fields, since a word may be a phrase with spaces.
    """
    fields = line.rsplit(None, dim)
    if len(fields) == dim and line[:1].isspace():
        fields.insert(0, b"")  # gensim writes the empty word like this
    word, *values = fields
    for value in values:
        if not _is_number(value) or not abs(float(value)) <= _LARGEST_VALUE:
            shown = value[:30].decode(errors="replace")
            raise ValueError(f"has {shown!r} where a finite number such as -0.25 belongs")
    numbers = word.split()[-surplus:] if (surplus := count_values(word)) else []
    miscounted = f"has {len(values) + surplus:,} values instead of {dim:,}"
    if len(values) < dim or not all(map(_NAMELIKE_NUMBER.fullmatch, numbers)):
        raise ValueError(miscounted)
    # Without a header, only its spelling tells a phrase's number from one value too many.
    is_unlike_values = not all(map(_NAMELIKE_NUMBER.fullmatch, values))
    if numbers and not (is_dim_certain or is_unlike_values):
        raise ValueError(
            f"{miscounted} (a word may end in a number if the file's first line gives the number "
            "of words and the dimension)"
        )
    return word.strip(), list(map(float, values))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field
