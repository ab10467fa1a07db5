"""Deferring the updates of frequent words' n-grams.

A deferred word trains as one row, its stand-in, in place of a dozen. Now and then it is settled:
what the stand-in has learnt is spread over the word's terms, and it is composed from them afresh.
"""

from typing import NamedTuple

from gramvec._toolkit.arrays import Floats, Longs
from gramvec._toolkit.kernels import kernel, registers, row_of, splat
from gramvec_trainer._training.kernel.prefetch import FetchQueue, catch_up, request_row
from gramvec_trainer._training.kernel.word_rows import WordRows, compose, request_word, spread


class StandIns(NamedTuple):
    """Word `words[i]` has its stand-in at row `first_row + i` of the weights.

    `len(words)` rows further on is what the stand-in was when the word was last settled.
    """

    words: Longs
    first_row: int
    word_rows: WordRows
    rates: Floats  # for each entry of `word_rows`, divided by the rate of the word's stand-in


@kernel
def settle(
    weights: Floats, blocks: int, stand_ins: StandIns, queue: FetchQueue, due: Longs
) -> None:
    """Settle the stand-ins at the places `due`. Other threads may train them meanwhile."""
    words, word_rows, held = stand_ins.words, stand_ins.word_rows, registers(splat(0), blocks)
    for turn in range(len(due)):
        later = due[min(turn + 2, len(due) - 1)]
        request_word(queue, weights, word_rows, words[later])
        for row in (stand_ins.first_row + later, stand_ins.first_row + later + len(words)):
            request_row(queue, weights, row)
        catch_up(queue, blocks)
        word, row = words[due[turn]], stand_ins.first_row + due[turn]
        now, before = row_of(weights, row), row_of(weights, row + len(words))
        for block in range(blocks):
            value = now[block]
            held[block], before[block] = value - before[block], value
        spread(weights, word_rows, stand_ins.rates, word, held, queue, blocks)
        compose(weights, word_rows, word, held, blocks)
        for block in range(blocks):
            now[block] += held[block] - before[block]
            before[block] = held[block]
