"""Scoring a model on the similarity of sentences."""

from dataclasses import dataclass

import numpy as np

from gramvec._base.arrays import unit
from gramvec._base.results import Pooling
from gramvec._evaluation.datasets import SENTENCES, read_items
from gramvec._evaluation.scoring import spearman
from gramvec._io.textfiles import FilePath
from gramvec._model.model import Model


@dataclass(frozen=True)
class SentenceResult:
    """A model's score on sentence pairs, with the `pooling` that it used.

    `spearman` is over all `pairs`. In `empty` of them a sentence had no vector, so the cosine is 0.
    """

    spearman: float
    pairs: int
    empty: int
    pooling: Pooling


def evaluate_sentences(
    model: Model, path: FilePath, *, pooling: Pooling | None = None, encoding: str = "utf-8"
) -> SentenceResult:
    """Correlate a model's cosines with people's scores for pairs of sentences.

    Args:
        model: The model to score.
        path: A file of lines with two texts and a score, with tabs or commas between them.
        pooling: As for `Model.embed`.
        encoding: The file's encoding.

    Example:
        gramvec.evaluate_sentences(model, "stsb.tsv").spearman
    """
    items = read_items(path, SENTENCES, encoding)
    vectors = unit(model.embed([text for item in items for text in item.words], pooling))
    cosines = np.einsum("ij,ij->i", vectors[::2], vectors[1::2])
    filled = vectors.any(axis=1).reshape(-1, 2).all(axis=1)
    correlation = spearman(cosines, np.array([item.score for item in items]))
    return SentenceResult(
        100 * correlation, len(items), int((~filled).sum()), pooling or model.pooling
    )
