"""The rules by which the settings that a user leaves open follow from the size of the corpus."""

import dataclasses
import math

import numpy as np

from gramvec_trainer._training.config.config import TrainConfig, given_settings
from gramvec_trainer._training.config.defaults import is_given

_MILLION = 1_000_000
# Between these numbers of tokens, epochs follow a straight line on logarithmic axes.
_EPOCHS_AT = {10_000: 100, 4 * _MILLION: 15, 16 * _MILLION: 5}
# CBOW makes one prediction where skip-gram makes several.
_RATE_FACTORS = {"skipgram": 1, "cbow": 3}
_MOST_DERIVED_DECAY = 20


def min_count_for(config: TrainConfig, tokens: int) -> int:
    """Choose the minimum count. In a small corpus, most words that matter are rare."""
    if config.recipe == "fasttext" or is_given(config.min_count):
        return int(config.min_count)
    return round(_within(5 * math.sqrt(tokens / _MILLION), 2, 5))


def with_derived(config: TrainConfig, tokens: int, earlier_tokens: int | None) -> TrainConfig:
    """Fill in the open settings for a corpus of `tokens`.

    `earlier_tokens` are those of the model that is trained further, if there is one. Its epochs,
    rate and decay stay at the plain defaults: more would wear away what the new text lacks.
    """
    if config.recipe == "fasttext":
        return config
    all_tokens = tokens + (earlier_tokens or 0)
    config = _unless_given(config, "min_count", min_count_for(config, tokens))
    config = _unless_given(config, "sample", _rounded(max(0.15 / math.sqrt(all_tokens), 1e-4)))
    if earlier_tokens is not None:
        return config
    config = _unless_given(config, "epochs", _epochs(tokens))
    config = _unless_given(config, "lr", _rounded(_rate(config, tokens)))
    return _unless_given(config, "decay", _rounded(_decay(config, tokens)))


def _epochs(tokens: int) -> int:
    sizes, epochs = np.log(list(_EPOCHS_AT.items())).T
    return round(math.exp(np.interp(math.log(tokens), sizes, epochs)))


def _rate(config: TrainConfig, tokens: int) -> float:
    """Choose the learning rate: long steps for a short run, and finer ones for a long run."""
    rate = 0.06 * math.pow(70 * _MILLION / (tokens * config.epochs), 0.3)
    return _within(rate, 0.06, 0.1) * _RATE_FACTORS[config.model]


def _decay(config: TrainConfig, tokens: int) -> float:
    """Choose the decay, in proportion to the run's steps: it is then one penalty at any length.

    A small corpus has too little evidence to hold out against the whole of it.
    """
    evidence = math.pow(min(tokens / _MILLION, 1), 1.25)
    steps = config.lr / _RATE_FACTORS[config.model] * (config.epochs - 1)
    return min(7 * steps * evidence, _MOST_DERIVED_DECAY)


def _unless_given(config: TrainConfig, name: str, value: float) -> TrainConfig:
    if name in given_settings(config):
        return config
    return dataclasses.replace(config, **{name: value})  # type: ignore[arg-type]


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


def _rounded(value: float) -> float:
    """Keep two significant digits, so that a user can pass the very value that was shown."""
    return float(f"{value:.2g}")
