"""Real `dask scheduler` and `dask worker` processes, each on an explicit loopback address."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from distributed import Client


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class DaskCluster(contextlib.ExitStack):
    def __init__(self, folder: Path, workers: int = 2) -> None:
        super().__init__()
        self.folder, self._first_workers = folder, workers
        self.address = f"tcp://127.0.0.1:{free_port()}"
        self.workers: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            port = self.address.rpartition(":")[2]
            self.scheduler = self._start("scheduler", "--port", port)
            for _ in range(self._first_workers):
                self.add_worker()
            self.client = self.enter_context(Client(self.address, timeout=90, set_as_default=False))
            if self.workers:
                self.client.wait_for_workers(len(self.workers), timeout=90)
            on_failure.pop_all()
        return self

    def add_worker(self, threads: int = 1, env: Mapping[str, str] | None = None) -> None:
        options = ["--nthreads", str(threads), "--no-nanny", "--memory-limit", "0"]
        folder = ["--local-directory", str(self.folder)]
        self.workers.append(self._start("worker", self.address, *options, *folder, env=env))

    def _start(
        self, *arguments: str, env: Mapping[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        log = self.enter_context((self.folder / "dask.log").open("ab"))
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *loopback],
            env={**os.environ, **(env or {})},
            stdout=log,
            stderr=log,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process
