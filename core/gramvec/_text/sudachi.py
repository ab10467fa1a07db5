"""Japanese word segmentation with SudachiPy, which the `ja` extra installs."""

import functools
import re
import threading
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from gramvec._base.errors import InputError

DICTIONARY = "sudachidict-core"

# Sudachi refuses more than 49,149 bytes at once, and a character has up to four.
_MOST_CHARACTERS = 8000
# It also refuses what grows past 65,535 bytes as it normalises, and ﷺ grows to 33.
_MOST_RAW_CHARACTERS = 1900
# What its rules for joining numerals and katakana read. Loading fewer fields changes the result.
_FIELDS = {"pos", "normalized_form"}
_has_letter = re.compile(r"[^\W_]").search

_loading = threading.Lock()
_per_thread = threading.local()


def installed_versions() -> dict[str, str]:
    try:
        return {package: metadata.version(package) for package in ("sudachipy", DICTIONARY)}
    except metadata.PackageNotFoundError:
        raise InputError(
            "the sudachi tokenizer needs the ja extra; in your clone of gramvec, run: "
            'pip install ".[ja]"'
        ) from None


def separate_words(text: str) -> str:
    """Put spaces between words. Lines are analysed one by one, mostly without the GIL."""
    tokenize = _analyzer().tokenize
    return "\n".join(
        # The string form of an analysis is its surface forms with spaces between them.
        " ".join([str(tokenize(piece)) for piece in _pieces(line, _MOST_CHARACTERS)])
        for line in text.split("\n")
    )


def normal_forms(line: str) -> list[tuple[str, str]]:
    """Each word's surface and normal form, leaving out punctuation and symbols."""
    tokenize = _analyzer().tokenize
    pieces = _pieces(line.replace("\0", " "), _MOST_RAW_CHARACTERS)
    words = [(word.surface(), word.normalized_form()) for p in pieces for word in tokenize(p)]
    # A few normal forms have spaces in them, which would cut the token in two.
    return [(surface, "_".join(form.split())) for surface, form in words if _has_letter(form)]


def _pieces(line: str, most: int) -> Iterator[str]:
    """Cut a long line at spaces or full stops."""
    line, start = " ".join(line.split()), 0
    while len(line) - start > most:
        limit = start + most
        gap = max(line.rfind(mark, start + 1, limit) for mark in " 。")
        end = limit if gap < 0 else gap
        yield line[start:end]
        start = end
    yield line[start:]


def _analyzer() -> Any:
    """This thread's analyser, which holds buffers. All threads share the dictionary."""
    if not hasattr(_per_thread, "analyzer"):
        with _loading:
            _per_thread.analyzer = _dictionary().tokenizer(mode="C", fields=_FIELDS)
    return _per_thread.analyzer


@functools.cache
def _dictionary() -> Any:
    import sudachipy

    return sudachipy.Dictionary(dict="core")
