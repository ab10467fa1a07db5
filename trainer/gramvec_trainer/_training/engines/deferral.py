"""Choosing the words whose n-gram updates are deferred, and when each is settled.

The constants were chosen on the English benchmark corpus at one epoch, where the learning rate is
highest and deferring does most harm. Twice the uses and horizon cost a point of the mean score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Doubles, Floats, Longs, frozen
from gramvec_trainer._training.kernel.settling import StandIns
from gramvec_trainer._training.kernel.window import Network
from gramvec_trainer._training.kernel.word_rows import WordRows

# A word is settled after about this many uses.
_USES = 8
# Or sooner: after this many words of any kind, or this share of an epoch.
_HORIZON, _HORIZON_SHARE = 200_000, 1 / 50
# Words that share an n-gram each correct the same error, unseen by each other, and overshoot. So
# together they move its row only as far as one of them would. Rare words, whose updates are not
# deferred, steady a row: each of their uses within the horizon allows one more, up to this many.
_MOST_SHARERS = 16
_GOLDEN_RATIO = 0.618
# With fewer words in an epoch there is little time to save.
_FEWEST_WORDS = 1_000_000
# A word is not deferred if it overshoots by more than this many uses' worth. Made-up codes were
# stable at 15 and diverged above 100. The busiest words are settled once in a step of this size.
_MOST_OVERSHOOT, _STEP_WORDS = 16, 16_384


class Deferral(NamedTuple):
    stand_ins: StandIns
    frequencies: Doubles  # how often each is settled, for every word that is trained on

    def due(self, step: int, step_words: float) -> Longs:
        """List the stand-ins to settle before a step. Their turns are spread evenly over steps."""
        per_step = self.frequencies * step_words
        turns = step * per_step + self.stand_ins.words * _GOLDEN_RATIO
        return np.flatnonzero(turns - np.floor(turns) < per_step)


def defer_frequent_words(
    network: Network, kept: Doubles, first_row: int
) -> tuple[Network, Deferral | None]:
    """Give frequent words stand-ins, from `first_row` on. `kept` are counts after subsampling."""
    starts, rows, shares, terms = network.word_rows
    lengths, usage = np.diff(starts), kept / kept.sum()
    horizon = min(_HORIZON, _HORIZON_SHARE * kept.sum())
    # Settling costs more than one use does.
    is_deferred = (usage * horizon >= 2) & (lengths > 1) & (kept.sum() >= _FEWEST_WORDS)
    rates, unsteadied = _damped_rates(network, is_deferred, usage * horizon)
    echoes, gains = (np.add.reduceat(shares * rates * x, starts[:-1]) for x in (unsteadied, 1))
    is_deferred &= echoes * np.maximum(usage * _STEP_WORDS, _USES) <= _MOST_OVERSHOOT * gains
    if not len(words := np.flatnonzero(is_deferred)):
        return network, None

    # A stand-in moves as the word would if its terms were updated at once.
    rates, _ = _damped_rates(network, is_deferred, usage * horizon)
    gains, replaced = np.add.reduceat(shares * rates, starts[:-1]), np.repeat(is_deferred, lengths)
    np.divide(rates, np.repeat(gains, lengths), out=rates, where=replaced)
    stand_ins = StandIns(frozen(words), first_row, network.word_rows, frozen(rates))

    # Each deferred word keeps its first entry, which then names its stand-in.
    replaced[starts[words]] = False
    starts = np.append(0, np.cumsum(np.where(is_deferred, 1, lengths)))
    rows, shares, rates = (each[~replaced] for each in (rows, shares, network.rates.entries))
    firsts = starts[words]
    rows[firsts], shares[firsts], rates[firsts] = first_row + np.arange(len(words)), 1, gains[words]
    network = network._replace(
        word_rows=WordRows(frozen(starts), frozen(rows), frozen(shares), frozen(terms)),
        rates=network.rates._replace(entries=frozen(rates)),
    )
    return network, Deferral(stand_ins, np.maximum(usage[words] / _USES, 1 / horizon))


def _damped_rates(
    network: Network, is_deferred: NDArray[np.bool_], uses: Doubles
) -> tuple[Floats, Floats]:
    """For each entry, its rate in settling, and how many other sharers no rare word steadies.

    `uses` are each word's within the horizon.
    """
    rows, lengths = network.word_rows.rows, np.diff(network.word_rows.starts)
    sharers = np.bincount(rows, np.repeat(is_deferred, lengths))
    steadied = 1 + np.bincount(rows, np.repeat(uses * ~is_deferred, lengths))
    damping = np.minimum(steadied, _MOST_SHARERS) / np.maximum(sharers, 1)
    rates = network.rates.entries * np.minimum(damping, 1, dtype=np.float32)[rows]
    return rates, np.maximum(sharers - steadied, 0, dtype=np.float32)[rows]
