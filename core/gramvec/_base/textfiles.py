"""Reading users' files: plain or compressed, in a given encoding, with errors that name them."""

import codecs
import contextlib
import io
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, cast

from xopen import xopen

from gramvec._base.errors import InputError

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
CHUNK_BYTES = 1 << 18

_MOST_NUL_SHARE = 0.02
_MOST_LINES_AT_ONCE = 1024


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
    return InputError(f"cannot read {display_name(path)}: {error.strerror}; check {remedy}")


@contextlib.contextmanager
def unpacked(raw: BinaryIO, name: str) -> Iterator[BinaryIO]:
    """Undo gzip, bzip2, xz or zstd compression, if the content shows any. `raw` stays open."""
    # The wrapper has no file name, so xopen goes by content and not by extension.
    with xopen(_Explained.buffered(raw, name), "rb", threads=0) as stream:
        yield _Explained.buffered(stream, name)


class _Explained(io.RawIOBase):
    """A stream whose failures are InputErrors."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        # read1 hands on what a pipe holds without waiting for more.
        self._read = getattr(stream, "read1", stream.read)
        self._name = name

    @classmethod
    def buffered(cls, stream: BinaryIO, name: str) -> BinaryIO:
        return cast(BinaryIO, io.BufferedReader(cls(stream, name), CHUNK_BYTES))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._read(min(len(buffer), CHUNK_BYTES))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # Every decompressor has an exception class of its own.
            raise InputError(
                f"{self._name} is cut off or damaged ({error}); copy or download it again"
            ) from error
        buffer[: len(chunk)] = chunk
        return len(chunk)


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a text file without their ends, which are LF or CRLF and nothing else."""
    with open_binary(path) as stream:
        yield from split_lines(decode(read_chunks(stream), display_name(path), encoding))


def read_texts(file: FilePath, *, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Read the lines of a text file in batches, for `Model.embed`.

    A batch never waits for more input, so a program may send a line at a time through a pipe.

    Args:
        file: A file, compressed or not, or "-" for standard input.
        encoding: The text's encoding.

    Example:
        for texts in gramvec.read_texts("titles.txt.gz"):
            vectors = model.embed(texts)
    """
    unfinished: list[str] = []
    with open_binary(file) as stream:
        for piece in decode(read_chunks(stream), display_name(file), encoding):
            finished, line_break, rest = piece.rpartition("\n")
            if line_break:
                lines = list(split_lines([*unfinished, finished, line_break]))
                unfinished.clear()
                for start in range(0, len(lines), _MOST_LINES_AT_ONCE):
                    yield lines[start : start + _MOST_LINES_AT_ONCE]
            unfinished.append(rest)
    if last := list(split_lines(unfinished)):
        yield last


def read_chunks(stream: BinaryIO) -> Iterator[bytes]:
    read = getattr(stream, "read1", stream.read)
    while chunk := read(CHUNK_BYTES):
        yield chunk


def decode(chunks: Iterable[bytes], name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Text without its byte order mark, in pieces that may end anywhere between characters."""
    try:
        pieces = codecs.iterdecode(chunks, encoding)
        first = next(pieces, "").removeprefix("\ufeff")
        # UTF-16 without a byte order mark can be valid UTF-8, with a NUL beside each space.
        head = first[:4096]
        if head.count("\0") > max(1, _MOST_NUL_SHARE * len(head)):
            raise InputError(
                f"{name} is full of NUL bytes, so it is not {encoding} text; if it is UTF-16, "
                "pass `encoding='utf-16-le'` or `encoding='utf-16-be'`"
            )
        yield first
        yield from pieces
    except UnicodeError as error:
        found = ""
        if isinstance(error, UnicodeDecodeError):
            found = f" (it holds {error.object[max(0, error.start - 12) : error.end + 4]!r})"
        raise InputError(
            f"{name} is not {encoding} text{found}; name its encoding with `encoding`, such as "
            "cp932 (Shift_JIS), utf-16 or cp1252, or save it as UTF-8"
        ) from None
    except LookupError:
        raise InputError(
            f"`encoding` {encoding!r} is unknown; try utf-8, utf-16, cp932 or latin-1"
        ) from None


def split_lines(pieces: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
        unfinished.append(rest)
        for line in lines:
            yield line.removesuffix("\r")
    if last := "".join(unfinished):
        yield last.removesuffix("\r")
