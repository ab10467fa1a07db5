"""Splitting bytes into tokens at the seven bytes where fastText splits."""

import numpy as np

from gramvec._native.jit import inline

SEPARATORS = b" \t\n\v\f\r\0"
END_OF_TEXT = b"\xfe"  # Stands between joined texts, as UTF-8 never holds it.


def split_tokens(text: bytes) -> list[str]:
    """Split UTF-8 at `SEPARATORS`."""
    return [token.decode() for token in text.replace(b"\0", b" ").split()]


@inline
def is_separator(byte: np.uint8) -> bool:
    return bool(byte <= 32 and (byte == 32 or 9 <= byte <= 13 or byte == 0))
