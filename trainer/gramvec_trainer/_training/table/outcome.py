"""Judging trained weights before they become a model."""

import math
import warnings

import numpy as np

from gramvec import InputError, unit
from gramvec._toolkit.arrays import Floats
from gramvec_trainer._training.recipe.config import FullConfig
from gramvec_trainer._training.table.layout import Layout

_SAMPLED_WORDS = 1000
_COLLAPSED_COSINE = 0.8
# Context rows start at zero. A single step at any usable rate takes one past this.
_LEAST_CONTEXT_VALUE = 1e-8
_LEAST_GROWTH = 3


def check_learnt(config: FullConfig, layout: Layout, weights: Floats, scale: float) -> None:
    """Refuse weights that training has not changed."""
    contexts = weights[layout.input_rows : layout.all_rows]
    if scale * max(contexts.max(), -contexts.min()) < _LEAST_CONTEXT_VALUE:
        remedies = ["raise `lr` or `epochs`"]
        remedies += ["keep every word with `sample=0`"] * (config.sample > 0)
        remedies += ["lower `decay`"] * (config.decay > 0)
        remedies += ["lower `replicas`"] * ((config.replicas or 1) > 1)
        raise InputError(
            f"training learnt nothing, so no model was written; {', '.join(remedies)}, or add text"
        )


def judge_vectors(
    config: FullConfig, layout: Layout, weights: Floats, scale: float, is_continued: bool
) -> float:
    """Return the mean cosine of two random words, and warn if the vectors are of little use."""
    starts, rows, shares, terms = layout.word_rows
    words = np.linspace(0, len(terms) - 1, min(len(terms), _SAMPLED_WORDS)).astype(np.int64)
    spans = map(slice, starts[words], starts[words + 1])
    vectors = np.array([scale * shares[span] @ weights[rows[span]] for span in spans], np.float32)

    total = unit(vectors).sum(axis=0)
    cosine = float(total @ total - len(words)) / (len(words) * (len(words) - 1))
    # The expected length of the mean of a word's terms, each uniform in ±1 / dim.
    at_start = 1 / (math.sqrt(3 * config.dim) * np.sqrt(terms[words]))
    growth = np.median(np.linalg.norm(vectors, axis=1) / at_start)
    if growth < _LEAST_GROWTH and not is_continued:
        problem = "most vectors have barely moved from their random start"
    elif cosine > _COLLAPSED_COSINE:
        problem = f"the vectors are all alike (two random words have a cosine of {cosine:.2f})"
    else:
        return cosine
    warnings.warn(f"{problem}, so neighbours will mean little; {_remedy(config)}", stacklevel=2)
    return cosine


def _remedy(config: FullConfig) -> str:
    if config.recipe == "fasttext":
        return "use `recipe='balanced'`, raise `epochs` or add text"
    less_decay = ", lower `decay`" if config.decay else ""
    return f"raise `epochs` above {config.epochs}, raise `lr` or `sample`{less_decay}, or add text"
