"""Kernels that copy the vectors of known keys, and compose those of unknown ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids
from gramvec._native.intrinsics import as_array, stack_array
from gramvec._native.jit import allocating_kernel, inline, kernel, large_kernel, pasted, tiny_kernel
from gramvec._tables.ngram_index import (
    NgramIndex,
    prefetch_bucket,
    prefetch_identity,
    row_of_bucket,
    was_seen,
)
from gramvec._tables.rows import Rows, add_rows, clear, copy_row, prefetch_row
from gramvec._tables.strings import Strings, pack, string_at
from gramvec._tables.subwords import (
    BUCKET,
    IDENTITY,
    Hashes,
    Subwords,
    hash_ngrams,
    hash_some_ngrams,
    most_ngrams,
)
from gramvec._tables.vocabulary import FINDING_LEAD, WordTable, find_in_turn, find_word

# N-grams are hashed for this many starts and lengths at a time, so that memory is bounded.
_STARTS = _LENGTHS = 32
_MOST_HASHES = _STARTS * _LENGTHS
_ROWS_AHEAD = 4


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
def _ngram_row(index: NgramIndex, rows: Rows, bucket: np.uint64) -> int:
    row = row_of_bucket(index, bucket)
    return row if 0 <= row < len(rows.codes) else ABSENT


@pasted
def _add_hashed(
    index: NgramIndex, rows: Rows, hashes: Hashes, measure: bool, total: Floats
) -> tuple[int, int]:
    """Add n-grams' rows to `total`. Return how many had a row, and how many were seen."""
    ids, weights = stack_array(np.int32, _MOST_HASHES), stack_array(np.float32, _MOST_HASHES)
    for ngram in range(len(hashes)):
        prefetch_bucket(index, hashes[ngram, BUCKET])
        if measure or ngram == 0:
            prefetch_identity(index, hashes[ngram, IDENTITY])
    added = seen = 0
    for ngram in range(len(hashes)):
        row = _ngram_row(index, rows, hashes[ngram, BUCKET])
        if row != ABSENT:
            prefetch_row(rows, row)
            ids[added], weights[added] = row, 1
            added += 1
    for ngram in range(len(hashes)):
        seen += was_seen(index, hashes[ngram, IDENTITY])
        if seen and not measure:
            break
    add_rows(rows, ids[:added], weights, total)
    return added, seen


@pasted
def _add_ngrams(
    word: Bytes, subwords: Subwords, index: NgramIndex, rows: Rows, measure: bool, total: Floats
) -> tuple[int, int, int]:
    """Add a word's n-gram rows to `total`. Count its n-grams, those with rows, and those seen."""
    hashes = stack_array(np.uint64, (_MOST_HASHES, 2))
    count = added = seen = 0
    for minn in range(subwords.minn, min(subwords.maxn, len(word) + 2) + 1, _LENGTHS):
        some = Subwords(minn, min(minn + _LENGTHS - 1, subwords.maxn), subwords.buckets)
        for first in range(0, len(word) + 2, _STARTS):
            hashed = hash_some_ngrams(word, some, first, first + _STARTS, hashes)
            newly_added, newly_seen = _add_hashed(index, rows, hashes[:hashed], measure, total)
            count, added, seen = count + hashed, added + newly_added, seen + newly_seen
    return count, added, seen


@allocating_kernel
def add_ngram_rows(
    words: Strings, subwords: Subwords, index: NgramIndex, rows: Rows, totals: Floats
) -> tuple[Ids, Ids]:
    """Add each word's n-gram rows to its total. Return how many n-grams, and rows, each has."""
    ngrams, added = np.empty(len(totals), np.int32), np.empty(len(totals), np.int32)
    for word in range(len(totals)):
        counts = _add_ngrams(string_at(words, word), subwords, index, rows, False, totals[word])
        ngrams[word], added[word], _ = counts
    return ngrams, added


@large_kernel
def compose(tables: Tables, word: Bytes, measure: bool, vector: Floats) -> float:
    """Set `vector` to the mean of a word's n-gram rows, and return the word's coverage.

    As in fastText, an unseen n-gram counts in the mean with its bucket's row, or with zero.
    Unlike in fastText, the vector is zero if no n-gram at all was seen.
    Without `measure` this is quicker, and the coverage tells only whether it is zero.
    """
    clear(vector)
    count, added, seen = _add_ngrams(
        word, tables.subwords, tables.ngram_index, tables.ngram_vectors, measure, vector
    )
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
def compose_short_key(tables: Tables, key: bytes, vector: Floats) -> float:
    return compose(tables, as_array(key), True, vector)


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


@kernel
def compose_unknown_keys(
    tables: Tables, keys: Strings, ids: Ids, vectors: Floats, coverages: NDArray[np.float64]
) -> None:
    """Fill `vectors` and `coverages` for the keys whose id is `ABSENT`."""
    for index in range(len(ids)):
        if ids[index] == ABSENT:
            coverages[index] = compose(tables, string_at(keys, index), True, vectors[index])


def composed_vectors(tables: Tables, keys: list[str]) -> Floats:
    """Compose each key from its n-grams alone, whether or not it is known."""
    vectors = np.empty((len(keys), tables.vectors.dim), np.float32)
    ids = np.full(len(keys), ABSENT, np.int32)
    compose_unknown_keys(
        tables, pack(list(map(str.encode, keys))), ids, vectors, np.empty(len(ids))
    )
    return vectors


@allocating_kernel
def describe_ngrams(tables: Tables, key: Bytes) -> tuple[Ids, NDArray[np.bool_]]:
    """Each n-gram's row, or `ABSENT`, and whether `compose` counts it as seen."""
    hashes = np.empty((most_ngrams(len(key), tables.subwords), 2), np.uint64)
    count = hash_ngrams(key, tables.subwords, hashes)
    rows, seen = np.empty(count, np.int32), np.empty(count, np.bool_)
    for ngram in range(count):
        rows[ngram] = _ngram_row(tables.ngram_index, tables.ngram_vectors, hashes[ngram, BUCKET])
        is_listed = was_seen(tables.ngram_index, hashes[ngram, IDENTITY])
        seen[ngram] = rows[ngram] != ABSENT if tables.pruned else is_listed
    return rows, seen
