"""The settings of a training run. Importing this module is cheap, for the sake of `--help`."""
# ruff: noqa: RUF009  # `_setting` returns a `dataclasses.field`.

import dataclasses
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from gramvec import EncodingErrors, InputError
from gramvec._toolkit.choices import check_encoding, field_names

Recipe = Literal["balanced", "fasttext"]
ModelKind = Literal["skipgram", "cbow"]
Loss = Literal["ns", "hs", "nce", "sampled-softmax", "softmax"]
ContextWeight = Literal["linear", "uniform", "harmonic"]
TokenizerName = Literal["words", "unicode", "whitespace", "sudachi", "sudachi-normalized"]
OffsetWeights = Mapping[int, float] | Sequence[tuple[int, float]]

# These say how to read and where to run. They change neither what is computed nor the model.
RUNNING_SETTINGS = (
    "threads",
    "checkpoint_seconds",
    "encoding",
    "encoding_errors",
    "field",
    "sheet",
)

_MAX_WINDOW = 1000
# The table grows by e^decay, and the squares of its values must fit in float32.
_MAX_DECAY = 30


def _setting(kind: Any, help: str, least: int = 0, most: int = 2**63 - 1) -> Any:
    """Declare a setting that is open by default, for `_checked` and for the command line.

    `kind` is a `Literal` of choices, `bool`, `float`, or `int` from `least` to `most`.
    """
    metadata = {"kind": kind, "help": help, "range": (least, most)}
    return dataclasses.field(default=None, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """The settings of a training run. Each field is a flag of `gramvec train`.

    A field that is None is chosen for you: from the checkpoint that is resumed, the model that is
    trained further, the corpus, or else the defaults. The trained model's `info()["settings"]` has
    what was chosen.

    `context_weight` may also map offsets to weights, as in `{-1: 0.5, 1: 1, 2: 1}`; `window` is
    then unused. `field` names the field, or several, that hold the text of a corpus of records,
    and `sheet` their sheet in a workbook.

    Example:
        TrainConfig(model="cbow", dim=300, min_count=2)
    """

    recipe: Recipe | None = _setting(
        Recipe, "balanced suits itself to the corpus; fasttext trains as fastText."
    )
    model: ModelKind | None = _setting(
        ModelKind, "Predict contexts from a word, or a word from its contexts."
    )
    loss: Loss | None = _setting(Loss, "How the softmax is approximated.")
    dim: int | None = _setting(int, "Values in a vector.", 1, 10_000)
    window: int | None = _setting(int, "Context words on each side.", 1, _MAX_WINDOW)
    epochs: int | None = _setting(int, "Passes over the corpus.", 1, 1_000_000)
    lr: float | None = _setting(float, "The learning rate at the start.")
    decay: float | None = _setting(float, "Weights shrink by e^-X over the run.")
    negatives: int | None = _setting(int, "Noise words a pair; 11 for sampled-softmax.", 1, 1000)
    min_count: int | None = _setting(int, "Leave out rarer words.", 1)
    sample: float | None = _setting(float, "Thin out words more frequent than this; 0 keeps all.")
    minn: int | None = _setting(int, "The shortest n-gram.", 0, 32)
    maxn: int | None = _setting(int, "The longest n-gram; 0 for none.", 0, 32)
    buckets: int | None = _setting(int, "Hash buckets for n-grams.", 0, 2**31 - 1)
    whole_words: int | None = _setting(int, "The N most frequent words get no n-grams.")
    context_weight: ContextWeight | OffsetWeights | None = _setting(
        ContextWeight, "How a context's weight falls with distance."
    )
    tokenizer: TokenizerName | None = _setting(
        TokenizerName, "words suits every script; whitespace splits as fastText does."
    )
    encoding: str | None = None
    encoding_errors: EncodingErrors | None = _setting(EncodingErrors, "What to do at a bad byte.")
    field: str | Sequence[str] | None = None
    sheet: str | None = None
    threads: int | None = _setting(int, "Threads to train on.", 1, 1024)
    seed: int | None = _setting(int, "The random seed.")
    deterministic: bool | None = _setting(bool, "Give the same vectors at any thread count.")
    replicas: int | None = _setting(int, "Copies of the table that train apart.", 1, 1024)
    rounds: int | None = _setting(int, "Merges of the replicas an epoch.", 1, 1_000_000)
    checkpoint_seconds: float | None = _setting(float, "Time between checkpoints; 0 for none.")

    def __post_init__(self) -> None:
        vars(self).update({name: _checked(name, value) for name, value in given(self).items()})
        if self.lr == 0:
            raise InputError("`lr` must be above 0")
        if self.decay and self.decay > _MAX_DECAY:
            raise InputError(f"`decay` must be at most {_MAX_DECAY}, not {self.decay:g}")
        if self.minn and self.maxn and self.minn > self.maxn:
            raise InputError(
                f"`minn={self.minn}` is above `maxn={self.maxn}`; lower it, or raise `maxn`"
            )
        if self.maxn != 0 and self.buckets == 0:
            raise InputError("`buckets=0` leaves no room for n-grams; use `maxn=0` to have none")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle, also one of 0.3.0, which marked its defaults.

        The tokeniser stays as pickled, because its default has changed between releases.
        """
        for name, value in state.items():
            if hasattr(value, "was_default"):
                value = str(value) if name == "tokenizer" else None
            vars(self)[name] = value
        self.__post_init__()

    @classmethod
    def from_model(cls, model: str | os.PathLike[str], /, **settings: Any) -> "TrainConfig":
        """Make the settings for training a model further.

        Args:
            model: The model's folder. It fixes the settings that shape it, such as `dim`.
            settings: Any other fields.

        Example:
            TrainConfig.from_model("my-model", epochs=2)
        """
        from gramvec_trainer._training.recipe.inherited import with_inherited

        return cls(**with_inherited(model, settings))

    def with_defaults(self, *, syllabic: bool = False) -> "FullConfig":
        """Fill in the open fields with fixed defaults, which are fastText's where it has them.

        Args:
            syllabic: The text is in a script of whole syllables, so n-grams are shorter.

        Example:
            TrainConfig().with_defaults().dim
        """
        tokenizer = self.tokenizer or FullConfig.tokenizer
        is_short = tokenizer.startswith("sudachi") or (tokenizer == "words" and syllabic)
        minn, maxn = (1, 3) if is_short else (FullConfig.minn, FullConfig.maxn)
        # If only one length is given, the other gives way to it.
        maxn = max(maxn, self.minn or 0) if self.maxn is None else self.maxn
        minn = min(minn if self.minn is None else max(self.minn, 1), maxn)
        settings: dict[str, Any] = given(self) | {"minn": minn, "maxn": maxn}
        return FullConfig(**settings)


@dataclass(frozen=True, kw_only=True)
class FullConfig(TrainConfig):
    """A `TrainConfig` with a value for each setting that training needs."""

    recipe: Recipe = "balanced"
    model: ModelKind = "skipgram"
    loss: Loss = "ns"
    dim: int = 100
    window: int = 5
    epochs: int = 5
    lr: float = 0.05
    decay: float = 0.0
    negatives: int = 5
    min_count: int = 5
    sample: float = 1e-4
    minn: int = 3
    maxn: int = 6
    buckets: int = 2_000_000
    whole_words: int = 0
    context_weight: ContextWeight | OffsetWeights = "linear"
    tokenizer: TokenizerName = "words"
    encoding: str = "utf-8"
    encoding_errors: EncodingErrors = "strict"
    seed: int = 0
    deterministic: bool = False
    checkpoint_seconds: float = 300.0


def given(config: TrainConfig) -> dict[str, Any]:
    """Pick out the settings that are not left open."""
    return {name: value for name, value in vars(config).items() if value is not None}


def _checked(name: str, value: Any) -> Any:
    """Refuse a bad value of a setting, and return a good one as a plain type."""
    if name == "field":
        return value if isinstance(value, str) else field_names(value)
    if name == "sheet":
        return str(value)
    if name == "encoding":
        check_encoding(value)
        return value
    if name == "context_weight" and isinstance(value, Mapping | list | tuple):
        return _offset_weights(dict(value))
    declared = TrainConfig.__dataclass_fields__[name].metadata
    kind, (least, most) = declared["kind"], declared["range"]
    if kind is float:
        return _amount(f"`{name}`", value)
    if kind is int:
        if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
            bounds = f"of at least {least}" if most > 2**32 else f"from {least} to {most:,}"
            raise InputError(f"`{name}` must be a whole number {bounds}, not {value!r}")
        return int(value)
    if value not in (choices := (False, True) if kind is bool else get_args(kind)):
        raise InputError(f"`{name}` must be one of {', '.join(map(str, choices))}, not {value!r}")
    return choices[choices.index(value)]


def _amount(what: str, value: object) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{what} must be a finite number of at least 0, not {value!r}")
    return float(value)


def _offset_weights(weights: dict[Any, Any]) -> tuple[tuple[int, float], ...]:
    """Check the weights, and return them as pairs: JSON has no keys that are numbers."""
    pairs = []
    for offset, weight in weights.items():
        if not str(offset).removeprefix("-").isdecimal() or not 0 < abs(int(offset)) <= _MAX_WINDOW:
            raise InputError(
                f"a context offset is a whole number from -{_MAX_WINDOW} to {_MAX_WINDOW} other "
                f"than 0, not {offset!r}"
            )
        pairs.append((int(offset), _amount(f"the context weight at offset {offset}", weight)))
    if not any(weights.values()):
        raise InputError("context_weight needs at least one offset with a weight above 0")
    return tuple(sorted(pairs))
