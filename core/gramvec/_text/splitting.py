"""Splitting bytes into tokens at the seven bytes where fastText splits."""

import numpy as np

from gramvec._base.arrays import Bytes
from gramvec._native.jit import inline

SEPARATORS = b" \t\n\v\f\r\0"
END_OF_TEXT = b"\xfe"  # Stands between joined texts, as UTF-8 never holds it.


def split_tokens(text: bytes) -> list[str]:
    """Split UTF-8 as `next_token` does."""
    return [token.decode() for token in text.replace(b"\0", b" ").split()]


@inline
def is_separator(byte: np.uint8) -> bool:
    return bool(byte <= 32 and (byte == 32 or 9 <= byte <= 13 or byte == 0))


@inline
def next_token(text: Bytes, position: int) -> tuple[int, int]:
    """The (start, end) of the first token from `position` on. They are equal if there is none."""
    while position < len(text) and is_separator(text[position]):
        position += 1
    end = position
    while end < len(text) and not is_separator(text[end]):
        end += 1
    return position, end
