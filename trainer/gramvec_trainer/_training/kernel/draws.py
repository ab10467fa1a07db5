"""All of a chunk's random choices, made before it is trained on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Doubles, Floats, Ids, Longs, frozen
from gramvec._toolkit.kernels import inline, kernel
from gramvec._toolkit.losses import keep_probabilities, noise_probabilities
from gramvec._toolkit.words import mix, scale_hash

_CERTAIN = 2**32 - 1
_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


class SamplingTables(NamedTuple):
    """The probabilities of keeping a word and of drawing it as noise, as shares of 2³²."""

    keep: NDArray[np.uint32]
    # Walker's alias table: a uniformly drawn word stands with odds [0], or else gives way to [1].
    noise: NDArray[np.uint32]


class Draws(NamedTuple):
    """One entry for each word that subsampling kept."""

    words: Ids
    lines: Ids
    # An offset is in the window if its weight is above the level: for linear weights, this is
    # fastText's random radius.
    levels: Floats
    noise: Ids


def make_sampling_tables(counts: Longs, tokens: int, sample: float) -> SamplingTables:
    keep = keep_probabilities(counts, tokens, sample) * _CERTAIN
    return SamplingTables(
        frozen(keep.astype(np.uint32)), frozen(_alias_table(noise_probabilities(counts)))
    )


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
    return np.column_stack([np.clip(shares, 0, 1) * _CERTAIN, aliases]).astype(np.uint32)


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
        for negative in range(negatives):
            bits = _random(seed, len(ids) + position * negatives + negative)
            word = scale_hash(bits, len(sampling.noise))
            gives_way = np.uint32(bits) > sampling.noise[word, 0]
            draws.noise[position, negative] = word + gives_way * (sampling.noise[word, 1] - word)
    return len(ids) - line, kept
