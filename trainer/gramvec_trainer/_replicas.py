"""Replicas: each trains on its own shard for a round, and then their changes are merged."""

import itertools
import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from gramvec._arrays import Floats
from gramvec_trainer._changes import Changes, apply_changes, merge_changes, take_changes
from gramvec_trainer._lanes import aligned_copy
from gramvec_trainer._learner import Learner, Lesson, Tally
from gramvec_trainer._monitor import Monitor
from gramvec_trainer._schedule import IdFile, Schedule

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
        """Early rounds are the shortest, because the weights change fastest then."""
        return math.pow(self.number / self.of, 1.5)

    def steps(self, schedule: Schedule) -> range:
        shares = (self.share_before, Round(self.number + 1, self.of).share_before)
        return range(*(int(share * schedule.steps) for share in shares))


class Workbench:
    """A copy of the table `base`, on which one replica after another is trained."""

    def __init__(self, lesson: Lesson, base: Floats, threads: int = 1) -> None:
        self.base = base
        self.working = aligned_copy(base)
        self._dim = lesson.config.dim
        self._learners = [Learner(lesson, self.working) for _ in range(threads)]

    def train(
        self,
        schedule: Schedule,
        turn: Round,
        report: Callable[[Tally], None],
        halt: threading.Event,
    ) -> Changes:
        """Leaves `working` equal to `base` again."""
        steps = iter(turn.steps(schedule))
        with ThreadPoolExecutor(len(self._learners)) as pool:
            list(pool.map(lambda each: each.work(schedule, steps, report, halt), self._learners))
        return take_changes(self.working, self.base, self._dim)


class LocalReplicas:
    """Nothing is shared within a round, so the result cannot depend on threads or timing."""

    def __init__(
        self, lesson: Lesson, ids: IdFile, weights: Floats, position: int, threads: int
    ) -> None:
        replicas, rounds = lesson.config.replicas, lesson.config.rounds
        assert replicas and rounds
        self.position, self.end = position, rounds * lesson.config.epochs
        self._schedules = list(map(lesson.schedule, ids.split(replicas), itertools.count()))
        self._weights = weights
        self._threads = threads
        self._benches = [Workbench(lesson, weights) for _ in range(min(threads, replicas))]

    @property
    def share_done(self) -> float:
        return Round(self.position, self.end).share_before

    def weights(self) -> Floats:
        return self._weights

    def advance(self, monitor: Monitor) -> None:
        with ThreadPoolExecutor(self._threads) as pool:
            while self.position < self.end:
                replicas = self._train_round(pool, monitor)
                if monitor.stopping:
                    return
                self._merge(pool, replicas)
                del replicas  # The next round's changes need the memory.
                self.position += 1
                if monitor.checkpoint_due:
                    return

    def _train_round(self, pool: ThreadPoolExecutor, monitor: Monitor) -> list[Changes]:
        turn, halt = Round(self.position, self.end), threading.Event()
        waiting = iter(self._schedules)  # Shared: taking from a list's iterator is atomic.
        results: dict[int, Changes] = {}

        def work(bench: Workbench) -> None:
            for schedule in waiting:
                if not halt.is_set():
                    results[schedule.shard] = bench.train(schedule, turn, monitor.add, halt)

        workers = [pool.submit(work, bench) for bench in self._benches]
        monitor.watch(workers, halt, when=lambda: monitor.stopping)
        return [results[shard] for shard in sorted(results)]

    def _merge(self, pool: ThreadPoolExecutor, replicas: list[Changes]) -> None:
        def merge_range(*parts: Changes) -> None:
            merged = merge_changes(parts)
            for table in (self._weights, *(bench.working for bench in self._benches)):
                apply_changes(table, merged)

        ranges = _MERGE_PARTS_PER_THREAD * self._threads
        list(pool.map(merge_range, *(each.split(ranges, len(self._weights)) for each in replicas)))
