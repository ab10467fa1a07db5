"""Reading users' files: plain or compressed, in a given encoding, with errors that name them."""

import codecs
import contextlib
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from typing import BinaryIO, get_args

import numpy as np

from gramvec._base.errors import InputError, kind_of
from gramvec._io.choices import EncodingErrors, check_encoding
from gramvec._io.decompression import CHUNK_BYTES, unpacked

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"

_MOST_NUL_SHARE = 0.02
_MOST_REPLACED_SHARE = 0.2
_NAME_ENCODING = "name its encoding with `encoding`, such as cp932 (Shift_JIS), utf-16 or cp1252"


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


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a text file without their ends, which are LF or CRLF and nothing else."""
    with open_binary(path) as stream:
        yield from split_lines(decode(read_chunks(stream), display_name(path), encoding))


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
    """Yield text without its byte order mark, in pieces that may end anywhere between characters.

    `errors` is the user's `encoding_errors`. None is strict, for callers that offer no such choice.
    """
    pieces = _decode(chunks, name, encoding, errors)
    first = next(pieces, "").removeprefix("\ufeff")
    # UTF-16 without a byte order mark can be valid UTF-8, with a NUL beside each space.
    head = first[:4096]
    if head.count("\0") > max(1, _MOST_NUL_SHARE * len(head)):
        raise InputError(
            f"{name} is full of NUL bytes, so it is not {encoding} text; if it is UTF-16, "
            "pass `encoding='utf-16-le'` or `encoding='utf-16-be'`"
        )
    if errors == "replace" and first.count("\ufffd") > max(32, _MOST_REPLACED_SHARE * len(first)):
        raise InputError(f"{name} has too many bad bytes to be {encoding} text; {_NAME_ENCODING}")
    yield first
    yield from pieces


def _decode(
    chunks: Iterable[bytes], name: str, encoding: str, errors: EncodingErrors | None
) -> Iterator[str]:
    decoder = _decoder(encoding, errors or "strict")
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    line = 1
    for chunk in itertools.chain(filter(None, chunks), [b""]):
        state = decoder.getstate()
        try:
            piece = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            good = chunk[: max(0, len(chunk) - len(error.object) + error.start)]
            line += decoder.decode(good).count("\n")
            found = error.object[max(0, error.start - 12) : error.end + 4]
            way_on = ", or read past bad bytes with `encoding_errors='replace'`" if errors else ""
            raise InputError(
                f"line {line:,} of {name} is not {encoding} text (it holds {found!r}); "
                f"{_NAME_ENCODING}{way_on}"
            ) from None
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} text ({error}); {_NAME_ENCODING}") from None
        if is_utf8:  # Several times as fast as `str.count`.
            line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        else:
            line += piece.count("\n")
        if piece:
            yield piece


def _decoder(encoding: str, errors: EncodingErrors) -> codecs.IncrementalDecoder:
    if errors not in get_args(EncodingErrors):
        raise InputError(f"`encoding_errors` must be 'strict' or 'replace', not {errors!r}")
    check_encoding(encoding)
    return codecs.getincrementaldecoder(encoding)(errors)


def split_lines(pieces: Iterable[str]) -> Iterator[str]:
    return itertools.chain.from_iterable(line_batches(pieces))


def line_batches(pieces: Iterable[str]) -> Iterator[list[str]]:
    """Yield the lines that each piece completes, without their LF or CRLF."""
    unfinished: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield [line.removesuffix("\r") for line in lines]
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield [last.removesuffix("\r")]
