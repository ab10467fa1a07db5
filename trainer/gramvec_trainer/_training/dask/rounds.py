"""Worker tasks for a round.

A task's inputs describe the whole table: its start, a snapshot of the rows changed since, and each
later round's merged changes. So any worker can run any task, and Dask can retry it anywhere. A
worker that ran the last round has all but the newest changes already, and only those travel.
"""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from distributed import get_worker

from gramvec._toolkit.arrays import Floats, Ids
from gramvec._toolkit.kernels import aligned_copy
from gramvec_trainer._training.dask.internals import cancellation_probe
from gramvec_trainer._training.engines.deltas import Deltas, apply_deltas, merge_deltas
from gramvec_trainer._training.engines.learner import StepStats
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.replicas import Round, WorkingCopy

_REPORT_SECONDS = 0.5


class Snapshot(NamedTuple):
    """The values of the rows in one range that have changed since the job began."""

    rows: Ids
    values: Floats

    def restore(self, weights: Floats) -> None:
        weights[self.rows, : self.values.shape[1]] = self.values


@dataclass
class Job:
    """What every task of a run shares. `start` is None for `initial_weights`."""

    topic: str
    plan: TrainingPlan
    start: Floats | None
    ranges: int
    threads: int

    def starting_weights(self) -> Floats:
        if self.start is not None:
            return aligned_copy(self.start)
        return self.plan.initial_weights()

    @cached_property
    def idle_copies(self) -> list[tuple[int, WorkingCopy]]:
        """The working copies not in use, with the round of each. They last as long as the job."""
        return []

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "idle_copies"}


@contextlib.contextmanager
def _copy_at(
    job: Job, position: int, snapshot: list[Snapshot], updates: list[list[Deltas]]
) -> Iterator[WorkingCopy]:
    """A table after `position` rounds, of which `updates` are the last."""
    reached, copy = position + 1, None
    with contextlib.suppress(IndexError):
        reached, copy = job.idle_copies.pop()
    if copy is None or reached > position:
        reached, copy = -1, WorkingCopy(job.plan, job.starting_weights(), job.threads)
    missed = position - reached
    for table in (copy.base, copy.working):
        if missed > len(updates):
            for part in snapshot:
                part.restore(table)
        for update in updates[max(len(updates) - missed, 0) :]:
            for changes in update:
                apply_deltas(table, changes)
    yield copy
    job.idle_copies.append((position, copy))


def train_replica(
    job: Job,
    snapshot: list[Snapshot],
    updates: list[list[Deltas]],
    ids: Ids,
    shard: int,
    position: int,
    end: int,
) -> list[Deltas]:
    """Return the replica's changes, cut into the job's row ranges."""
    reporter = _Reporter(job.topic)
    with _copy_at(job, position, snapshot, updates) as copy:
        schedule = job.plan.schedule(ids, shard)
        changes = copy.train(schedule, Round(position, end), reporter.add, reporter.cancelled)
    if reporter.cancelled.is_set():
        raise RuntimeError("the round was cancelled, so its changes are incomplete")
    reporter.send()
    return changes.split(job.ranges, job.plan.layout.all_rows)


def merge_range(topic: str, replicas: list[Deltas]) -> Deltas:
    started = time.perf_counter()
    merged = merge_deltas(replicas)
    costs = {
        "merge_seconds": time.perf_counter() - started,
        "changed_bytes": sum(changes.nbytes for changes in replicas),
        "merged_bytes": merged.nbytes,
    }
    get_worker().log_event(topic, {"costs": costs})
    return merged


def take_snapshot(
    job: Job, snapshot: list[Snapshot], updates: list[list[Deltas]], position: int, part: int
) -> Snapshot:
    is_changed = np.zeros(job.plan.layout.all_rows, np.bool_)
    for update in updates:
        is_changed[update[part].rows] = True
    if snapshot:
        is_changed[snapshot[part].rows] = True
    rows = np.flatnonzero(is_changed).astype(np.int32)
    with _copy_at(job, position, snapshot, updates) as copy:
        return Snapshot(rows, copy.base[rows, : job.plan.config.dim])


class _Reporter:
    """Sends progress to the client, and notices when the client no longer wants the task."""

    def __init__(self, topic: str) -> None:
        self.cancelled = threading.Event()
        self._worker = get_worker()
        self._is_cancelled = cancellation_probe()
        self._topic = topic
        self._unsent = StepStats()
        self._sent_at = time.monotonic()
        self._lock = threading.RLock()

    def add(self, stats: StepStats) -> None:
        with self._lock:
            self._unsent = self._unsent.plus(stats)
            if time.monotonic() - self._sent_at >= _REPORT_SECONDS:
                self.send()
        if self._is_cancelled():
            self.cancelled.set()

    def send(self) -> None:
        with self._lock:
            self._worker.log_event(self._topic, {"stats": list(self._unsent)})
            self._unsent, self._sent_at = StepStats(), time.monotonic()
