"""The settings of a training run. Importing this module is cheap, for the sake of `--help`."""

import math
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from gramvec import EncodingErrors, InputError
from gramvec._toolkit.choices import check_encoding, field_names
from gramvec_trainer._training.config.choices import (
    ALPHABET_NGRAMS,
    DEFAULT_TOKENIZER,
    FIXED_NGRAM_LENGTHS,
    ContextWeight,
    Loss,
    ModelKind,
    Recipe,
    TokenizerName,
)
from gramvec_trainer._training.config.defaults import default, is_given

MAX_WINDOW = 1000
# The table grows by e^decay, and the squares of its values must fit in float32.
_MOST_DECAY = 30
# These say how to read and where to run. They change neither what is computed nor the model.
RUNNING_SETTINGS = ("threads", "checkpoint_seconds", "encoding", "encoding_errors", "field")

_CHOICES = {
    "recipe": Recipe,
    "model": ModelKind,
    "loss": Loss,
    "tokenizer": TokenizerName,
    "encoding_errors": EncodingErrors,
}
_WHOLE_RANGES = {
    "dim": (1, 10_000),
    "window": (1, MAX_WINDOW),
    "epochs": (1, 1_000_000),
    "negatives": (1, 1000),
    "min_count": (1, 2**62),
    "minn": (0, 32),
    "maxn": (0, 32),
    "buckets": (0, 2**31 - 1),
    "whole_words": (0, 2**62),
    "threads": (1, 1024),
    "seed": (0, 2**63 - 1),
    "replicas": (1, 1024),
    "rounds": (1, 1_000_000),
}
_OPTIONAL = {"minn", "maxn", "threads", "replicas", "rounds"}


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """The settings of a training run. Each field is a flag of `gramvec train`.

    With the `balanced` recipe, whichever of `epochs`, `lr`, `decay`, `sample` and `min_count` are
    not passed follow from the size of the corpus. They read as fastText's defaults here, and the
    trained model's `info()["settings"]` has what was chosen.

    `context_weight` may also map offsets to weights, as in `{-1: 0.5, 1: 1, 2: 1}`; `window` is
    then unused. `minn` and `maxn` default to what suits the script, and `threads` to the CPU
    quota. `field` names the field, or several, that hold the text of a corpus of records. `rounds`
    is how often an epoch replicas merge.

    Example:
        TrainConfig(model="cbow", dim=300, min_count=2)
    """

    recipe: Recipe = default("balanced")
    model: ModelKind = default("skipgram")
    loss: Loss = default("ns")
    dim: int = default(100)
    window: int = default(5)
    epochs: int = default(5)
    lr: float = default(0.05)
    decay: float = default(0.0)
    negatives: int = default(5)
    min_count: int = default(5)
    sample: float = default(1e-4)
    minn: int | None = None
    maxn: int | None = None
    buckets: int = default(2_000_000)
    whole_words: int = default(0)
    context_weight: ContextWeight | Mapping[int, float] = default("linear")
    tokenizer: TokenizerName = default(DEFAULT_TOKENIZER)
    encoding: str = default("utf-8")
    encoding_errors: EncodingErrors = default("strict")
    field: str | Sequence[str] | None = None
    threads: int | None = None
    seed: int = default(0)
    deterministic: bool = False
    replicas: int | None = None
    rounds: int | None = None
    checkpoint_seconds: float = default(300.0)

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            _check_choice(name, getattr(self, name), get_args(kind))
        for name, (least, most) in _WHOLE_RANGES.items():
            value = getattr(self, name)
            if is_given(value) or (value is None and name not in _OPTIONAL):
                object.__setattr__(self, name, _whole_number(name, value, least, most))
        for name in ("lr", "decay", "sample", "checkpoint_seconds"):
            if is_given(value := getattr(self, name)) or value is None:
                object.__setattr__(self, name, _amount(f"`{name}`", value))
        if self.lr == 0:
            raise InputError("`lr` must be above 0")
        if self.decay > _MOST_DECAY:
            raise InputError(f"`decay` must be at most {_MOST_DECAY}, not {self.decay:g}")
        if isinstance(self.context_weight, Mapping):
            object.__setattr__(self, "context_weight", _offset_weights(self.context_weight))
        else:
            _check_choice("context_weight", self.context_weight, get_args(ContextWeight))
        if not isinstance(self.field, str):
            object.__setattr__(self, "field", field_names(self.field) or None)
        minn, maxn = self.ngram_lengths
        if minn > maxn:
            raise InputError(f"`minn={minn}` is above `maxn={maxn}`; lower it, or raise `maxn`")
        if maxn and not self.buckets:
            raise InputError("`buckets=0` leaves no room for n-grams; use `maxn=0` to have none")
        check_encoding(self.encoding)

    def __deepcopy__(self, memo: dict[int, Any]) -> "TrainConfig":
        """Copy without turning the defaults into given values."""
        return replace(self)

    @classmethod
    def from_model(cls, model: str | os.PathLike[str], /, **settings: Any) -> "TrainConfig":
        """Make the settings for training a model further.

        Args:
            model: The model's folder. It fixes the settings that shape it, such as `dim`.
            settings: Any other fields.

        Example:
            TrainConfig.from_model("my-model", epochs=2)
        """
        from gramvec_trainer._training.config.inherited import with_inherited

        return cls(**with_inherited(model, settings))

    @property
    def ngram_lengths(self) -> tuple[int, int]:
        """`minn` and `maxn` with defaults filled in, before any corpus is seen; (0, 0) for none."""
        return lengths_near(self, FIXED_NGRAM_LENGTHS.get(self.tokenizer, ALPHABET_NGRAMS))


def lengths_near(config: TrainConfig, usual: tuple[int, int]) -> tuple[int, int]:
    """Fill in `minn` and `maxn` from the `usual` ones, as far as those that were given allow."""
    maxn = max(usual[1], config.minn or 0) if config.maxn is None else config.maxn
    minn = min(usual[0], maxn) if config.minn is None else config.minn
    return (max(minn, 1), maxn) if maxn else (0, 0)


def given_settings(config: TrainConfig) -> dict[str, Any]:
    """Pick out the settings that the user gave."""
    return {name: value for name, value in vars(config).items() if is_given(value)}


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")


def _whole_number(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        bounds = f"of at least {least}" if most > 2**32 else f"from {least} to {most:,}"
        raise InputError(f"`{name}` must be a whole number {bounds}, not {value!r}")
    return int(value)


def _amount(what: str, value: object) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{what} must be a finite number of at least 0, not {value!r}")
    return float(value)


def _offset_weights(given: Mapping[int, float]) -> dict[int, float]:
    weights: dict[int, float] = {}
    for offset, weight in given.items():
        if not isinstance(offset, numbers.Integral) or not 1 <= abs(offset) <= MAX_WINDOW:
            raise InputError(
                f"a context offset is a whole number from -{MAX_WINDOW} to {MAX_WINDOW} other "
                f"than 0, not {offset!r}"
            )
        weights[int(offset)] = _amount(f"the context weight at offset {offset}", weight)
    if not any(weights.values()):
        raise InputError("context_weight needs at least one offset with a weight above 0")
    return dict(sorted(weights.items()))
