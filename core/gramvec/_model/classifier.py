"""The labels of a tuned model that lie nearest to texts, and how likely each is to be right."""

from collections.abc import Iterable

import numpy as np

from gramvec._base.arrays import Array, Floats, row_spans
from gramvec._base.errors import QueryError
from gramvec._base.results import Prediction
from gramvec._io.tables.record import tuples_of
from gramvec._model.folder import LABEL_VECTORS, ModelFolder
from gramvec._model.manifest import Calibration
from gramvec._model.pooling import Pooler
from gramvec._model.resolver import Resolver
from gramvec._tables.pooling import Weighting

# Confidence halves at the threshold, and is a twentieth at a cosine of 0.15 below it.
_STEEPNESS = 20
# A usual word of a tuned model has a length of about 1.
_LENGTH_OF_DOUBT = 0.7


def lengths_with_doubt(sums: Floats) -> Floats:
    """Measure texts as if each had one more word, of no label, so that `the` alone is near none."""
    lengths: Floats = np.sqrt(np.vecdot(sums, sums) + _LENGTH_OF_DOUBT**2)[:, None]
    return lengths


def confidences(cosines: Floats, calibration: Calibration) -> Floats:
    """Turn each text's cosines with all the labels into the chances that they are right.

    Labels share one chance, which falls if even the best is far from the text. If a text may have
    several, each is judged alone.
    """
    scale, threshold = calibration.scale, calibration.threshold
    if calibration.several:
        return _sigmoid(scale * (cosines - threshold))
    best = cosines.max(axis=1, keepdims=True)
    shares: Floats = np.exp(scale * (cosines - best))
    shares *= _sigmoid(_STEEPNESS * (best - threshold)) / shares.sum(axis=1, keepdims=True)
    return shares


def _sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-logits.clip(min=-80)))
    return chances


class Classifier:
    """Gives texts their labels."""

    def __init__(self, folder: ModelFolder, resolver: Resolver) -> None:
        if (labels := folder.manifest.labels) is None:
            raise QueryError(
                "this model has no labels; give it some with `gramvec tune`, from labelled texts",
                "model",
            )
        self._names, self._calibration = np.array(labels.names, object), labels.calibration
        shape = len(labels.names), folder.manifest.settings.dim
        self._vectors = folder.arrays.get(LABEL_VECTORS, np.float32, *shape)
        self._resolver = resolver
        self._pooler = Pooler(folder.tables, Weighting(keep_lengths=True, averages=False))

    def predict(self, texts: Iterable[str], k: int) -> list[list[Prediction]]:
        sums = self._resolver.pool(self._pooler, texts).vectors
        k, found = min(k, len(self._names)), []
        for start, stop in row_spans(len(sums), max(self._vectors.shape)):
            cosines = sums[start:stop] @ self._vectors.T / lengths_with_doubt(sums[start:stop])
            best = _best_columns(cosines, k)
            chances = np.take_along_axis(confidences(cosines, self._calibration), best, axis=1)
            labels, is_empty = self._names[best], ~cosines.any(axis=1)
            labels[is_empty], chances[is_empty] = "", 0
            pairs = zip(labels.ravel().tolist(), chances.ravel().tolist(), strict=True)
            found += tuples_of(Prediction, pairs)
        return [found[start : start + k] for start in range(0, len(found), k)]


def _best_columns(scores: Floats, k: int) -> Array:
    best: Array = scores.argmax(1)[:, None] if k == 1 else np.argsort(-scores, stable=True)[:, :k]
    return best
