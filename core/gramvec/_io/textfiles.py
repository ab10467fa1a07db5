"""Reading users' files: plain or compressed, in a given encoding, with errors that name them."""

import codecs
import contextlib
import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import webencodings

from gramvec._base.errors import InputError, kind_of
from gramvec._io.choices import EncodingErrors, check_encoding
from gramvec._io.decompression import CHUNK_BYTES, unpacked

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"


def display_name(path: FilePath) -> str:
    """What messages call a file."""
    name = os.fspath(path)
    if name == STANDARD_INPUT:
        return "standard input"
    return name if name.isprintable() and name else repr(name)


@contextlib.contextmanager
def open_binary(path: FilePath) -> Iterator[BinaryIO]:
    """The bytes of a file, or of standard input for "-", unpacked if they are compressed."""
    with open_raw(path) as raw, unpacked(raw, display_name(path)) as stream:
        yield stream


def open_raw(path: FilePath) -> contextlib.AbstractContextManager[BinaryIO]:
    """The bytes as they are stored."""
    if os.fspath(path) == STANDARD_INPUT:
        return contextlib.nullcontext(sys.stdin.buffer)
    try:
        return open(path, "rb")  # noqa: PTH123
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: FilePath, error: OSError) -> InputError:
    remedy = "its permissions" if isinstance(error, PermissionError) else "the path"
    return kind_of(error)(f"cannot read {display_name(path)}: {error.strerror}; check {remedy}")


def read_chunks(stream: BinaryIO) -> Iterator[bytes]:
    read = getattr(stream, "read1", stream.read)
    while chunk := read(CHUNK_BYTES):
        yield chunk


def decode(
    chunks: Iterable[bytes],
    name: str,
    encoding: str = "utf-8",
    errors: EncodingErrors | None = None,
) -> Iterator[str]:
    """Yield text in pieces that may end anywhere. CRLF and CR become LF.

    A byte order mark overrides `encoding`. `errors` is the user's `encoding_errors`; None is
    strict, for callers that offer no such choice.
    """
    check_encoding(encoding, errors or "strict")
    codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
    decoder = webencodings.IncrementalDecoder(codec, errors or "strict")
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        for chunk in itertools.chain(filter(None, chunks), [b""]):
            # The decoder would hold back a pipe's first line if it were shorter than a mark.
            is_whole = not chunk or (not decoder.encoding and b"\n" in (chunk, chunk[1:]))
            if piece := line_ends.decode(decoder.decode(chunk, is_whole), final=not chunk):
                line += piece.count("\n")
                yield piece
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            good = error.object[: error.start].decode(error.encoding, "replace")
            line += line_ends.decode(good, final=True).count("\n")
        way_on = ", or read past bad bytes with `encoding_errors='replace'`" if errors else ""
        raise InputError(
            f"line {line:,} of {name} is not {encoding} text; name its encoding with `encoding`, "
            f"such as cp932 (Shift_JIS) or cp1252{way_on}"
        ) from None


def line_batches(pieces: Iterable[str]) -> Iterator[list[str]]:
    """Yield the lines that each piece completes, without their ends."""
    unfinished: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield lines
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield [last]
