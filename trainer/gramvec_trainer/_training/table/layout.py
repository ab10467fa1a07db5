"""Which rows of the weights make up each word.

A word's vector is the mean of its terms: one of its own, and one for each n-gram's bucket. Terms
that occur in exactly the same words always get the same gradient, so they share one row. That
halves the table and changes nothing in the arithmetic.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Array, Ids, Longs, frozen
from gramvec._toolkit.words import Strings, Subwords, Vocabulary, list_buckets
from gramvec_trainer._training.kernel.word_rows import WordRows


@dataclass(frozen=True)
class Layout:
    word_rows: WordRows
    own_rows: Ids
    buckets: Ids  # those that have a row, in order
    bucket_rows: Ids
    terms_in_row: Ids

    @property
    def input_rows(self) -> int:
        return len(self.terms_in_row)

    @property
    def all_rows(self) -> int:
        """A context row for each word follows the input rows."""
        return self.input_rows + len(self.own_rows)


def words_with_ngrams(vocabulary: Vocabulary, whole_words: int) -> Strings:
    text, offsets = vocabulary.strings
    return Strings(text, offsets[min(whole_words, len(vocabulary)) :])


def make_layout(
    vocabulary: Vocabulary, subwords: Subwords, whole_words: int, inherited: Longs | None = None
) -> Layout:
    """Give each word's terms their rows.

    `inherited` buckets have values already, so then every term keeps a row to itself.
    """
    words = len(vocabulary)
    starts, listed = list_buckets(words_with_ngrams(vocabulary, whole_words), subwords)
    starts = np.pad(starts, (words + 1 - len(starts), 0))
    buckets, places = _distinct(listed if inherited is None else np.append(listed, inherited))

    # Terms 0 to words - 1 are the words' own. `uses` lists each word's terms, its own first.
    uses = np.insert(words + places[: len(listed)], starts[:-1], np.arange(words))
    terms = (np.diff(starts) + 1).astype(np.int32)
    users = np.repeat(np.arange(words, dtype=np.int32), terms)

    signatures = np.arange(words + len(buckets), dtype=np.uint64)
    if inherited is None:
        # Sums of random numbers, one for each word, are equal only for equal sets of words.
        tags = np.random.default_rng(0).integers(2**64, size=words, dtype=np.uint64)
        signatures[:] = 0
        np.add.at(signatures, uses, tags[users])
    distinct, groups = np.unique(signatures, return_inverse=True)

    # Rows go in order of first use, so that those of frequent words lie together.
    first_use = np.full(len(distinct), len(uses), np.uint32)
    np.minimum.at(first_use, groups[uses], np.arange(len(uses), dtype=np.uint32))
    row_of_group = np.empty(len(distinct), np.int32)
    row_of_group[_sort_with_places(first_use)[1]] = np.arange(len(distinct))
    row_of_term = row_of_group[groups]
    terms_in_row = np.bincount(row_of_term).astype(np.int32)

    # A row's first term stands for all of them.
    leaders = np.full(len(distinct), len(groups))
    np.minimum.at(leaders, groups, np.arange(len(groups)))
    leading = np.flatnonzero((leaders[groups] == np.arange(len(groups)))[uses])
    rows, users = row_of_term[uses[leading]], users[leading]
    word_rows = WordRows(
        frozen(np.searchsorted(users, np.arange(words + 1))),
        frozen(rows),
        frozen((terms_in_row[rows] / terms[users]).astype(np.float32)),
        frozen(terms),
    )
    own_rows, bucket_rows = row_of_term[:words], row_of_term[words:]
    return Layout(word_rows, own_rows, buckets, bucket_rows, terms_in_row)


def _distinct(values: Array) -> tuple[Ids, Ids]:
    """Return the distinct values in order, and where among them each of `values` is."""
    ordered, places = _sort_with_places(values)
    is_new = np.diff(ordered, prepend=np.int32(-1)) != 0
    inverse = np.empty(len(values), np.int32)
    inverse[places] = np.cumsum(is_new, dtype=np.int32) - 1
    return ordered[is_new], inverse


def _sort_with_places(values: Array) -> tuple[Ids, NDArray[np.uint32]]:
    """Sort values of 32 bits along with their places, many times as fast as a stable `argsort`."""
    pairs = np.empty((len(values), 2), np.uint32)
    pairs[:, 0], pairs[:, 1] = np.arange(len(values), dtype=np.uint32), values
    pairs.view("<u8").sort(axis=0)
    return pairs[:, 1].view(np.int32), pairs[:, 0]
