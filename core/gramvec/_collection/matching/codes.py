"""Telling alike records apart by their model numbers, sizes and signs.

Two records conflict if each has a code or a measure that the other lacks, or if they differ in
their numbers and nothing else. A bare number is otherwise weak evidence, since the copies of a
citation or an address often disagree on one.
"""

import array
import unicodedata
from typing import NamedTuple

import numpy as np
import regex

from gramvec._base.arrays import Bytes, Longs
from gramvec._collection.ranking.boundaries import is_digit_at
from gramvec._native.jit import inline
from gramvec._tables.strings import Strings, string_at

_MOST_CHARACTERS, _MEASURE_DIGITS = 1000, 3
# A phone number, a date or a barcode. Typos in one are common, and sharing one settles a conflict.
_LONG_NUMBER = regex.compile(r"(?<!\w)(?:\d[-/.]?){6,}\d(?!\w)")
_IDLE_IN_NUMBER = regex.compile(r"(?<=\d)(?:,(?=\d{3}\b)|\.0+\b|(?<=\.\d{1,9})0+\b)")
# A number, or a size or a type that is written in capitals, such as the L of a shirt.
_VALUE = regex.compile(r"\d+|(?<![a-zA-Z'’])(?:X+[SL]|[A-Z])(?![a-zA-Z'’.])")
_SIGN = r"(?:(?<![\w.-])[-+]|[\p{Sc}<>≤≥])"
# Letters and digits together, but no ordinal. A bare number counts if it has a sign or a point, or
# if it is short and a word follows, unless it starts a later field as a house number does.
_CODE = regex.compile(rf"(\n?)({_SIGN}?(?<![a-z])[a-z]*+\d(?:[a-z\d]|[./](?=\d))*)(?=([ -][a-z])?)")
_is_bare = regex.compile(r"\d+(st|nd|rd|th)?").fullmatch
_GAP = regex.compile(rf"{_SIGN}\d(*SKIP)(*FAIL)|(?<=\d)\W+?(?=\d)(*SKIP)(*FAIL)|\W")
_NOT_LETTERS = regex.compile(r"[^\w#]+")
_SPACE, _LINE_END = b" \n"
_LONG_NUMBERS, _WORDS, _VALUES = range(3)


class Codes(NamedTuple):
    """Record i has a string: its codes, a line break, and its text without gaps."""

    strings: Strings
    hashes: Longs  # of its long numbers or 0, of its words, and of the values between them


class CodeReader:
    """Collects the `Codes` of texts."""

    def __init__(self) -> None:
        self._text, self._offsets = bytearray(), array.array("q", [0])
        self._hashes = array.array("q")

    def add(self, text: str) -> None:
        text = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).replace("−", "-")
        long_numbers = "".join(filter(str.isdigit, "".join(_LONG_NUMBER.findall(text))))
        text = _IDLE_IN_NUMBER.sub("", _LONG_NUMBER.sub("", text))
        words = _NOT_LETTERS.sub("", _VALUE.sub("#", text)).lower()
        self._hashes.extend(map(hash, (long_numbers, words, tuple(_VALUE.findall(text)))))
        text = text.lower().replace(",", ".")
        # A short number before a word is a measure, unless it starts a field as house numbers do.
        codes = [
            code
            for starts_field, code, word in _CODE.findall(text)
            if not _is_bare(code) or (word and not starts_field and len(code) <= _MEASURE_DIGITS)
        ]
        self._text += f"{' '.join([*codes, ''])}\n{_GAP.sub('', text)}".encode()
        self._offsets.append(len(self._text))

    def codes(self) -> Codes:
        strings = Strings(np.frombuffer(self._text, np.uint8), np.frombuffer(self._offsets, "q"))
        return Codes(strings, np.frombuffer(self._hashes, np.int64).reshape(-1, 3))


@inline
def conflict(codes: Codes, first: int, second: int) -> bool:
    a, b = codes.hashes[first], codes.hashes[second]
    if a[_LONG_NUMBERS] and a[_LONG_NUMBERS] == b[_LONG_NUMBERS]:
        return False
    if a[_WORDS] == b[_WORDS] and a[_VALUES] != b[_VALUES]:
        return True
    one, other = string_at(codes.strings, first), string_at(codes.strings, second)
    return _lacks_a_code(one, other) and _lacks_a_code(other, one)


@inline
def _lacks_a_code(text: Bytes, of: Bytes) -> bool:
    start = end = 0
    while of[end] != _LINE_END:
        if of[end] == _SPACE:
            if not _holds(text, of[start:end]):
                return True
            start = end + 1
        end += 1
    return False


@inline
def _holds(text: Bytes, code: Bytes) -> bool:
    """Find a code, but not as a part of a longer number."""
    for start in range(len(text) - len(code) + 1):
        size = 0
        while size < len(code) and text[start + size] == code[size]:
            size += 1
        if size == len(code) and not (
            (is_digit_at(code, 0) and is_digit_at(text, start - 1))
            or (is_digit_at(code, size - 1) and is_digit_at(text, start + size))
        ):
            return True
    return False
