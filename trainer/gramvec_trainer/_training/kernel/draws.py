"""All of a chunk's random choices, made before it is trained on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Doubles, Floats, Ids, frozen
from gramvec._toolkit.kernels import inline, kernel
from gramvec._toolkit.words import mix

_CERTAIN = 2**32 - 1
# Noise is used again so many positions later: in another window, but with its rows still cached.
_REUSE_LAG = 64
# The size of the noise table. In natural text the rarest words then stand in it about 8 times.
_NOISE_PER_WORD, _LEAST_NOISE = 24, 100_003
_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


class SamplingTables(NamedTuple):
    """What subsampling and noise words are drawn from."""

    keep: NDArray[np.uint32]  # each word's probability of being kept, as a share of 2³²
    # Words in random order, each as often as its probability says. They are read in turn.
    noise: Ids
    noise_uses: int  # how many positions take the same noise words


class Draws(NamedTuple):
    """One entry for each word that subsampling kept."""

    words: Ids
    lines: Ids
    # An offset is in the window if its weight is above the level: for linear weights, this is
    # fastText's random radius.
    levels: Floats
    noise: Ids


def make_sampling_tables(keep: Doubles, noise: Doubles, noise_uses: int) -> SamplingTables:
    """Make the tables from each word's probabilities of being kept and of being noise."""
    ends = np.rint(np.cumsum(noise) * (_NOISE_PER_WORD * len(noise) + _LEAST_NOISE)).astype(int)
    words = np.repeat(np.arange(len(noise), dtype=np.int32), np.diff(ends, prepend=0))
    np.random.default_rng(0).shuffle(words)
    return SamplingTables(frozen((keep * _CERTAIN).astype(np.uint32)), frozen(words), noise_uses)


def make_draws(size: int, negatives: int) -> Draws:
    words, lines = np.empty(size, np.int32), np.empty(size, np.int32)
    return Draws(words, lines, np.empty(size, np.float32), np.empty((size, negatives), np.int32))


@inline
def _random(seed: np.uint64, counter: int) -> np.uint64:
    """SplitMix64. It has no state to save: a chunk's seed decides all its draws."""
    return mix(seed + np.uint64(counter) * _GOLDEN_STEP)


@kernel
def draw(
    ids: Ids, sampling: SamplingTables, seed: np.uint64, first_noise: int, draws: Draws
) -> tuple[int, int]:
    """Fill `draws` from word ids and negative line breaks; return (words read, words kept).

    Noise is taken from the place `first_noise` on.
    """
    kept = line = 0
    for position in range(len(ids)):
        word = ids[position]
        if word < 0:
            line += 1
            continue
        bits = _random(seed, position)
        # Written first and counted after, because a branch here would be a coin toss.
        draws.words[kept], draws.lines[kept] = word, line
        draws.levels[kept] = np.float32(bits >> np.uint64(40)) * np.float32(2.0**-24)
        kept += np.uint32(bits) <= sampling.keep[word]

    place = first_noise % len(sampling.noise)
    for position in range(kept):
        is_reused = position // _REUSE_LAG % sampling.noise_uses
        for negative in range(draws.noise.shape[1]):
            if is_reused:
                draws.noise[position, negative] = draws.noise[position - _REUSE_LAG, negative]
            else:
                draws.noise[position, negative] = sampling.noise[place]
                place = place + 1 if place + 1 < len(sampling.noise) else 0
    return len(ids) - line, kept
