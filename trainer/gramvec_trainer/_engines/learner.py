"""Running the kernels for one step of a schedule, in any of the ways to train."""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Floats, Longs, frozen
from gramvec._losses.sampling import offset_weights
from gramvec._native.jit import bind
from gramvec_trainer._config.config import TrainConfig
from gramvec_trainer._config.errors import TrainingDiverged
from gramvec_trainer._engines.schedule import IdSource, Schedule
from gramvec_trainer._kernel.draws import SamplingTables, draw, make_draws, make_sampling_tables
from gramvec_trainer._kernel.targets import make_objective, most_tiles
from gramvec_trainer._kernel.window import Network, make_window, train_chunk
from gramvec_trainer._table.layout import Layout
from gramvec_trainer._table.weights import row_blocks

# Healthy values stay near 1.
_LARGEST_VALUE = 1e3
# A chunk's multiplications: about a tenth of a second, so that a stop is noticed soon.
_MOST_CHUNK_WORK = 5e8
_LARGEST_CHUNK, _SMALLEST_CHUNK = 16_384, 256
_FEWEST_CHUNKS = 64
_RATE_POWER = 0.08


class StepStats(NamedTuple):
    """Words read, and the summed loss of a sample of predictions."""

    words: int = 0
    loss: float = 0.0
    predictions: int = 0

    def plus(self, other: "StepStats") -> "StepStats":
        return StepStats(
            self.words + other.words, self.loss + other.loss, self.predictions + other.predictions
        )


@dataclass(frozen=True)
class TrainingPlan:
    """All that is fixed for a run, in the form that the kernels take."""

    config: TrainConfig
    network: Network
    sampling: SamplingTables
    tiles: int

    @classmethod
    def prepare(
        cls, config: TrainConfig, layout: Layout, counts: Longs, tokens: int
    ) -> "TrainingPlan":
        weights = offset_weights(config.context_weight, config.window).astype(np.float32)
        cbow = config.model == "cbow"
        objective = make_objective(config.loss, config.negatives, counts, layout.input_rows)
        # Skip-gram predicts the context, so its input stands at minus the offset from the target.
        input_weights = frozen(weights if cbow else weights[::-1])
        network = Network(cbow, input_weights, layout.word_rows, objective)
        return cls(
            config,
            network,
            make_sampling_tables(counts, tokens, config.sample),
            most_tiles(objective),
        )

    @property
    def starting_rate(self) -> float:
        """Merging shortens the steps on which replicas agree, and this makes up for it."""
        return self.config.lr * math.pow(self.config.replicas or 1, _RATE_POWER)

    def schedule(self, ids: IdSource, shard: int = 0) -> Schedule:
        inputs = 1 + float(self.network.input_weights.sum())
        affordable = int(_MOST_CHUNK_WORK / (18 * self.tiles * inputs * self.config.dim))
        size = min(max(len(ids) // _FEWEST_CHUNKS, _SMALLEST_CHUNK), _LARGEST_CHUNK)
        size = min(size, max(affordable, _SMALLEST_CHUNK // 4))
        # A tree's top nodes learn from every word, and on a long run of one topic they would take
        # up what the word vectors should. So `hs` gets short chunks from many places.
        chunk = min(size, _SMALLEST_CHUNK) if self.config.loss == "hs" else size
        return Schedule(ids, chunk, self.config.epochs, self.config.seed, shard, size // chunk)


class Learner:
    """Trains `weights` from one thread."""

    def __init__(self, plan: TrainingPlan, weights: Floats) -> None:
        self._plan = plan
        self._window = make_window(plan.network, weights.shape[1], plan.tiles)
        self._draws = make_draws(0, plan.network.objective.negatives)
        self._train = bind(
            train_chunk,
            weights,
            row_blocks(plan.config.dim),
            plan.network,
            self._window,
            example=(self._draws, 0, 0.0),
        )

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

    def run(self, schedule: Schedule, step: int) -> StepStats:
        ids, lr = frozen(schedule.read(step)), self._plan.config.lr
        rate = self._plan.starting_rate * schedule.share_left(step)
        if len(ids) > len(self._draws.words):
            self._draws = make_draws(2 * len(ids), self._draws.noise.shape[1])
        words, kept = draw(ids, self._plan.sampling, np.uint64(schedule.seed_of(step)), self._draws)
        loss, predictions = self._train(self._draws, kept, rate)
        if not np.abs(self._window.vectors).max() < _LARGEST_VALUE:
            raise TrainingDiverged(
                f"training diverged at `lr={lr:g}`, so no model was written; "
                f"try `lr={min(lr / 2, TrainConfig.lr):g}`"
            )
        return StepStats(words, loss, predictions)
