"""Replicas: each trains on its own shard for a round, and then their changes are merged."""

import itertools
import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.kernels import aligned_copy
from gramvec_trainer._training.engines.deltas import Deltas, apply_deltas, merge_deltas, take_deltas
from gramvec_trainer._training.engines.learner import Learner, StepStats
from gramvec_trainer._training.engines.monitor import Monitor
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.schedule import IdFile, Schedule
from gramvec_trainer._training.recipe.config import TrainConfig

DEFAULT_REPLICAS = 4

_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 64
_MOST_WORDS_PER_ROUND = 10_000_000
_MERGE_PARTS_PER_THREAD = 4


def default_rounds(words: int, replicas: int) -> int:
    """Rounds an epoch. More replicas drift further apart, so they merge more often."""
    for_quality = min(max(replicas**2, _FEWEST_ROUNDS), _MOST_ROUNDS)
    return max(for_quality, words // (replicas * _MOST_WORDS_PER_ROUND))


class Round(NamedTuple):
    number: int
    of: int

    @property
    def share_before(self) -> float:
        """The share of the run that comes before this round.

        Early rounds are the shortest, because the weights change fastest then.
        """
        return math.pow(self.number / self.of, 1.5)

    def steps(self, schedule: Schedule) -> range:
        shares = (self.share_before, Round(self.number + 1, self.of).share_before)
        return range(*(int(share * schedule.steps) for share in shares))


def share_done(config: TrainConfig, position: int, end: int) -> float:
    """Find the share of a run's words that come before a step, or with replicas a round."""
    return Round(position, end).share_before if config.replicas else position / end


class WorkingCopy:
    """A copy of the table `base`, on which one replica after another is trained."""

    def __init__(self, plan: TrainingPlan, base: Floats, threads: int = 1) -> None:
        self.base = base
        self.working = aligned_copy(base)
        self._plan = plan
        self._learners = [Learner(plan, self.working) for _ in range(threads)]

    def train(
        self,
        schedule: Schedule,
        turn: Round,
        report: Callable[[StepStats], None],
        halt: threading.Event,
    ) -> Deltas:
        """Train one replica's round and return its deltas, leaving `working` equal to `base`."""
        steps = iter(turn.steps(schedule))
        self._learners[0].settle_all()
        with ThreadPoolExecutor(len(self._learners)) as pool:
            list(pool.map(lambda each: each.work(schedule, steps, report, halt), self._learners))
        # Stand-ins last for one round, so only settled rows are merged.
        self._learners[0].settle_all()
        self.working[self._plan.layout.all_rows :] = 0
        return take_deltas(self.working, self.base, self._plan.config.dim)


class LocalReplicas:
    """Trains replicas on this machine's threads.

    Nothing is shared within a round, so the result cannot depend on threads or timing.
    """

    def __init__(
        self, plan: TrainingPlan, ids: IdFile, weights: Floats, position: int, threads: int
    ) -> None:
        replicas, rounds = plan.config.replicas, plan.config.rounds
        assert replicas and rounds
        self.position, self.end = position, rounds * plan.config.epochs
        self._schedules = list(map(plan.schedule, ids.split(replicas), itertools.count()))
        self._weights = weights
        self._threads = threads
        self._copies = [WorkingCopy(plan, weights) for _ in range(min(threads, replicas))]

    def advance(self, monitor: Monitor) -> Floats:
        with ThreadPoolExecutor(self._threads) as pool:
            while self.position < self.end:
                replicas = self._train_round(pool, monitor)
                if monitor.stopping:
                    break
                self._merge(pool, replicas)
                del replicas  # The next round's changes need the memory.
                self.position += 1
                if monitor.checkpoint_due:
                    break
        return self._weights

    def _train_round(self, pool: ThreadPoolExecutor, monitor: Monitor) -> list[Deltas]:
        turn, halt = Round(self.position, self.end), threading.Event()
        waiting = iter(self._schedules)  # Shared: taking from a list's iterator is atomic.
        results: dict[int, Deltas] = {}

        def work(copy: WorkingCopy) -> None:
            for schedule in waiting:
                if not halt.is_set():
                    results[schedule.shard] = copy.train(schedule, turn, monitor.add, halt)

        workers = [pool.submit(work, copy) for copy in self._copies]
        monitor.watch(workers, halt, when=lambda: monitor.stopping)
        return [results[shard] for shard in sorted(results)]

    def _merge(self, pool: ThreadPoolExecutor, replicas: list[Deltas]) -> None:
        def merge_range(*parts: Deltas) -> None:
            merged = merge_deltas(parts)
            for table in (self._weights, *(copy.working for copy in self._copies)):
                apply_deltas(table, merged)

        ranges = _MERGE_PARTS_PER_THREAD * self._threads
        list(pool.map(merge_range, *(each.split(ranges, len(self._weights)) for each in replicas)))
