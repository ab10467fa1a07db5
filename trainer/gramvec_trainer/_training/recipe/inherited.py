"""The settings that a model fixes for whoever trains it further."""

import os
from typing import Any, get_args

from gramvec import InputError
from gramvec._toolkit.models import ModelFolder
from gramvec._toolkit.text import Tokenizer, get_tokenizer
from gramvec_trainer._training.recipe.config import Loss, ModelKind

# These learn the same scores, so one may take over from another.
_LOG_PROBABILITY_LOSSES = {"softmax", "sampled-softmax", "nce"}
_WORDS_CHECKED = 2000
# A folded vocabulary may still hold a few markers such as <UNK>.
_MOST_UNFOLDED_SHARE = 0.05


def with_inherited(path: str | os.PathLike[str], given: dict[str, Any]) -> dict[str, Any]:
    """Add to `given` the settings that shape the model at `path`, and refuse a conflict."""
    folder = ModelFolder(path)
    if folder.manifest.settings.pooling == "weighted":
        raise InputError(
            f"{path} was taught or tuned, and training would undo that; train the model that it "
            "came from further and teach the result, or teach this one with the text as `corpus`"
        )
    _check_keys_are_folded(folder)
    manifest = folder.manifest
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


def unfolded_words(folder: ModelFolder, tokenizer: Tokenizer) -> list[str]:
    """List frequent words that `tokenizer` would spell otherwise, unless they are very few."""
    words = folder.vocabulary[:_WORDS_CHECKED]
    unfolded = [word for word in words if any(a != b for a, b in tokenizer.spellings(word))]
    return unfolded if len(unfolded) > _MOST_UNFOLDED_SHARE * len(words) else []


def _check_keys_are_folded(folder: ModelFolder) -> None:
    """Refuse an imported model whose queries would find `Paris` while training moved `paris`."""
    recorded = folder.manifest.tokenizer
    tokenizer = get_tokenizer(recorded.name)
    if recorded.normalizer == tokenizer.normalizer:
        return
    if unfolded := unfolded_words(folder, tokenizer):
        raise InputError(
            f"training folds the corpus, so it would never reach words of {folder.path} such as "
            f"{unfolded[0]!r}; import the model without `tokenizer`, and train it on text that is "
            "split into its words"
        )
