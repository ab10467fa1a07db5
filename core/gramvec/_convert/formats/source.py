"""Reading a file of unknown origin from front to back, without trusting the sizes it states."""

import functools
import os
import struct
from typing import Any

import numpy as np

from gramvec._base.arrays import Array
from gramvec._base.errors import InputError
from gramvec._io.archives import Member

MAX_DIM = 100_000
MAX_KEY_BYTES = 1 << 20

_CHUNK = 1 << 20


class Source:
    """A file's unpacked bytes. Memory grows only with those that really arrive.

    `member` is the file's path in its archive, if it has one. `part` names a place in errors.
    """

    def __init__(self, file: Member) -> None:
        self.name = file.name
        self.member = None if file.path == file.name else file.path
        self.kind = "file"
        self._chunks = iter(functools.partial(file.stream.read, _CHUNK), b"")
        self._buffer = b""
        self._at = 0
        self._delivered = 0
        self._size = None
        if stored := file.stored:
            position, self._size = stored.tell(), stored.seek(0, os.SEEK_END)
            stored.seek(position)

    def peek(self, count: int) -> bytes:
        """Up to `count` bytes, which stay unread."""
        self._fill(count)
        return self._buffer[self._at : self._at + count]

    def take(self, count: int, part: str) -> bytes:
        if not self._fill(count):
            raise self.cut_off(f"it ends within {part}")
        self._at += count
        return self._buffer[self._at - count : self._at]

    def unpack(self, layout: struct.Struct, part: str) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size, part))

    def take_array(self, dtype: str, rows: int, width: int, part: str) -> Array:
        size = rows * width * np.dtype(dtype).itemsize
        self.expect(size, f"{rows * width:,} values in {part}")
        return np.frombuffer(self.take(size, part), dtype).reshape(rows, width)

    def take_key(self, terminator: bytes) -> bytes:
        key = self._take_until(terminator, MAX_KEY_BYTES, "a word")
        if key is None:
            raise self.cut_off("it ends before its last word")
        return key

    def take_line(self, longest: int) -> bytes | None:
        """The next line without its line feed, or None at the end."""
        line = self._take_until(b"\n", longest, "a line")
        if line is None:
            return self.take(len(self._buffer) - self._at, "a line") or None
        return line

    def expect(self, count: int, claim: str) -> None:
        """Refuse a header whose `claim` needs more bytes than are left, if that is known."""
        if self._size is not None:
            left = self._size - self._delivered + len(self._buffer) - self._at
            if count > left:
                raise self.cut_off(
                    f"its header claims {claim}, which take at least {count:,} bytes, "
                    f"but {left:,} follow"
                )

    def cut_off(self, problem: str) -> InputError:
        return self.damaged(problem, "cut off or damaged")

    def damaged(self, problem: str, state: str = "damaged") -> InputError:
        return InputError(
            f"{self.name} is a {self.kind} that is {state}: {problem}; download or save it again"
        )

    def _take_until(self, terminator: bytes, longest: int, what: str) -> bytes | None:
        while (end := self._buffer.find(terminator, self._at, self._at + longest + 1)) < 0:
            waiting = len(self._buffer) - self._at
            if waiting > longest:
                raise self.damaged(f"{what} is longer than {longest:,} bytes")
            if not self._fill(waiting + 1):
                return None
        start, self._at = self._at, end + 1
        return self._buffer[start:end]

    def _fill(self, count: int) -> bool:
        """Return whether `count` unread bytes could be buffered."""
        missing = count - (len(self._buffer) - self._at)
        if missing > 0:
            chunks = [self._buffer[self._at :]]
            while missing > 0 and (chunk := next(self._chunks, b"")):
                chunks.append(chunk)
                missing -= len(chunk)
                self._delivered += len(chunk)
            self._buffer, self._at = b"".join(chunks), 0
        return missing <= 0
