"""Running rounds on a cluster, from the client."""

import collections
import functools
from typing import Any, NamedTuple

from distributed import Future

from gramvec._toolkit.arrays import Floats
from gramvec_trainer._training.dask.rounds import Job, merge_range, take_snapshot, train_replica
from gramvec_trainer._training.dask.tasks import Tasks, wait_for
from gramvec_trainer._training.engines.deltas import apply_deltas
from gramvec_trainer._training.engines.learner import StepStats
from gramvec_trainer._training.engines.monitor import Monitor
from gramvec_trainer._training.engines.replicas import Round

# More would save traffic, but every worker holds the changes of this many rounds.
_ROUNDS_PER_SNAPSHOT = 10


class _History(NamedTuple):
    """The table after `position` rounds, as data on the workers: one future for each row range."""

    position: int
    snapshot: list[Future]
    updates: list[list[Future]]


class ClusterRounds:
    def __init__(self, tasks: Tasks, job: Job, shards: list[Future], position: int) -> None:
        config = job.plan.config
        assert config.rounds
        self.position, self.end = position, config.rounds * config.epochs
        self._tasks, self._job, self._shards = tasks, job, shards
        self._first_round = position
        self._costs: collections.Counter[str] = collections.Counter()
        self._monitor: Monitor | None = None
        self._remote_job: Future | None = tasks.share(job)
        tasks.client.subscribe_topic(job.topic, self._receive)

        self._done = _History(position, [], [])
        # While this is held, redoing a lost round needs nothing older.
        self._before = self._done
        self._submitted: collections.deque[_History] = collections.deque()

    def advance(self, monitor: Monitor) -> Floats:
        self._monitor = monitor

        def go_on() -> bool:
            monitor.report()
            return not monitor.stopping

        while self.position < self.end:
            # With the next round queued, workers never wait for the client, and Dask keeps each
            # worker's copy of the history, which is what makes losing one worker cheap.
            while len(self._submitted) < min(2, self.end - self.position):
                self._submitted.append(self._submit_round((self._done, *self._submitted)[-1]))
            if not wait_for(self._submitted[0].updates[-1], go_on):
                self._submitted.clear()
                break
            self._before, self._done = self._done, self._submitted.popleft()
            self.position = self._done.position
            monitor.reached(Round(self.position, self.end).share_before)
            if monitor.stopping or monitor.checkpoint_due:
                break
        monitor.report()

        # Fetching takes no worker thread, so it works in mid-round.
        weights = self._job.starting_weights()
        for part in self._done.snapshot:
            part.result().restore(weights)
        for update in self._done.updates:
            for changes in update:
                apply_deltas(weights, changes.result())
        return weights

    def costs_per_round(self) -> dict[str, float]:
        rounds = max(self.position - self._first_round, 1)
        return {
            f"{name}_per_round": round(total / rounds, 4) for name, total in self._costs.items()
        }

    def close(self) -> None:
        """Let go of everything on the workers, even if a traceback keeps this object alive."""
        self._submitted.clear()
        self._before = self._done = _History(self.position, [], [])
        self._shards, self._remote_job = [], None
        if self._tasks.client.status == "running":
            self._tasks.client.unsubscribe_topic(self._job.topic)

    def _submit_round(self, history: _History) -> _History:
        tasks, job, ranges = self._tasks, self._remote_job, self._job.ranges
        position, snapshot, updates = history
        tasks.find_workers()
        if len(updates) == _ROUNDS_PER_SNAPSHOT:
            snapshot = [
                tasks.submit(part, take_snapshot, job, snapshot, updates, position, part)
                for part in range(ranges)
            ]
            updates = []
        submit, table = functools.partial(tasks.submit, retries=1), (job, snapshot, updates)
        replicas = [
            submit(shard, train_replica, *table, ids, shard, position, self.end)
            for shard, ids in enumerate(self._shards)
        ]
        merged = [
            tasks.submit(part, merge_range, self._job.topic, pieces)
            for part, pieces in enumerate(tasks.regroup(replicas, ranges))
        ]
        return _History(position + 1, snapshot, [*updates, merged])

    def _receive(self, event: tuple[float, dict[str, Any]]) -> None:
        _, message = event
        self._costs.update(message.get("costs", {}))
        if "stats" in message and self._monitor:
            self._monitor.add(StepStats(*message["stats"]))
