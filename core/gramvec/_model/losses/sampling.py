"""The distributions that training draws from. Reading a model's scores needs them too."""

from collections.abc import Iterable, Mapping

import numpy as np

from gramvec._base.arrays import Doubles, Longs


def keep_probabilities(counts: Longs, tokens: int, sample: float) -> Doubles:
    """fastText's subsampling of frequent words. A `sample` of 0 turns it off."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * tokens / counts
    kept: Doubles = np.minimum(np.sqrt(ratio) + ratio, 1.0)
    return kept


def noise_probabilities(counts: Longs) -> Doubles:
    weights = np.sqrt(counts)
    shares: Doubles = weights / weights.sum()
    return shares


def offset_weights(
    context_weight: str | Mapping[int, float] | Iterable[tuple[int, float]], window: int
) -> Doubles:
    """The weight m of each offset from -reach to reach, scaled so that the largest is 1."""
    if isinstance(context_weight, str):
        distances = np.arange(1, window + 1)
        after = {
            "linear": (window + 1 - distances) / window,
            "uniform": np.ones(window),
            "harmonic": 1 / distances,
        }[context_weight]
        return np.concatenate([after[::-1], [0.0], after])
    given = {offset: weight for offset, weight in dict(context_weight).items() if weight}
    reach = max(map(abs, given))
    weights = np.array([given.get(offset, 0) for offset in range(-reach, reach + 1)], np.float64)
    scaled: Doubles = weights / weights.max()
    return scaled
