"""Starting from an existing model in place of random weights."""

import os
import warnings
from typing import Any, get_args

import numpy as np

from gramvec import InputError
from gramvec._arrays import Floats, Ids, Longs
from gramvec._folder import Folder
from gramvec._rows import Rows, blocks
from gramvec._vocabulary import Vocabulary
from gramvec_trainer._config import Loss, ModelKind, TrainConfig, flag
from gramvec_trainer._layout import Layout
from gramvec_trainer._weights import word_vectors

# These learn the same scores, so one may take over from another.
_LOG_PROBABILITY_LOSSES = {"softmax", "sampled-softmax", "nce"}


def continued_config(path: str | os.PathLike[str], given: dict[str, Any]) -> TrainConfig:
    manifest = Folder(path).manifest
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
                f"{flag(name)} {given[name]} conflicts with {path}, which has {value}; "
                "leave it out with --from"
            )
    return TrainConfig(**(given | fixed))


def inherit_weights(
    weights: Floats, base: Folder, vocabulary: Vocabulary, layout: Layout, config: TrainConfig
) -> None:
    """Overwrite what `base` has learnt, so that all its words start with the vectors they had."""
    dim, tables = config.dim, base.tables
    bucket_places = np.searchsorted(layout.buckets, tables.ngram_index.buckets())
    _copy_rows(weights, layout.bucket_rows[bucket_places], tables.ngram_vectors)

    # A model stores composed vectors: a word's own term is whatever its n-grams leave over.
    ids = vocabulary.find(base.vocabulary.strings)
    weights[layout.own_rows[ids]] = 0
    from_ngrams = np.concatenate(list(word_vectors(weights, layout, dim)))
    for start, vectors in blocks(tables.vectors):
        words = ids[start : start + len(vectors)]
        left_over = (vectors - from_ngrams[words]) * layout.recipes.terms[words, None]
        weights[layout.own_rows[words], :dim] = left_over

    if "context_vectors" in base.arrays and config.loss != "hs":
        contexts = base.arrays.rows("context_vectors", len(ids), dim)
        _copy_rows(weights, layout.input_rows + ids, contexts)
    else:
        lack = "gets a new Huffman tree" if config.loss == "hs" else "has no context vectors"
        warnings.warn(
            f"{base.path} {lack}, so the output layer is learnt afresh and vectors may move more",
            stacklevel=2,
        )


def _copy_rows(weights: Floats, places: Ids | Longs, rows: Rows) -> None:
    for start, block in blocks(rows):
        weights[places[start : start + len(block)], : rows.dim] = block
