"""Explaining a composed vector by its n-grams."""

import numpy as np

from gramvec._base.arrays import ABSENT, Floats
from gramvec._base.results import Ngram
from gramvec._tables.composing import Tables, composed_vectors, describe_ngrams
from gramvec._tables.rows import take
from gramvec._tables.subwords import spell_ngrams


def compose_with_shares(
    tables: Tables, keys: list[str], keep_lengths: bool
) -> tuple[Floats, list[Ngram]]:
    """Compose a word's key from n-grams alone, or each token of a text and pool them."""
    parts = composed_vectors(tables, keys)
    lengths = np.linalg.norm(parts, axis=1)
    if len(keys) > 1:
        divisors = 1 if keep_lengths else lengths[lengths > 0, None]
        parts[lengths > 0] /= divisors * np.count_nonzero(lengths)
    vector: Floats = parts.sum(axis=0)
    ngrams: list[Ngram] = []
    for key, part in zip(keys, parts, strict=True):
        rows, seen = describe_ngrams(tables, np.frombuffer(key.encode(), np.uint8))
        shares = np.zeros(len(rows))
        if part.any() and vector.any():
            own_rows = take(tables.ngram_vectors, rows[rows != ABSENT])
            # A token's part of the vector is a multiple of the sum of its rows.
            scale = np.linalg.norm(part) / np.linalg.norm(own_rows.sum(axis=0))
            shares[rows != ABSENT] = scale * (own_rows @ vector) / (vector @ vector)
        ngrams += map(Ngram, spell_ngrams(key, tables.subwords), seen.tolist(), shares.tolist())
    return vector, ngrams
