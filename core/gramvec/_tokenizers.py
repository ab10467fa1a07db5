"""Tokenisers: the one way from text to keys, for training and for queries."""

import unicodedata
from typing import Protocol

import numpy as np

from gramvec._errors import InputError


class Tokenizer(Protocol):
    name: str
    normalizer: str

    def versions(self) -> dict[str, str]:
        """What the result depends on, such as Unicode tables or a dictionary."""

    def key(self, word: str) -> str:
        """The form in which a query word is looked up."""

    def segment(self, text: str) -> bytes:
        """UTF-8 in which `SEPARATORS` stand between the tokens. Line breaks are kept."""


class WhitespaceTokenizer:
    """Splits where fastText does and changes nothing."""

    name = "whitespace"
    normalizer = "none"

    def versions(self) -> dict[str, str]:
        return {}

    def key(self, word: str) -> str:
        return word

    def segment(self, text: str) -> bytes:
        return text.encode()


class UnicodeTokenizer:
    """NFKC and lower case; tokens are runs of letters, marks and digits."""

    name = "unicode"
    normalizer = "nfkc-lower"

    def versions(self) -> dict[str, str]:
        return {"unicode": unicodedata.unidata_version}

    def key(self, word: str) -> str:
        if word.isascii() and word.isalnum():
            return word.lower()
        return _recompose("".join(normalize(word).split()))

    def segment(self, text: str) -> bytes:
        if text.isascii():
            return text.encode().translate(_ASCII_FOLDING)
        return normalize(text).encode()


def normalize(text: str) -> str:
    """Apply NFKC and lower case, and turn all but word characters and line breaks into spaces."""
    points = np.frombuffer(_recompose(text).encode("utf-32-le"), np.uint32)
    folded = _FOLDING.take(points)
    if not folded.all():
        for point in set(points[folded == 0].tolist()):
            _FOLDING[point] = _fold(point)
        folded = _FOLDING.take(points)
    # Lower case can leave a letter and a mark that have a composed form.
    return _recompose(str(folded.data, "utf-32-le").lower())


def _recompose(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _fold(point: int) -> int:
    character = chr(point)
    return point if character == "\n" or unicodedata.category(character)[0] in "LMN" else ord(" ")


# Filled as characters turn up, because classifying all of Unicode takes a third of a second.
_FOLDING = np.zeros(0x110000, np.uint32)
_ASCII_FOLDING = bytes(map(_fold, range(256))).lower()


def get_tokenizer(name: str) -> Tokenizer:
    if name == "unicode":
        return UnicodeTokenizer()
    if name == "whitespace":
        return WhitespaceTokenizer()
    raise InputError(f"unknown tokenizer {name!r}: choose unicode, whitespace or sudachi")
