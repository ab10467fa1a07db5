"""The one table that training changes: input rows, then a context row for each word."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gramvec import available_cpus
from gramvec._toolkit.arrays import Floats, row_spans
from gramvec._toolkit.kernels import CACHE_LINE, LANES, Constant, aligned_zeros, bind
from gramvec_trainer._training.kernel.word_rows import compose_words
from gramvec_trainer._training.table.layout import Layout


def row_width(dim: int) -> int:
    """Count the values in a row, which is padded with zeros to whole cache lines."""
    per_line = CACHE_LINE // 4
    return -(-dim // per_line) * per_line


def row_blocks(dim: int) -> Constant:
    return Constant(-(-dim // LANES))


def randomize_inputs(weights: Floats, layout: Layout, dim: int, seed: int) -> None:
    """Draw the input rows' starting values. As in fastText, terms are uniform in ±1 / dim."""

    def fill(span: tuple[int, int]) -> None:
        start, stop = span
        # A shared row stands for the mean of its terms, which varies less than one term.
        bounds = 1 / (dim * np.sqrt(layout.terms_in_row[start:stop, None], dtype=np.float32))
        values = np.random.default_rng([seed, start]).random((stop - start, dim), np.float32)
        values -= 0.5
        np.multiply(values, 2 * bounds, out=weights[start:stop, :dim])

    with ThreadPoolExecutor(min(available_cpus(), 4)) as pool:
        list(pool.map(fill, row_spans(layout.input_rows, dim)))


def word_vectors(weights: Floats, layout: Layout, dim: int) -> Iterator[Floats]:
    compose = bind(compose_words, weights, row_blocks(dim), layout.word_rows, example=(0, weights))
    for start, stop in row_spans(len(layout.own_rows), dim):
        vectors = aligned_zeros(stop - start, weights.shape[1])
        compose(start, vectors)
        yield vectors[:, :dim]
