"""Refusing text that cannot be learnt from, and warning of text that teaches little."""

import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gramvec import InputError
from gramvec._toolkit.words import MAX_TOKEN_CHARACTERS, HashedWords

# A token that is longer than nearly any word of a script without spaces is taken for a clause.
_CLAUSE = re.compile(
    r"(?=.*[ぁ-ゖ])(.{12}|(?=.*[ァ-ヿ\u3400-\u9fff]).{6})"  # Japanese
    r"|([^\u3400-\u9fff]*+[\u3400-\u9fff]){6}"  # Chinese
    r"|([^\u0e00-\u109f\u1780-\u17ff]*+[\u0e00-\u109f\u1780-\u17ff]){18}"  # Thai to Burmese, Khmer
)
_SHORTEST_CLAUSE_BYTES = 18
_SAMPLED_BYTES = 128


class TextStats(NamedTuple):
    """What tells whether text can be trained on. Each field adds up over parts."""

    bytes: int
    clause_bytes: float
    tokens: int
    long_tokens: int


def clause_bytes(tokens: HashedWords) -> float:
    """Estimate the size of the tokens that look like whole clauses, from a sample of bytes."""
    places = np.linspace(0, len(tokens.text) - 1, _SAMPLED_BYTES)
    sampled = np.searchsorted(tokens.ends[:-1], places)[: _SAMPLED_BYTES * bool(len(tokens.ends))]
    clauses = sum(
        bool(_CLAUSE.match(tokens.text[start:end].tobytes().decode(errors="replace")))
        for start, end in zip(tokens.starts[sampled], tokens.ends[sampled], strict=True)
        if end - start >= _SHORTEST_CLAUSE_BYTES
    )
    return clauses / _SAMPLED_BYTES * len(tokens.text)


def check_usable(part_stats: Iterable[TextStats], tokenizer: str | None) -> None:
    """Refuse a corpus without words or of clauses, given the statistics of all its parts."""
    whole = TextStats(*map(sum, zip(*part_stats, strict=True)))
    if (share := whole.clause_bytes / max(whole.bytes, 1)) > 0.2:
        problem = (
            f"{share:.0%} of the corpus has no spaces between its words, as in Chinese, Japanese "
            f"or Thai, and `tokenizer={tokenizer!r}` takes its clauses for words; pass "
            "`tokenizer='words'` to segment it"
        )
        if tokenizer != "whitespace" and share > 0.4:
            raise InputError(f"{problem} (or `tokenizer='whitespace'` to take tokens as they are)")
        warnings.warn(problem, stacklevel=2)
    if not whole.tokens:
        raise InputError("the corpus is empty: it holds no words; check the files or add text")
    if whole.tokens == whole.long_tokens:
        raise InputError(
            f"every token of the corpus is over {MAX_TOKEN_CHARACTERS} characters long; put "
            "spaces between its words, or pass `tokenizer='words'` for Chinese, Japanese or Thai"
        )


def check_pairs(words: int, pairs: int) -> None:
    """Refuse a corpus whose words have next to no neighbours on their lines."""
    problem = (
        f"only {pairs:,} of the corpus's {words:,} words follow another on the same line, and "
        "vectors are learnt from neighbouring words; put a sentence or a paragraph on each line, "
        "or lower `min_count` if words are rare"
    )
    if pairs < 0.01 * words:
        raise InputError(f"nothing would be learnt: {problem}")
    if pairs < 0.2 * words:
        warnings.warn(f"little will be learnt: {problem}", stacklevel=2)
