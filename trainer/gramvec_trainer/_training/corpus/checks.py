"""Noticing text that is written without spaces and was not cut, so that clauses became tokens."""

import warnings

import numpy as np

from gramvec import InputError
from gramvec._toolkit.arrays import Bytes
from gramvec._toolkit.kernels import inline, kernel
from gramvec._toolkit.text import next_token

# The characters from which a token is taken for a clause. Few words are that long.
_KANJI_CLAUSE = 6  # Chinese, or Japanese with both hiragana and kanji or katakana
_HIRAGANA_CLAUSE = 12
_THAI_CLAUSE = 18  # also Lao, Tibetan, Burmese and Khmer
_CHARACTER_BYTES = 3

# Shares of the corpus's bytes that are in clauses.
_SHARE_TO_WARN, _SHARE_TO_REFUSE = 0.2, 0.4
_LEAST_NON_ASCII_SHARE = 0.05
_SAMPLED_BYTES = 2048


def clause_bytes(segmented: bytes, tokenizer: str) -> int:
    """The size of the tokens that look like whole clauses."""
    if tokenizer == "words":
        return 0
    text = np.frombuffer(segmented, np.uint8)
    sample = text[:: 1 + len(text) // _SAMPLED_BYTES]
    if np.count_nonzero(sample >= 0x80) <= _LEAST_NON_ASCII_SHARE * len(sample):
        return 0
    return _count_clause_bytes(text)


def check_segmented(all_bytes: int, in_clauses: int, tokenizer: str) -> None:
    """Refuse a corpus of clauses, and warn of one with many.

    `whitespace` only warns: it is the way to train on tokens as they are.
    """
    if in_clauses <= _SHARE_TO_WARN * all_bytes:
        return
    problem = (
        f"{in_clauses / all_bytes:.0%} of the corpus has no spaces between its words, as in "
        f"Chinese, Japanese or Thai, and `tokenizer={tokenizer!r}` takes its clauses for words; "
        "pass `tokenizer='words'` to segment it"
    )
    if tokenizer != "whitespace" and in_clauses > _SHARE_TO_REFUSE * all_bytes:
        raise InputError(f"{problem} (or `tokenizer='whitespace'` to take its tokens as they are)")
    warnings.warn(problem, stacklevel=2)


@inline
def _is_clause(token: Bytes) -> bool:
    hiragana = katakana = kanji = thai = 0
    for position in range(len(token) - 2):
        if 0xE0 <= token[position] <= 0xE9:
            point = (token[position] & 0xF) << 12 | (token[position + 1] & 0x3F) << 6
            point |= token[position + 2] & 0x3F
            thai += (0x0E00 <= point <= 0x109F) | (0x1780 <= point <= 0x17FF)
            hiragana += 0x3041 <= point <= 0x3096
            katakana += 0x30A1 <= point <= 0x30FF
            kanji += point >= 0x3400
    if hiragana:
        return katakana + kanji > 0 or len(token) >= _CHARACTER_BYTES * _HIRAGANA_CLAUSE
    return kanji >= _KANJI_CLAUSE or thai >= _THAI_CLAUSE


@kernel
def _count_clause_bytes(text: Bytes) -> int:
    total = 0
    start, end = next_token(text, 0)
    while start < end:
        if end - start >= _CHARACTER_BYTES * _KANJI_CLAUSE and _is_clause(text[start:end]):
            total += end - start
        start, end = next_token(text, end)
    return total
