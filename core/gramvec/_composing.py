"""Kernels that turn keys and tokenised texts into vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._arrays import Bytes, Floats, Ids
from gramvec._jit import allocating_kernel, brief_kernel, inline, kernel
from gramvec._ngram_index import NgramIndex, row_of_bucket, was_seen
from gramvec._rows import Rows, add_row, clear, dot, prefetch_row
from gramvec._splitting import next_token
from gramvec._subwords import BUCKET, IDENTITY, Hashes, Subwords, hash_ngrams, longest, most_ngrams
from gramvec._vocabulary import ABSENT, Strings, WordTable, find_word


class Tables(NamedTuple):
    """All that a lookup reads."""

    words: WordTable
    vectors: Rows
    norms: Floats
    subwords: Subwords
    ngram_index: NgramIndex
    ngram_vectors: Rows
    pruned: bool  # whether n-grams without a row are left out of the mean


@inline
def _ngram_row(tables: Tables, hashes: Hashes, ngram: int) -> int:
    row = row_of_bucket(tables.ngram_index, hashes[ngram, BUCKET])
    return row if 0 <= row < len(tables.ngram_vectors.codes) else ABSENT


@kernel
def compose(tables: Tables, word: Bytes, hashes: Hashes, vector: Floats) -> float:
    """Add the mean of a word's n-gram rows to `vector`, and return the word's coverage.

    As in fastText, an unseen n-gram counts in the mean with its bucket's row, or with zero.
    Unlike in fastText, nothing is added if no n-gram at all was seen.
    """
    count = hash_ngrams(word, tables.subwords, hashes)
    averaged = count
    for ngram in range(count):
        row = _ngram_row(tables, hashes, ngram)
        if row != ABSENT:
            prefetch_row(tables.ngram_vectors, row)
        elif tables.pruned:
            averaged -= 1
    seen = 0
    for ngram in range(count):
        seen += was_seen(tables.ngram_index, hashes[ngram, IDENTITY])
    if seen == 0 or averaged == 0:
        return 0.0
    for ngram in range(count):
        row = _ngram_row(tables, hashes, ngram)
        if row != ABSENT:
            add_row(tables.ngram_vectors, row, np.float32(1 / averaged), vector)
    return seen / count


@brief_kernel
def find_key(words: WordTable, key: bytes) -> int:
    return find_word(words, np.frombuffer(key, np.uint8))


@brief_kernel
def compose_key(tables: Tables, key: bytes, vector: Floats) -> float:
    hashes = np.empty((most_ngrams(len(key), tables.subwords), 2), np.uint64)
    return compose(tables, np.frombuffer(key, np.uint8), hashes, vector)


@allocating_kernel
def look_up_keys(
    tables: Tables, keys: Strings, ids: Ids, vectors: Floats, coverages: NDArray[np.float64]
) -> None:
    """Fill the zeroed `vectors`, and `coverages`, for keys whose `ids` have been found."""
    hashes = np.empty((most_ngrams(longest(keys), tables.subwords), 2), np.uint64)
    for index in range(len(ids)):
        if ids[index] == ABSENT:
            key = keys.text[keys.offsets[index] : keys.offsets[index + 1]]
            coverages[index] = compose(tables, key, hashes, vectors[index])
        else:
            add_row(tables.vectors, ids[index], np.float32(1), vectors[index])
            coverages[index] = 1.0


@allocating_kernel
def describe_ngrams(tables: Tables, key: Bytes) -> tuple[Ids, NDArray[np.bool_]]:
    """Each n-gram's row, or `ABSENT`, and whether it occurs in the vocabulary."""
    hashes = np.empty((most_ngrams(len(key), tables.subwords), 2), np.uint64)
    count = hash_ngrams(key, tables.subwords, hashes)
    rows, seen = np.empty(count, np.int32), np.empty(count, np.bool_)
    for ngram in range(count):
        rows[ngram] = _ngram_row(tables, hashes, ngram)
        seen[ngram] = was_seen(tables.ngram_index, hashes[ngram, IDENTITY])
    return rows, seen


@inline
def _pool_text(
    tables: Tables, text: Bytes, weights: Floats, hashes: Hashes, composed: Floats, total: Floats
) -> int:
    tokens = pooled = 0
    start, end = next_token(text, 0)
    while start < end:
        tokens += 1
        word = find_word(tables.words, text[start:end])
        if word == ABSENT:
            clear(composed)
            compose(tables, text[start:end], hashes, composed)
            norm = np.sqrt(dot(composed, composed))
            if norm > 0:
                for column in range(len(total)):
                    total[column] += composed[column] / norm
                pooled += 1
        elif tables.norms[word] > 0:
            weight = weights[word] if len(weights) else np.float32(1)
            add_row(tables.vectors, word, weight / tables.norms[word], total)
            pooled += 1
        start, end = next_token(text, end)
    for column in range(len(total)):
        total[column] /= np.float32(max(pooled, 1))
    return tokens


@allocating_kernel
def pool_texts(tables: Tables, texts: Strings, weights: Floats, vectors: Floats) -> int:
    """Fill the zeroed `vectors` with each text's mean unit word vector; return the token count.

    Known words are scaled by `weights`, unless that is empty. Zero vectors are left out.
    """
    hashes = np.empty((most_ngrams(longest(texts), tables.subwords), 2), np.uint64)
    composed = np.empty(vectors.shape[1], np.float32)
    tokens = 0
    for index in range(len(vectors)):
        text = texts.text[texts.offsets[index] : texts.offsets[index + 1]]
        tokens += _pool_text(tables, text, weights, hashes, composed, vectors[index])
    return tokens
