"""The settings that a model fixes for whoever trains it further."""

import os
from typing import Any, get_args

from gramvec import InputError
from gramvec._store.model_folder import ModelFolder
from gramvec_trainer._config.choices import Loss, ModelKind

# These learn the same scores, so one may take over from another.
_LOG_PROBABILITY_LOSSES = {"softmax", "sampled-softmax", "nce"}


def with_inherited(path: str | os.PathLike[str], given: dict[str, Any]) -> dict[str, Any]:
    """Add to `given` the settings that shape the model at `path`, and refuse a conflict."""
    manifest = ModelFolder(path).manifest
    settings = manifest.settings
    fixed: dict[str, Any] = {"dim": settings.dim, "maxn": settings.maxn}
    fixed |= {"tokenizer": manifest.tokenizer.name, "whole_words": settings.whole_words}
    if settings.maxn:
        fixed |= {"minn": max(settings.minn, 1), "buckets": settings.buckets}
    if settings.model in get_args(ModelKind) and settings.loss in get_args(Loss):
        fixed["model"] = settings.model
        if not {settings.loss, given.get("loss")} <= _LOG_PROBABILITY_LOSSES:
            fixed["loss"] = settings.loss
    for name, value in fixed.items():
        if given.get(name) not in (None, value):
            raise InputError(
                f"`{name}={given[name]!r}` conflicts with {path}, which has {value}; "
                "leave it out with `from_model`"
            )
    return given | fixed
