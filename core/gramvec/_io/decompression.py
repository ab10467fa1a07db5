"""Unpacking gzip, bzip2, xz and zstd streams, to their very end or to an error."""

import bz2
import contextlib
import io
import lzma
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, BinaryIO, cast

from xopen import xopen

from gramvec._base.errors import GramvecError, InputError, ResourceError, kind_of

CHUNK_BYTES = 1 << 18
HEAD_BYTES = 512

_SIGNATURES = re.compile(
    rb"""  (?P<gz>  \x1f\x8b )
         | (?P<bz2> BZh[1-9] )
         | (?P<xz>  \xfd7zXZ\x00 )
         | (?P<zst> \x28\xb5\x2f\xfd | [\x50-\x5f]\x2a\x4d\x18 )  # or a skippable frame, from pzstd
    """,
    re.VERBOSE,
)


def compression_of(head: bytes) -> str | None:
    """The usual ending of the compression that these first bytes show, if any."""
    match = _SIGNATURES.match(head)
    return match.lastgroup if match else None


@contextlib.contextmanager
def unpacked(raw: IO[bytes], name: str, may_be_pipe: bool = True) -> Iterator[BinaryIO]:
    """Undo compression, if the content shows any. `raw` stays open, and `head_of` works."""
    stream = _buffered(getattr(raw, "read1", raw.read) if may_be_pipe else raw.read, name)
    compression = compression_of(head_of(stream))
    if compression is None:
        yield stream
    elif compression in ("bz2", "xz"):
        start = bz2.BZ2Decompressor if compression == "bz2" else lzma.LZMADecompressor
        yield _buffered(_EveryStream(stream, start).read, name)
    else:
        with xopen(stream, "rb", threads=0, format=compression) as opened:
            yield _buffered(cast(io.BufferedIOBase, opened).read1, name)


def head_of(stream: BinaryIO) -> bytes:
    """The first bytes of a stream from `unpacked`, which stay unread.

    They reach to the first line break or to `HEAD_BYTES` at least, if the stream is that long.
    """
    return cast(io.BufferedReader, stream).peek()


@contextlib.contextmanager
def explain_damage(name: str) -> Iterator[None]:
    """Blame the file `name` for whatever the library that reads it raises in the block."""
    try:
        yield
    except (GramvecError, MemoryError):
        raise
    except Exception as error:  # Every format has an exception class of its own.
        cause = " ".join(str(error).split())
        if kind_of(error) is ResourceError:
            raise ResourceError(f"cannot read {name} ({cause}); check the disk") from error
        raise InputError(
            f"{name} is cut off or damaged ({cause}); copy or download it again"
        ) from error


def _buffered(read: Callable[[int], bytes], name: str) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(_Explained(read, name), CHUNK_BYTES))


class _Explained(io.RawIOBase):
    """A stream whose failures are InputErrors. It hands on what a pipe holds without waiting."""

    def __init__(self, read: Callable[[int], bytes], name: str) -> None:
        self._read = read
        self._name = name
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        room = min(len(buffer), CHUNK_BYTES)
        with explain_damage(self._name):
            chunk = more = self._read(room)
            # A slow pipe may cut a signature short. None has a line break before its end.
            while not self._position and more and len(chunk) < HEAD_BYTES and b"\n" not in chunk:
                more = self._read(room - len(chunk))
                chunk += more
        self._position += len(chunk)
        buffer[: len(chunk)] = chunk
        return len(chunk)


class _EveryStream:
    """Unpacks one compressed stream after another.

    `bz2.open` and `lzma.open` would take padding, or a later stream that starts damaged, for the
    end of the file.
    """

    def __init__(
        self, packed: BinaryIO, start: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]
    ) -> None:
        self._read = cast(io.BufferedReader, packed).read1
        self._start = start
        self._decompressor = start()

    def read(self, size: int) -> bytes:
        while True:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._skip_padding(self._decompressor.unused_data)):
                    return b""
                self._decompressor = self._start()
            elif self._decompressor.needs_input and not (packed := self._read(CHUNK_BYTES)):
                raise EOFError("it ends inside a compressed stream")
            if chunk := self._decompressor.decompress(packed, size):
                return chunk

    def _skip_padding(self, packed: bytes) -> bytes:
        while not packed.lstrip(b"\0") and (packed := self._read(CHUNK_BYTES)):
            pass
        return packed.lstrip(b"\0")
