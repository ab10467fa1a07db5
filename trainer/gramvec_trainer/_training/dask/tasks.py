"""From the client: submitting tasks, waiting for them, and checking the workers that run them."""

import operator
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dask.config
from distributed import Client, Future

from gramvec import InputError, ResourceError, __version__
from gramvec_trainer._training.engines.monitor import POLL_SECONDS

_FIRST_WORKER_SECONDS = 30
_SETTLING_SECONDS = 2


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
            # One that has left in the meantime is no error.
            found = self.client.run(_version_probe(), workers=list(newcomers), on_error="ignore")
            _check_versions({f"worker {address}": version for address, version in found.items()})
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


def wait_for_a_worker(client: Client) -> None:
    """Check the scheduler's version, and wait until it has a worker."""
    _check_versions({"scheduler": client.run_on_scheduler(_version_probe())})
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise ResourceError(
            f"no Dask worker joined {client.scheduler.address} within {_FIRST_WORKER_SECONDS} "
            "seconds; start some with `dask worker`"
        ) from None


def wait_until_settled(client: Client) -> None:
    """Wait until workers stop arriving, as they do one by one while a cluster starts."""
    seen = 0
    while (present := len(client.nthreads())) > seen:
        seen = present
        time.sleep(_SETTLING_SECONDS)


def _version_probe() -> Callable[[], str]:
    # Nested, so that it travels as code and runs where gramvec is missing too.
    def installed_version() -> str:
        try:
            return f"gramvec {__import__('gramvec').__version__}"
        except ImportError:
            return "no gramvec"

    return installed_version


def _check_versions(found: Mapping[str, str]) -> None:
    for process, version in found.items():
        if version != f"gramvec {__version__}":
            raise InputError(
                f"the Dask {process} has {version}, but this is gramvec {__version__}; install "
                "the same version everywhere"
            )
