"""Cutting text into blocks of bounded size, without cutting a token."""

import codecs
import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from gramvec._splitting import SEPARATORS
from gramvec._textfiles import CHUNK_BYTES
from gramvec._tokenizers import Tokenizer

BLOCK_CHARACTERS = 1 << 17

_COMPRESSION_MARKS = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd")


def text_blocks(pieces: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """Regroup text. Where a long line is cut depends on that line alone, not on the pieces."""
    waiting: list[str] = []
    length = 0
    for piece in pieces:
        waiting.append(piece)
        length += len(piece)
        if length >= BLOCK_CHARACTERS:
            text, start = "".join(waiting), 0
            while length - start >= BLOCK_CHARACTERS:
                window = text[start : start + BLOCK_CHARACTERS]
                cut = window.rfind("\n") + 1 or _last_gap(window, tokenizer)
                yield window[:cut]
                start += cut
            waiting, length = [text[start:]], length - start
    if length:
        yield "".join(waiting)


def _last_gap(window: str, tokenizer: Tokenizer) -> int:
    if (space := window.rfind(" ")) > 0:
        return space
    gaps = (char for char in set(window) if not tokenizer.segment(char).strip(SEPARATORS))
    # With no gap at all, both halves are too long to pass for words.
    return max([0, *map(window.rfind, gaps)]) or len(window) // 2


def is_divisible(stored: BinaryIO, encoding: str) -> bool:
    """Whether `read_range` can divide this seekable file."""
    stored.seek(0)
    is_compressed = stored.read(6).startswith(_COMPRESSION_MARKS)
    stored.seek(0)
    is_wide_or_stateful = codecs.lookup(encoding).name.startswith(
        ("utf-16", "utf-32", "utf-7", "iso2022", "hz")
    )
    return not is_compressed and not is_wide_or_stateful


def read_range(stored: BinaryIO, start: int, stop: int, whole_lines: bool) -> Iterator[bytes]:
    """About bytes `start` to `stop` of a file. Adjoining ranges share out every token once.

    Ranges meet at line ends. Without `whole_lines`, a space will do inside a very long line.
    """
    start, stop = (_boundary(stored, offset, whole_lines) for offset in (start, stop))
    stored.seek(start)
    while start < stop and (chunk := stored.read(min(CHUNK_BYTES, stop - start))):
        start += len(chunk)
        yield chunk


def _boundary(stored: BinaryIO, offset: int, whole_lines: bool) -> int:
    if offset == 0:
        return 0
    stored.seek(offset)
    while chunk := stored.read(CHUNK_BYTES):
        if (line_end := chunk.find(b"\n")) >= 0:
            return offset + line_end + 1
        # The last space, so that a later offset never gets an earlier boundary.
        if not whole_lines and len(chunk) == CHUNK_BYTES and (space := chunk.rfind(b" ")) >= 0:
            return offset + space + 1
        offset += len(chunk)
    return stored.seek(0, os.SEEK_END)
