"""What held-out examples tell: how long to learn, how well that works, and how sure to be."""

import dataclasses
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from gramvec import Progress, ProgressEvent
from gramvec._toolkit.arrays import Array, Floats, Longs, row_spans
from gramvec._toolkit.labels import Calibration, confidences, most_confused
from gramvec_trainer._tuning.examples import Examples, choose_folds
from gramvec_trainer._tuning.learner import Learner

_HELD_OUT = 1500
_PATIENCE, _LEAST_GAIN = 2, 0.003
# Many examples go on improving very slowly, so about this many are seen, within these epochs.
_MOST_SEEN, _EPOCHS = 1_000_000, (4, 50)
# A held-out pair's answer is ranked among this many others. Only the nearest affect any score.
_RIVALS, _NEAREST = 2000, 50
_SCALES = np.geomspace(1, 50, 25).tolist()
_THRESHOLDS = np.linspace(0, 0.9, 37).tolist()
# A text is unlike every label if under this share of the held-out ones are as far from all.
_FARTHEST_SHARE = 0.03
# Examples from one template lie closer than paraphrases will, and any text may come this close.
_LEAST_ROOM, _CHANCE_COSINE = 0.22, 0.25
# For when no label has a second example to hold out.
_CAUTIOUS = Calibration(several=False, scale=10, threshold=0.4)


class Ranking(NamedTuple):
    """For each held-out question, its right answers and the nearest others, best first."""

    answers: Longs
    cosines: Floats
    is_right: Array

    def score(self, has_labels: bool) -> float:
        """The accuracy of labels in percent, or the mean reciprocal rank of answers."""
        reciprocals = self.cosines.any(axis=1) / (1 + self.is_right.argmax(axis=1))
        return round(100 * float(np.mean(reciprocals == 1 if has_labels else reciprocals)), 2)

    def loss(self, calibration: Calibration) -> float:
        """The cross-entropy. As Platt does, it doubts a few examples however right they are."""
        chances, doubt = confidences(self.cosines, calibration), 2 / (len(self.cosines) + 4)
        if calibration.several:
            chances = np.where(self.is_right, chances, 1 - chances)
            doubt /= chances.shape[1]
        else:
            chances = np.vecdot(chances, self.is_right)
        chances = chances.clip(1e-6, 1 - 1e-6)
        return -float(np.mean((1 - doubt) * np.log(chances) + doubt * np.log(1 - chances)))

    def sharpest(self) -> Calibration:
        """Fit the scale of a softmax over the answers."""
        return min(
            (Calibration(several=False, scale=x, threshold=-2) for x in _SCALES), key=self.loss
        )

    def calibration(self, several: bool) -> Calibration:
        if several:
            grid = ((x, y) for x in _SCALES[8::2] for y in _THRESHOLDS)
            return min(
                (Calibration(several=True, scale=x, threshold=y) for x, y in grid), key=self.loss
            )
        far, usual = np.quantile(self.cosines[:, 0], [_FARTHEST_SHARE, 0.5]).tolist()
        threshold = max(min(far, usual - _LEAST_ROOM), _CHANCE_COSINE)
        return self.sharpest().model_copy(update={"threshold": threshold})

    def confused(self, labels: list[str]) -> list[dict[str, Any]]:
        rows = np.flatnonzero(~self.is_right[:, 0]) if labels else ()
        pairs = ((self.answers[x, self.is_right[x].argmax()], self.answers[x, 0]) for x in rows)
        mistakes = Counter((labels[right], labels[given]) for right, given in pairs)
        return list(map(dataclasses.asdict, most_confused(mistakes)))


def validate(
    examples: Examples, words: Floats, several: bool, progress: Progress
) -> tuple[dict[str, Any], Calibration]:
    """Learn without some examples until those stop improving, and report on the best epoch.

    That is epoch 0, the model as it is, if no later one scores at least as well.
    """
    if not (folds := choose_folds(examples, _HELD_OUT)):
        return {"held_out": 0, "epochs": 0}, _CAUTIOUS
    learners = [Learner(examples, words, fold, several) for fold in folds]
    has_labels = bool(examples.labels)
    before = best = _rank(examples, learners, folds)
    least_loss, best_epoch, last_gain = np.inf, 0, 0
    for epoch in range(1, int(np.clip(_MOST_SEEN // examples.questions, *_EPOCHS)) + 1):
        for learner in learners:
            learner.learn_once()
        progress(ProgressEvent("trying on held-out examples", epoch, None, "epochs"))
        ranking = _rank(examples, learners, folds)
        loss = ranking.loss(ranking.sharpest())
        if loss < least_loss * (1 - _LEAST_GAIN):
            least_loss, last_gain = loss, epoch
            if ranking.score(has_labels) >= before.score(has_labels):
                best, best_epoch = ranking, epoch
        elif epoch >= last_gain + _PATIENCE:
            break
    report = {
        "held_out": len(best.cosines),
        "epochs": best_epoch,
        "before": before.score(has_labels),
        "after": best.score(has_labels),
        "confused": best.confused(examples.labels),
    }
    return report, best.calibration(several)


def _rank(examples: Examples, learners: list[Learner], folds: list[Longs]) -> Ranking:
    parts = []
    some = np.random.default_rng(0).permutation(examples.answers)[: len(examples.labels) or _RIVALS]
    for learner, fold in zip(learners, folds, strict=True):
        answers = np.union1d(some, examples.right.pairs(fold)[1])
        vectors = learner.vectors(examples.questions + answers)
        for start, stop in row_spans(len(fold), len(answers)):
            cosines = learner.vectors(fold[start:stop]) @ vectors.T
            is_right = examples.are_right(fold[start:stop], answers)
            count = min(_NEAREST, len(answers))
            kept = np.argpartition(-cosines - 2 * is_right, count - 1)[:, :count]
            rows = np.arange(stop - start)[:, None]
            kept = kept[rows, np.argsort(-cosines[rows, kept])]
            parts.append((answers[kept], cosines[rows, kept], is_right[rows, kept]))
    return Ranking(*map(np.concatenate, zip(*parts, strict=True)))
