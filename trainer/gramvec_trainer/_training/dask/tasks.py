"""Submitting tasks and waiting for them, from the client."""

import operator
import time
from collections.abc import Callable, Sequence
from typing import Any

import dask.config
from distributed import Client, Future

from gramvec_trainer._training.dask.members import check_workers
from gramvec_trainer._training.engines.monitor import POLL_SECONDS


class Tasks:
    """Spreads numbered tasks evenly. The places are hints, which Dask overrides if one is gone."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.threads: dict[str, int] = {}
        self.find_workers()

    def find_workers(self) -> None:
        """Note which workers are there now, and check each newcomer."""
        present = self.client.nthreads()
        if newcomers := present.keys() - self.threads.keys():
            check_workers(self.client, newcomers)
        self.threads, self._workers = present, sorted(present)

    def submit(self, number: int, task: Callable[..., Any], *arguments: Any, **more: Any) -> Future:
        if self._workers:
            more |= {"workers": [self._workers[number % len(self._workers)]]}
            more |= {"allow_other_workers": True}
        return self.client.submit(task, *arguments, pure=False, **more)

    def share(self, value: object) -> Future:
        """Put a value on the cluster.

        The scheduler keeps `value`, so it outlives any worker. Scattered data would not.
        """
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return self.submit(0, _itself, value)

    def regroup(self, lists: Sequence[Future], width: int) -> list[list[Future]]:
        """From tasks that each return `width` pieces, the first pieces, the second, and so on.

        Each piece is picked out where its list lies, so only the piece travels.
        """
        return [
            [
                self.submit(number, operator.getitem, whole, piece, priority=1)
                for number, whole in enumerate(lists)
            ]
            for piece in range(width)
        ]


def _itself(value: object) -> object:
    return value


def wait_for(futures: Sequence[Future], go_on: Callable[[], bool]) -> bool:
    """Return whether they all finished before `go_on` said no. A task's error is raised here."""
    while True:
        statuses = [future.status for future in futures]
        for future, status in zip(futures, statuses, strict=True):
            if status in ("error", "cancelled"):
                future.result()
        if all(status == "finished" for status in statuses):
            return True
        if not go_on():
            return False
        time.sleep(POLL_SECONDS / 2)
