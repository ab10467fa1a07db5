"""Folding a text, so that the ways to write one word become the same bytes.

Stored collections depend on every rule here: a change needs a new format version.
"""

import functools
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from importlib import resources
from itertools import accumulate
from typing import NamedTuple

import regex

from gramvec._collection.records.values import Row, record_texts
from gramvec._text.pieces import short_pieces
from gramvec._text.words.folding import EMOJI_CHARACTER, fold

# In a record's folded text the first stands between the fields, and the second after the last.
NEXT_FIELD, END_OF_FIELDS = b"\x1f", b"\x1e"
_MOST_COPIES = 4

_IS_KEPT = regex.compile(rf"(?V1)[\p{{L}}\p{{M}}\p{{N}}{EMOJI_CHARACTER}\n+#]").match
_ACCENTS = regex.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans("øłđðıħ", "olddih") | str.maketrans({"æ": "ae", "œ": "oe"})
_KATAKANA, _TO_HIRAGANA = range(0x30A1, 0x30F7), -0x60
_MOST_REMEMBERED = 1 << 16

# These tell 2.5 from 2/5 and 2-5. The last three are the fraction slash and Arabic's separators.
_NUMBER_MARKS = {",": ",", ".": ".", "/": "/", "\u2044": "/", "\u066b": ".", "\u066c": ","}
# Arabic's madda and hamza, and the nukta of Indic scripts, which writers often leave out.
_OPTIONAL_MARKS = regex.compile(r"[\u0653-\u0655\p{ccc=Nukta}]")
# The parts of Unicode's name for a letter that make it a variant of the letter without them.
_VARIANT_IN_NAME = re.compile(
    r"(?<=HIRAGANA LETTER) SMALL|(?<=HEBREW LETTER) FINAL|(?<=ARABIC LETTER ALEF) WASLA"
)
_DECORATED_LETTER = re.compile(r"((?:LATIN|CYRILLIC) SMALL LETTER \w+) WITH .*")
# Letters that Arabic and Persian keyboards give for one another, and Icelandic's thorn.
_LOOKALIKES = str.maketrans("ىیکة", "ييكه") | str.maketrans({"þ": "th"})
# Japanese writes the v of loanwords as b too, and a repeated character as an iteration mark.
_V_SOUND, _AS_B = re.compile("ゔ([あいえお]?)"), dict(zip("あいえお", "ばびべぼ", strict=True))
_ITERATION = re.compile("([ぁ-ゖ㐀-鿿])[々ゝゞヽヾ]")
# A character with those after it that folding may merge into it: marks, Hangul's jamo, and the
# vowel after a v.
_clusters = regex.compile(
    r"(?s)(?:[ヴゔ]|[ウうｳ][\u3099ﾞ])[ァアィイェエォオぁあぃいぇえぉおｧｱｨｲｪｴｫｵ]|"
    r".[\p{Grapheme_Extend}\p{Mc}\u0e33\u0eb3\u1160-\u11ff]*"
).findall


def _fold_for_format_1(character: str) -> str:
    if not _IS_KEPT(character):
        return " " if character.isspace() else "-"
    if ord(character) in _KATAKANA:
        return chr(ord(character) + _TO_HIRAGANA)
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", character.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def _fold_character(character: str) -> str:
    if character in _NUMBER_MARKS:
        return _NUMBER_MARKS[character]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", _fold_for_format_1(character)))
    return "".join(map(_plain_letter, unicodedata.normalize("NFC", bare))).translate(_LOOKALIKES)


def _plain_letter(letter: str) -> str:
    name = unicodedata.name(letter, "")
    if name.startswith("CJK"):
        return _han_variants().get(letter, letter)
    plain = _VARIANT_IN_NAME.sub("", _DECORATED_LETTER.sub(r"\1", name))
    try:
        return unicodedata.lookup(plain)
    except KeyError:
        return letter


def _repeat(found: re.Match[str]) -> str:
    voicing = "\u3099" if found[0][1] in "ゞヾ" else ""
    return found[1] + unicodedata.normalize("NFC", found[1] + voicing)[0]


@functools.cache
def _han_variants() -> dict[str, str]:
    """The usual form of each ideograph that has another."""
    lines = resources.files(__package__).joinpath("han_variants.txt").read_text("utf-8").split("\n")
    return {variant: line[0] for line in lines if not line.startswith("#") for variant in line[1:]}


class Origins(NamedTuple):
    """Where each character of a text starts, with its marks: in the text, and once it is folded."""

    characters: Sequence[int]
    folded: Sequence[int]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The characters from which the folded bytes `first` to `last` came."""
        characters, folded = self
        if characters is folded:
            return first, last
        end = bisect_left(folded, last, hi=len(folded) - 1)
        return characters[bisect_right(folded, first) - 1], characters[end]

    def folded_place(self, character: int) -> int:
        return self.folded[bisect_left(self.characters, character)]


class Folding(dict[int, str]):
    """The folding of a format version. As a table for `str.translate`, it fills on demand."""

    def __init__(self, version: int) -> None:
        self.version = version
        self._fold_character = _fold_for_format_1 if version == 1 else _fold_character
        self._ascii = bytes(range(128)).decode().translate(self).encode() + bytes(128)
        self._size = functools.lru_cache(_MOST_REMEMBERED)(lambda text: len(self.fold(text)))

    def __missing__(self, point: int) -> str:
        folded = self._fold_character(chr(point))
        if len(self) < _MOST_REMEMBERED:
            self[point] = folded
        return folded

    def fold(self, text: str) -> bytes:
        """Fold as the `words` tokeniser does, and also drop accents and merge variant letters.

        Punctuation and symbols become `-`, but for the marks in numbers and those of C++ and C#.
        """
        if text.isascii():
            return text.encode().translate(self._ascii)
        text = "".join(map(fold, short_pieces(text))).translate(self)
        if self.version > 1:
            text = _V_SOUND.sub(lambda found: _AS_B.get(found[1], "ぶ"), text)
            text = _ITERATION.sub(_repeat, text)
        return text.encode()

    def origins(self, text: str) -> Origins:
        if text.isascii():
            return Origins(places := range(len(text) + 1), places)
        clusters = _clusters(text)
        sizes = map(self._size, clusters)
        return Origins([0, *accumulate(map(len, clusters))], [0, *accumulate(sizes)])


folding_of = functools.cache(Folding)
fold_spelling = folding_of(2).fold


def fold_records(
    records: Sequence[Row], fields: Sequence[str], weights: Sequence[float]
) -> list[bytes]:
    """Fold each record's searched fields. Heavy ones follow again, so their n-grams count more."""
    columns = [list(map(fold_spelling, record_texts(records, [field]))) for field in fields]
    if len(columns) == 1:
        return columns[0]
    folded = list(map(NEXT_FIELD.join, zip(*columns, strict=True)))
    copies = [
        column
        for column, weight in zip(columns, weights, strict=True)
        for _ in range(1, min(round(weight / min(weights)), _MOST_COPIES))
    ]
    return list(map(END_OF_FIELDS.join, zip(folded, *copies, strict=True)))
