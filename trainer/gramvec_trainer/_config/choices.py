"""The settings that are a choice of names, and the flag that stands for a setting."""

from typing import Literal

ModelKind = Literal["skipgram", "cbow"]
Loss = Literal["ns", "hs", "nce", "sampled-softmax", "softmax"]
ContextWeight = Literal["linear", "uniform", "harmonic"]
TokenizerName = Literal["unicode", "whitespace", "sudachi"]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
