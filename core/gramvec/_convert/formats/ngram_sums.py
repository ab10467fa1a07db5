"""fastText keeps a row for each word where gramvec keeps its vector. They differ by these sums."""

import numpy as np

from gramvec._base.arrays import Floats, Ids
from gramvec._native.jit import allocating_kernel
from gramvec._tables.ngram_index import NgramIndex, row_of_bucket
from gramvec._tables.rows import Rows, add_row, prefetch_row
from gramvec._tables.strings import Strings, longest, string_at
from gramvec._tables.subwords import BUCKET, Subwords, hash_ngrams, most_ngrams


@allocating_kernel
def add_ngram_rows(
    words: Strings, subwords: Subwords, index: NgramIndex, rows: Rows, totals: Floats
) -> tuple[Ids, Ids]:
    """Add each word's n-gram rows to its total. Return how many n-grams, and rows, each has."""
    hashes = np.empty((most_ngrams(longest(words), subwords), 2), np.uint64)
    found = np.empty(len(hashes), np.int64)
    ngram_counts, row_counts = np.empty(len(totals), np.int32), np.empty(len(totals), np.int32)
    for word in range(len(totals)):
        spelling = string_at(words, word)
        ngram_counts[word] = hash_ngrams(spelling, subwords, hashes)
        stored = 0
        for ngram in range(ngram_counts[word]):
            row = row_of_bucket(index, hashes[ngram, BUCKET])
            if 0 <= row < len(rows.codes):
                prefetch_row(rows, row)
                found[stored] = row
                stored += 1
        for position in range(stored):
            add_row(rows, found[position], np.float32(1), totals[word])
        row_counts[word] = stored
    return ngram_counts, row_counts
