"""Choosing the rows that threads keep copies of, and how often each is merged."""

import numpy as np

from gramvec._toolkit.arrays import Doubles, frozen
from gramvec_trainer._training.kernel.hot_rows import TICK, HotRows
from gramvec_trainer._training.kernel.window import Network

# Threads that correct one error unseen by each other overshoot. This bounds a row's unmerged
# updates, over all threads and weighed by its rate, so many threads copy nothing.
_MOST_UNMERGED = 32
# A merge costs as much as several updates.
_LEAST_USES_PER_MERGE = 10


def with_hot_rows(network: Network, kept: Doubles, step_words: float, threads: int) -> Network:
    """Point the entries of the busiest rows at threads' copies.

    `kept` are the words' counts after subsampling, and `step_words` their number in a step, at
    whose end every copy is merged.
    """
    starts, rows, shares, terms, _ = word_rows = network.word_rows
    per_word = np.diff(starts)
    uses = np.bincount(rows, np.repeat(kept / kept.sum(), per_word))
    with np.errstate(divide="ignore"):
        periods = _MOST_UNMERGED / (threads * network.rates.rows[: len(uses)] * uses)
    pays = uses * np.minimum(periods, step_words) >= _LEAST_USES_PER_MERGE
    hot = np.flatnonzero(pays & (periods >= TICK))
    hot = hot[np.argsort(periods[hot])]
    levels = np.arange(max(int(step_words) // TICK, 1).bit_length())
    due = np.searchsorted(periods[hot], np.minimum(2 * TICK << levels, step_words))

    places = np.full(len(uses), -1, np.int32)
    places[hot] = np.arange(len(hot))
    is_copied = places[rows] >= 0
    order = np.argsort(2 * np.repeat(np.arange(len(terms)), per_word) - is_copied, kind="stable")
    return network._replace(
        hot=HotRows(frozen(hot.astype(np.int32)), frozen(due.astype(np.int32))),
        rates=network.rates._replace(entries=frozen(network.rates.entries[order])),
        word_rows=word_rows._replace(
            rows=frozen(np.where(is_copied, places[rows], rows)[order]),
            shares=frozen(shares[order]),
            first_shared=frozen(starts[:-1] + np.add.reduceat(is_copied, starts[:-1], dtype=int)),
        ),
    )
