"""NFKC, lower case, and spaces in place of everything that is not part of a word."""

import sys
import unicodedata

import numpy as np

from gramvec._text.pieces import short_pieces


def normalize(text: str) -> str:
    """Apply NFKC and lower case, and turn all but word characters and line breaks into spaces."""
    points = np.frombuffer(recompose(text).encode("utf-32-le"), np.uint32)
    folded = _FOLDING.take(points)
    if not folded.all():
        for point in set(points[folded == 0].tolist()):
            _FOLDING[point] = _fold(point)
        folded = _FOLDING.take(points)
    # Lower case can leave a letter and a mark that have a composed form.
    return recompose(str(folded.data, "utf-32-le").lower())


def recompose(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def normalize_to_utf8(text: str) -> bytes:
    """Normalise and encode a text of any length."""
    if len(source := str.encode(text)) == len(text):
        return source.translate(_ASCII_FOLDING)
    return "".join(map(normalize, short_pieces(text))).encode()


def _fold(point: int) -> int:
    character = chr(point)
    return point if character == "\n" or unicodedata.category(character)[0] in "LMN" else ord(" ")


# This fills as characters turn up, because classifying all of Unicode takes seconds.
_FOLDING = np.zeros(sys.maxunicode + 1, np.uint32)
_ASCII_FOLDING = bytes(map(_fold, range(256))).lower()
