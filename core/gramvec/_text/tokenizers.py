"""Tokenisers: the one way from text to keys, for training and for queries."""

import unicodedata
import warnings
from collections.abc import Mapping
from typing import Protocol

from gramvec._base.errors import InputError
from gramvec._text import sudachi
from gramvec._text.normalizing import normalize, normalize_to_utf8, recompose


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
        return recompose("".join(normalize(word).split()))

    def segment(self, text: str) -> bytes:
        return normalize_to_utf8(text)


class SudachiTokenizer(UnicodeTokenizer):
    """Normalises as `unicode` does, and then cuts Japanese into words, spelt as in the text.

    Sudachi's own normal forms depend on context, so a word looked up alone might miss its key.
    """

    name = "sudachi"

    def __init__(self) -> None:
        self._versions = sudachi.installed_versions()

    def versions(self) -> dict[str, str]:
        return super().versions() | self._versions

    def segment(self, text: str) -> bytes:
        return sudachi.separate_words(super().segment(text).decode()).encode()


def get_tokenizer(name: str) -> Tokenizer:
    if name == "unicode":
        return UnicodeTokenizer()
    if name == "whitespace":
        return WhitespaceTokenizer()
    if name == "sudachi":
        return SudachiTokenizer()
    raise InputError(f"unknown tokenizer {name!r}: choose unicode, whitespace or sudachi")


def tokenizer_of_model(name: str, trained_versions: Mapping[str, str]) -> Tokenizer:
    """Make the tokeniser that a model was trained with.

    Warns if the model's corpus was segmented with another dictionary than the one installed.
    """
    tokenizer = get_tokenizer(name)
    trained = trained_versions.get(sudachi.DICTIONARY)
    installed = tokenizer.versions().get(sudachi.DICTIONARY)
    if trained is not None and trained != installed:
        warnings.warn(
            f"the model was trained with {sudachi.DICTIONARY} {trained}, but {installed} is "
            "installed, so texts may be segmented differently; to match it, run: "
            f"pip install {sudachi.DICTIONARY}=={trained}",
            stacklevel=2,
        )
    return tokenizer
