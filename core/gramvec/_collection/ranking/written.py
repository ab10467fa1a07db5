"""Comparing words as they are written: their accents, their signs, and where they start and end."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import regex

from gramvec._collection.lexical.folding import Folding, Origins
from gramvec._collection.records.values import value_text
from gramvec._text.pieces import short_pieces
from gramvec._text.words.boundaries import word_breaks

# What is left of a word's weight, set by judgement. Accents and signs that a user took the trouble
# to type count for much. Other differences only settle ties.
IF_OTHER_ACCENTS, _IF_OTHER_SIGNS, _IF_ALIKE = 0.7, 0.4, 0.97
# Korean writes its particles on to the end of a word.
_IF_WITHIN_WORD, _IF_BEFORE_PARTICLE = 0.6, 0.85
# ICU's dictionaries need no more than a word or two on either side.
_CONTEXT = 8
_LONGEST = 100

# This one reads backwards from a word's start.
_sign_before = regex.compile(r"(?r)[\p{Sc}<>≤≥＜＞]=? ?|(?<![\p{L}\p{N}.-])[-−－+＋.#@±~]").match
_sign_after = regex.compile(r"[+#＋＃]+(?![\p{L}\p{N}])| ?(?:[%％°]|\p{Sc}(?! ?\d))").match
_accents = regex.compile(r"\p{Mn}").findall
has_sign = regex.compile(r"[^\w\s]").search
# Scripts without spaces are written with and without them.
_SPACED = r"[[\p{L}\p{M}\p{N}]--[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}]]"
_IDLE_SPACE = regex.compile(rf"(?V1)(?<!{_SPACED}) | (?!{_SPACED})")


class Fields:
    """A record's searched fields, and the way back to them from its folded text."""

    def __init__(self, record: Mapping[str, Any], names: Sequence[str], folding: Folding) -> None:
        self.texts = [value_text(record.get(name)) for name in names]
        self.are_ascii = all(map(str.isascii, self.texts))
        self._names, self._folding, self._read, self._end = names, folding, 0, 0

    def at(self, place: int) -> tuple[str, str, Origins, int, int]:
        """Go on to the field with this folded byte: its name, text, origins, start and end."""
        while True:
            number, start = min(self._read, len(self.texts) - 1), self._end
            text = self.texts[number]
            origins, self._read = self._folding.origins(text), number + 1
            # Format 1 leaves empty fields out.
            self._end += origins.folded[-1] + bool(text or self._folding.version > 1)
            if place < self._end or self._read == len(self.texts):
                return self._names[number], text, origins, start, self._end


def plain(text: str) -> str:
    """Drop the differences of case and width."""
    if text.isascii():
        return text.lower()
    text = "".join(unicodedata.normalize("NFKC", piece) for piece in short_pieces(text))
    return text.lower().replace("ς", "σ").replace("−", "-").replace("’", "'")


def is_same_text(first: str, second: str) -> bool:
    """Tell whether two texts differ at most in case, width and spacing."""
    if first.isupper() or second.isupper():  # Capitals write ß as SS.
        first, second = first.casefold(), second.casefold()
    first, second = (_IDLE_SPACE.sub("", " ".join(plain(text).split())) for text in (first, second))
    return first == second


def signs(text: str, start: int, end: int) -> str:
    """The signs around a word that change what it says, as in -2.50, £100, 5% or C++."""
    before, after = _sign_before(text, 0, start), _sign_after(text, end)
    return plain((before[0] if before else "") + (after[0] if after else "")).replace(" ", "")


def spelling_likeness(typed: str, written: str) -> float:
    """Compare two spellings that differ at most in their accents and in variant letters."""
    if (typed := plain(typed)) == (written := plain(written)):
        return 1.0
    accents, others = (
        _accents(unicodedata.normalize("NFD", each[:_LONGEST])) for each in (typed, written)
    )
    return IF_OTHER_ACCENTS if accents and accents != others else _IF_ALIKE


def sign_likeness(typed: str, written: str) -> float:
    if typed == written:
        return 1.0
    return _IF_OTHER_SIGNS if typed or written.endswith(("++", "#")) else _IF_ALIKE


def wholeness(text: str, start: int, end: int, may_go_on: bool) -> float:
    """Tell a whole word of a script without spaces from a part of another: 京都 from 東京都."""
    first = max(start - _CONTEXT, 0)
    breaks = word_breaks(text[first : end + _CONTEXT])
    if start - first not in breaks:
        return _IF_WITHIN_WORD
    if may_go_on or end - first in breaks:
        return 1.0
    return _IF_BEFORE_PARTICLE if "가" <= text[start] <= "힣" else _IF_WITHIN_WORD
