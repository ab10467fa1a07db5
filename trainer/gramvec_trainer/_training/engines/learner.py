"""Running the kernels for one step of a schedule, in any of the ways to train."""

import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gramvec._toolkit.arrays import Floats, frozen
from gramvec._toolkit.kernels import bind
from gramvec_trainer._stopping import TrainingDiverged
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.schedule import Schedule
from gramvec_trainer._training.kernel.draws import draw, make_draws
from gramvec_trainer._training.kernel.settling import settle
from gramvec_trainer._training.kernel.window import make_window, train_chunk
from gramvec_trainer._training.recipe.config import FullConfig
from gramvec_trainer._training.table.weights import row_blocks

# Healthy values stay near 1.
_LARGEST_VALUE = 1e3


class StepStats(NamedTuple):
    """Words read, and the summed loss of a sample of predictions."""

    words: int = 0
    loss: float = 0.0
    predictions: int = 0

    def plus(self, other: "StepStats") -> "StepStats":
        return StepStats(
            self.words + other.words, self.loss + other.loss, self.predictions + other.predictions
        )


class Learner:
    """Trains `weights` from one thread."""

    def __init__(self, plan: TrainingPlan, weights: Floats) -> None:
        self._plan = plan
        self._window = make_window(plan.network, weights, plan.tiles)
        self.draws = make_draws(0, plan.network.objective.negatives)
        self._train = bind(
            train_chunk,
            weights,
            row_blocks(plan.config.dim),
            plan.network,
            self._window,
            example=(self.draws, 0, 0.0, 0.0),
        )
        if deferral := plan.deferral:
            fixed = weights, row_blocks(plan.config.dim), deferral.stand_ins, self._window.queue
            self._settle = bind(settle, *fixed, example=(np.arange(0),))

    def settle_all(self) -> None:
        """Settle every stand-in. One that is still zero is only composed."""
        if deferral := self._plan.deferral:
            self._settle(np.arange(len(deferral.frequencies)))

    def work(
        self,
        schedule: Schedule,
        steps: Iterator[int],
        report: Callable[[StepStats], None],
        halt: threading.Event,
    ) -> None:
        """Run steps until there are none left, or `halt` is set.

        Threads may share a range's iterator as `steps`. A step once taken is finished.
        """
        while not halt.is_set() and (step := next(steps, None)) is not None:
            report(self.run(schedule, step))

    def draw(self, schedule: Schedule, step: int) -> tuple[int, int]:
        """Fill `draws` with a step's random choices. Return (words read, words kept)."""
        ids = frozen(schedule.read(step))
        if len(ids) > len(self.draws.words):
            self.draws = make_draws(2 * len(ids), self.draws.noise.shape[1])
        return draw(ids, self._plan.sampling, np.uint64(schedule.seed_of(step)), self.draws)

    def run(self, schedule: Schedule, step: int) -> StepStats:
        words, kept = self.draw(schedule, step)
        if deferral := self._plan.deferral:
            self._settle(deferral.due(step, self._plan.kept_share * schedule.step_size))
        lr, rate = self._plan.config.lr, self._plan.starting_rate * schedule.share_left(step)
        scale = self._plan.scale(schedule.share_left(step))
        loss, predictions = self._train(self.draws, kept, rate, scale**2)
        if not scale * np.abs(self._window.vectors).max() < _LARGEST_VALUE:
            raise TrainingDiverged(
                f"training diverged at `lr={lr:g}`, so no model was written; "
                f"try `lr={min(lr / 2, FullConfig.lr):g}`"
            )
        return StepStats(words, loss, predictions)
