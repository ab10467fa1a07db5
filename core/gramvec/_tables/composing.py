"""Kernels that turn keys and tokenised texts into vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids
from gramvec._native.intrinsics import as_array
from gramvec._native.jit import allocating_kernel, inline, kernel, tiny_kernel
from gramvec._tables.ngram_index import NgramIndex, prefetch_ngram, row_of_bucket, was_seen
from gramvec._tables.rows import Rows, add_row, add_rows, clear, copy_row, dot, prefetch_row
from gramvec._tables.strings import Strings, longest, string_at
from gramvec._tables.subwords import (
    BUCKET,
    IDENTITY,
    Hashes,
    Subwords,
    hash_ngrams,
    hash_some_ngrams,
    most_ngrams,
    ngram_lengths,
)
from gramvec._tables.vocabulary import FINDING_LEAD, WordTable, find_in_turn, find_word
from gramvec._text.splitting import next_token

# A longer word is hashed a stretch at a time, so that memory does not grow with it.
STRETCH_BYTES = 64
_ROWS_AHEAD = 4
_MOST_WAITING = 16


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


@inline
def _stretch_ngrams(word_bytes: int, subwords: Subwords) -> int:
    """The rows of `hashes` that `compose` needs."""
    return STRETCH_BYTES * ngram_lengths(word_bytes, subwords)


@inline
def _add_ngrams(tables: Tables, hashes: Hashes, vector: Floats) -> tuple[int, int]:
    """Add n-gram rows to `vector`. Return how many had a row, and how many were seen."""
    for ngram in range(len(hashes)):
        prefetch_ngram(tables.ngram_index, hashes[ngram, BUCKET], hashes[ngram, IDENTITY])
    for ngram in range(len(hashes)):
        row = _ngram_row(tables, hashes, ngram)
        if row != ABSENT:
            prefetch_row(tables.ngram_vectors, row)
    added = seen = 0
    for ngram in range(len(hashes)):
        seen += was_seen(tables.ngram_index, hashes[ngram, IDENTITY])
        row = _ngram_row(tables, hashes, ngram)
        if row != ABSENT:
            add_row(tables.ngram_vectors, row, np.float32(1), vector)
            added += 1
    return added, seen


@kernel
def compose(tables: Tables, word: Bytes, hashes: Hashes, vector: Floats) -> float:
    """Set `vector` to the mean of a word's n-gram rows, and return the word's coverage.

    As in fastText, an unseen n-gram counts in the mean with its bucket's row, or with zero.
    Unlike in fastText, the vector is zero if no n-gram at all was seen.
    """
    clear(vector)
    count = added = seen = 0
    for first in range(0, len(word) + 2, STRETCH_BYTES):
        hashed = hash_some_ngrams(word, tables.subwords, first, first + STRETCH_BYTES, hashes)
        newly_added, newly_seen = _add_ngrams(tables, hashes[:hashed], vector)
        count, added, seen = count + hashed, added + newly_added, seen + newly_seen
    # Pruning keeps the rows that training used, whether or not it keeps their words.
    seen, averaged = (added, added) if tables.pruned else (seen, count)
    if seen == 0 or averaged == 0:
        clear(vector)
        return 0.0
    for column in range(len(vector)):
        vector[column] *= np.float32(1 / averaged)
    return seen / count


@tiny_kernel
def copy_known(words: WordTable, vectors: Rows, key: bytes, vector: Floats) -> int:
    """Return a key's id and fill `vector`, or return `ABSENT`."""
    word = find_word(words, as_array(key))
    if word != ABSENT:
        copy_row(vectors, word, vector)
    return word


@tiny_kernel
def compose_short_key(tables: Tables, key: bytes, hashes: Hashes, vector: Floats) -> float:
    return compose(tables, as_array(key), hashes, vector)


@kernel
def copy_known_keys(words: WordTable, rows: Rows, keys: Strings, ids: Ids, vectors: Floats) -> int:
    """Fill `ids`, and the `vectors` of the known keys. Return the number of the others."""
    unknown = 0
    for index in range(-FINDING_LEAD - _ROWS_AHEAD, len(ids)):
        find_in_turn(words, keys, ids, index + _ROWS_AHEAD)
        if 0 <= index + _ROWS_AHEAD < len(ids):
            prefetch_row(rows, ids[index + _ROWS_AHEAD])
        if index < 0:
            continue
        if ids[index] == ABSENT:
            unknown += 1
        else:
            copy_row(rows, ids[index], vectors[index])
    return unknown


@allocating_kernel
def compose_unknown_keys(
    tables: Tables, keys: Strings, ids: Ids, vectors: Floats, coverages: NDArray[np.float64]
) -> None:
    """Fill `vectors` and `coverages` for the keys whose id is `ABSENT`."""
    hashes = np.empty((_stretch_ngrams(longest(keys), tables.subwords), 2), np.uint64)
    for index in range(len(ids)):
        if ids[index] == ABSENT:
            coverages[index] = compose(tables, string_at(keys, index), hashes, vectors[index])


@allocating_kernel
def describe_ngrams(tables: Tables, key: Bytes) -> tuple[Ids, NDArray[np.bool_]]:
    """Each n-gram's row, or `ABSENT`, and whether `compose` counts it as seen."""
    hashes = np.empty((most_ngrams(len(key), tables.subwords), 2), np.uint64)
    count = hash_ngrams(key, tables.subwords, hashes)
    rows, seen = np.empty(count, np.int32), np.empty(count, np.bool_)
    for ngram in range(count):
        rows[ngram] = _ngram_row(tables, hashes, ngram)
        is_listed = was_seen(tables.ngram_index, hashes[ngram, IDENTITY])
        seen[ngram] = rows[ngram] != ABSENT if tables.pruned else is_listed
    return rows, seen


class _Scratch(NamedTuple):
    """Room for an unknown word, and for the known words whose rows are on their way from memory."""

    hashes: Hashes
    composed: Floats
    waiting: Ids
    scales: Floats


@inline
def _pool_text(
    tables: Tables,
    text: Bytes,
    weights: Floats,
    keep_lengths: bool,
    scratch: _Scratch,
    total: Floats,
) -> int:
    hashes, composed, waiting, scales = scratch
    clear(total)
    tokens = pooled = count = 0
    start, end = next_token(text, 0)
    while start < end:
        tokens += 1
        word = find_word(tables.words, text[start:end])
        if word == ABSENT:
            compose(tables, text[start:end], hashes, composed)
            norm = np.sqrt(dot(composed, composed))
            if norm > 0:
                divisor = np.float32(1) if keep_lengths else norm
                for column in range(len(total)):
                    total[column] += composed[column] / divisor
                pooled += 1
        elif tables.norms[word] > 0:
            prefetch_row(tables.vectors, word)
            weight = weights[word] if len(weights) else np.float32(1)
            divisor = np.float32(1) if keep_lengths else tables.norms[word]
            waiting[count], scales[count] = word, weight / divisor
            count, pooled = count + 1, pooled + 1
        start, end = next_token(text, end)
        if count == len(waiting) or start == end:
            add_rows(tables.vectors, waiting[:count], scales, total)
            count = 0
    share = np.float32(1 / max(pooled, 1))
    for column in range(len(total)):
        total[column] *= share
    return tokens


@allocating_kernel
def pool_texts(
    tables: Tables, texts: Strings, weights: Floats, keep_lengths: bool, vectors: Floats
) -> int:
    """Fill `vectors` with each text's mean word vector; return the token count.

    Words are scaled to length 1, unless `keep_lengths`. Known words are also scaled by `weights`,
    unless that is empty. Zero vectors are left out.
    """
    scratch = _Scratch(
        np.empty((_stretch_ngrams(longest(texts), tables.subwords), 2), np.uint64),
        np.empty(vectors.shape[1], np.float32),
        np.empty(_MOST_WAITING, np.int32),
        np.empty(_MOST_WAITING, np.float32),
    )
    tokens = 0
    for index in range(len(vectors)):
        text = string_at(texts, index)
        tokens += _pool_text(tables, text, weights, keep_lengths, scratch, vectors[index])
    return tokens
