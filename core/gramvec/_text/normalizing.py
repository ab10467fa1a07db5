"""NFKC, lower case, and spaces in place of everything that is not part of a word."""

import re
import unicodedata

import numpy as np

from gramvec._base.arrays import Bytes, Ids
from gramvec._native.jit import kernel
from gramvec._native.utf8 import read_character
from gramvec._text.pieces import short_pieces

_UNCLASSIFIED = 0
_CONTEXTUAL = -1
_UNICODE_SIZE = 0x110000
_STRETCH_BYTES = 2048
_GAP = re.compile(b"[ \n]")


def normalize(text: str) -> str:
    """Apply NFKC and lower case, and turn all but word characters and line breaks into spaces."""
    points = np.frombuffer(recompose(text).encode("utf-32-le"), np.uint32)
    folded = _FOLDING.take(points)
    if not folded.all():
        for point in set(points[folded == _UNCLASSIFIED].tolist()):
            _FOLDING[point] = _fold(point)
        folded = _FOLDING.take(points)
    # Lower case can leave a letter and a mark that have a composed form.
    return recompose(str(folded.data, "utf-32-le").lower())


def recompose(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def normalize_to_utf8(text: str) -> bytes:
    """`normalize(text).encode()`, but for the number of spaces in a row, and without the GIL.

    Most characters normalise alone, by a table. From one that does not, `normalize` takes over
    for a stretch.
    """
    source = text.encode()
    if len(source) == len(text):
        return source.translate(_ASCII_FOLDING)
    buffer = np.empty(len(source), np.uint8)
    parts, position = [], 0
    while position < len(source):
        position, written, obstacle = _replace_characters(source, position, _REPLACEMENTS, buffer)
        parts.append(buffer[:written].tobytes())
        if obstacle >= 0:
            # In some scripts every word has an obstacle, so one word would be too short a stretch.
            gap = _GAP.search(source, position + _STRETCH_BYTES)
            end = gap.end() if gap else len(source)
            stretch = source[position:end].decode()
            parts += (normalize(piece).encode() for piece in short_pieces(stretch))
            if _REPLACEMENTS[obstacle] == _UNCLASSIFIED:
                _classify(stretch)
            position = end
    return b"".join(parts)


def _fold(point: int) -> int:
    character = chr(point)
    return point if character == "\n" or unicodedata.category(character)[0] in "LMN" else ord(" ")


def _classify(text: str) -> None:
    for character in set(text):
        if _REPLACEMENTS[ord(character)] == _UNCLASSIFIED:
            _REPLACEMENTS[ord(character)] = _replacement(character)


def _replacement(character: str) -> int:
    """The normal form's one to three bytes, the first one lowest, if that is all there is to it."""
    decomposed = unicodedata.normalize("NFKD", character)
    is_hangul_ending = "\u1160" <= decomposed[0] <= "\u11ff"
    joins_previous = is_hangul_ending or unicodedata.category(decomposed[0])[0] == "M"
    normal = re.sub(" +", " ", normalize(character)).encode()
    is_longer = len(normal) > min(3, len(character.encode()))
    # A capital sigma has another lower case at the end of a word.
    if joins_previous or is_longer or "Σ" in decomposed:
        return _CONTEXTUAL
    return int.from_bytes(normal, "little")


@kernel
def _replace_characters(
    source: bytes, position: int, replacements: Ids, buffer: Bytes
) -> tuple[int, int, int]:
    """Normalise characters by table until one needs its context.

    Return (position reached, bytes written, the code point in the way or else -1).

    An obstacle's whole word is left undone.
    """
    word_start, written_before_word, written = position, 0, 0
    while position < len(source):
        point, position = read_character(source, position)
        replacement = replacements[point]
        if replacement <= 0:
            return word_start, written_before_word, point
        buffer[written] = replacement & 0xFF
        written += 1
        while replacement > 0xFF:
            replacement >>= 8
            buffer[written] = replacement & 0xFF
            written += 1
        if point <= 0x20:
            word_start, written_before_word = position, written
    return position, written, -1


# These fill as characters turn up, because classifying all of Unicode takes seconds.
_FOLDING = np.zeros(_UNICODE_SIZE, np.uint32)
_REPLACEMENTS = np.zeros(_UNICODE_SIZE, np.int32)
_ASCII_FOLDING = bytes(map(_fold, range(256))).lower()
_REPLACEMENTS[:0x80] = list(_ASCII_FOLDING[:0x80])
