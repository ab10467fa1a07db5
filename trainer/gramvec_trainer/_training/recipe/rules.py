"""The rules by which the settings that a user leaves open follow from the corpus.

Their constants were chosen on English of 1M to 17M tokens and on catalogues of 9,000 tokens and
more, and checked on German and Japanese.
"""

import math
from dataclasses import replace

import numpy as np

from gramvec_trainer._training.recipe.config import FullConfig, TrainConfig

# A model that was imported without counts is taken to come from a large corpus.
TOKENS_IF_UNCOUNTED = 1_000_000_000

_MILLION = 1_000_000
# Between these numbers of tokens, epochs follow a straight line on logarithmic axes.
_EPOCHS_AT = {10_000: 100, 4 * _MILLION: 15, 16 * _MILLION: 5}


def min_count_for(config: TrainConfig, tokens: int) -> int:
    """Choose the minimum count. In a small corpus, most words that matter are rare."""
    if config.recipe == "fasttext" or config.min_count:
        return config.with_defaults().min_count
    return round(min(max(5 * math.sqrt(tokens / _MILLION), 2), 5))


def with_derived(
    config: TrainConfig, tokens: int, earlier_tokens: int | None, syllabic: bool = False
) -> FullConfig:
    """Fill in the open settings for a corpus of `tokens`.

    `earlier_tokens` are those of the model that is trained further, if there is one. It gets the
    plain epochs and rate, and no decay, which would shrink the words that the new text lacks.
    """
    full = config.with_defaults(syllabic=syllabic)
    if full.recipe == "fasttext":
        return full
    sample = _given_or(config.sample, max(0.15 / math.sqrt(tokens + (earlier_tokens or 0)), 1e-4))
    full = replace(full, min_count=min_count_for(config, tokens), sample=sample)
    if full.loss == "sampled-softmax":
        # With 5, long CBOW runs on made-up topics mixed them up. 11 fill two of the kernel's tiles.
        full = replace(full, negatives=config.negatives or 11)
    if earlier_tokens is not None:
        return full

    sizes, passes = np.log(list(_EPOCHS_AT.items())).T
    epochs = config.epochs or round(math.exp(np.interp(math.log(tokens), sizes, passes)))
    # A short run takes longer steps, and so does CBOW, which makes fewer predictions.
    factor = 3 if full.model == "cbow" else 1
    rate = 0.06 * (70 * _MILLION / (tokens * epochs)) ** 0.3
    lr = _given_or(config.lr, min(max(rate, 0.06), 0.1) * factor)
    # Decay in proportion to the run's steps is the same penalty at any length. A small corpus has
    # too little evidence to hold out against all of it.
    evidence = min(tokens / _MILLION, 1) ** 1.25
    decay = _given_or(config.decay, min(7 * (lr / factor * (epochs - 1)) * evidence, 20))
    return replace(full, epochs=epochs, lr=lr, decay=decay)


def _given_or(given: float | None, derived: float) -> float:
    """Round a derived value to two digits, so that a user can pass the very one that was shown."""
    return float(f"{derived:.2g}") if given is None else given
