"""Composing a word from its rows of the weights, and spreading its gradient back over them."""

from typing import NamedTuple

from gramvec._toolkit.arrays import Floats, Ids, Longs
from gramvec._toolkit.kernels import Row, inline, kernel, registers, row_of, splat
from gramvec_trainer._training.kernel.prefetch import FetchQueue, fetch_next, request
from gramvec_trainer._training.kernel.row_ops import add_scaled, copy


class WordRows(NamedTuple):
    """Word w is the sum of `shares[i] × weights[rows[i]]` for i from starts[w] to starts[w + 1]."""

    starts: Longs
    rows: Ids
    shares: Floats
    terms: Ids  # for each word, 1 + its number of n-grams


@inline
def compose(weights: Floats, word_rows: WordRows, word: int, vector: Row, blocks: int) -> None:
    total = registers(splat(0), blocks)
    for entry in range(word_rows.starts[word], word_rows.starts[word + 1]):
        add_scaled(total, row_of(weights, word_rows.rows[entry]), word_rows.shares[entry], blocks)
    copy(vector, total, blocks)


@inline
def spread(
    weights: Floats,
    word_rows: WordRows,
    rates: Floats,
    word: int,
    gradient: Row,
    queue: FetchQueue,
    blocks: int,
) -> None:
    """Add a gradient to each of a word's terms, undivided as in fastText, at its entry's rate."""
    held = registers(splat(0), blocks)
    copy(held, gradient, blocks)
    for entry in range(word_rows.starts[word], word_rows.starts[word + 1]):
        fetch_next(queue, blocks)
        add_scaled(row_of(weights, word_rows.rows[entry]), held, rates[entry], blocks)


@inline
def request_word(queue: FetchQueue, weights: Floats, word_rows: WordRows, word: int) -> None:
    request(queue, weights, word_rows.rows[word_rows.starts[word] : word_rows.starts[word + 1]])


@kernel
def compose_words(
    weights: Floats, blocks: int, word_rows: WordRows, first_word: int, vectors: Floats
) -> None:
    for index in range(len(vectors)):
        compose(weights, word_rows, first_word + index, row_of(vectors, index), blocks)
