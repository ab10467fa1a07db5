"""All of a chunk's random choices, made before it is trained on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Doubles, Floats, Ids, frozen
from gramvec._toolkit.kernels import inline, kernel
from gramvec._toolkit.words import mix, scale_hash

_CERTAIN = 2**32 - 1
# Noise is used again so many positions later: in another window, but with its rows still cached.
_REUSE_LAG = 64
_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


class SamplingTables(NamedTuple):
    """What subsampling and noise words are drawn from."""

    keep: NDArray[np.uint32]  # each word's probability of being kept, as a share of 2³²
    # Walker's alias table: a uniformly drawn row gives word [1] with odds [0], or else word [2].
    noise: NDArray[np.uint32]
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
    kept_below = frozen((keep * _CERTAIN).astype(np.uint32))
    return SamplingTables(kept_below, frozen(_alias_table(noise)), noise_uses)


def make_draws(size: int, negatives: int) -> Draws:
    words, lines = np.empty(size, np.int32), np.empty(size, np.int32)
    return Draws(words, lines, np.empty(size, np.float32), np.empty((size, negatives), np.int32))


def _alias_table(probabilities: Doubles) -> NDArray[np.uint32]:
    shares = (probabilities * len(probabilities)).tolist()
    aliases = list(range(len(shares)))
    light = [word for word in aliases if shares[word] < 1]
    heavy = [word for word in aliases if shares[word] >= 1]
    while light and heavy:
        word = light.pop()
        aliases[word] = heavy[-1]
        shares[heavy[-1]] -= 1 - shares[word]
        if shares[heavy[-1]] < 1:
            light.append(heavy.pop())
    odds = np.clip(shares, 0, 1) * _CERTAIN
    return np.column_stack([odds, np.arange(len(odds)), aliases]).astype(np.uint32)


@inline
def _random(seed: np.uint64, counter: int) -> np.uint64:
    """SplitMix64. It has no state to save: a chunk's seed decides all its draws."""
    return mix(seed + np.uint64(counter) * _GOLDEN_STEP)


@kernel
def draw(ids: Ids, sampling: SamplingTables, seed: np.uint64, draws: Draws) -> tuple[int, int]:
    """Fill `draws` from word ids and negative line breaks; return (words read, words kept)."""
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

    negatives = draws.noise.shape[1]
    for position in range(kept):
        is_reused = position // _REUSE_LAG % sampling.noise_uses
        for negative in range(negatives):
            if is_reused:
                draws.noise[position, negative] = draws.noise[position - _REUSE_LAG, negative]
            else:
                bits = _random(seed, len(ids) + position * negatives + negative)
                choices = sampling.noise[scale_hash(bits, len(sampling.noise))]
                draws.noise[position, negative] = choices[1 + (np.uint32(bits) > choices[0])]
    return len(ids) - line, kept
