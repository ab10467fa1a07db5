"""Noticing Japanese that has not been cut into words, where a whole clause would be one token."""

import numpy as np

from gramvec import InputError
from gramvec._base.arrays import Bytes
from gramvec._native.jit import inline, kernel
from gramvec._text.splitting import next_token

# Six Japanese characters: few words with both hiragana and kanji or katakana are that long.
_CLAUSE_BYTES = 18
_MOST_CLAUSE_SHARE = 0.4


def clause_bytes(segmented: bytes) -> int:
    """The size of the tokens that look like whole clauses."""
    has_kana = b"\xe3" in segmented  # The first byte of them all.
    return _count_clause_bytes(np.frombuffer(segmented, np.uint8)) if has_kana else 0


def check_segmented(all_bytes: int, in_clauses: int) -> None:
    if in_clauses > _MOST_CLAUSE_SHARE * all_bytes:
        raise InputError(
            "the corpus is Japanese without spaces between its words; pass `tokenizer='sudachi'` "
            "to segment it (or `tokenizer='whitespace'` to take its tokens as they are)"
        )


@inline
def _is_clause(token: Bytes) -> bool:
    has_hiragana = has_other_japanese = False
    for position in range(len(token) - 2):
        if 0xE3 <= token[position] <= 0xE9:
            point = (token[position] & 0xF) << 12 | (token[position + 1] & 0x3F) << 6
            point |= token[position + 2] & 0x3F
            has_hiragana |= 0x3041 <= point <= 0x3096
            has_other_japanese |= point >= 0x30A1
    if has_other_japanese:
        return has_hiragana and len(token) >= _CLAUSE_BYTES
    return has_hiragana and len(token) >= 2 * _CLAUSE_BYTES


@kernel
def _count_clause_bytes(text: Bytes) -> int:
    total = 0
    start, end = next_token(text, 0)
    while start < end:
        if end - start >= _CLAUSE_BYTES and _is_clause(text[start:end]):
            total += end - start
        start, end = next_token(text, end)
    return total
