"""Starting servers on loopback for the HTTP benchmarks."""

import contextlib
import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

import psutil

HOST = "127.0.0.1"
_PATIENCE = 300


@dataclass
class Server:
    pid: int
    port: int
    seconds_to_ready: float

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(HOST, self.port, timeout=_PATIENCE)

    def get(self, path: str) -> bytes:
        """On a connection of its own, so that any worker may answer."""
        with contextlib.closing(self.connect()) as connection:
            connection.request("GET", path)
            reply = connection.getresponse()
            if reply.status != 200:
                raise http.client.HTTPException(f"{path} answered {reply.status}")
            return reply.read()


@contextlib.contextmanager
def running(*arguments: object) -> Iterator[Server]:
    """Run `python -m ARGUMENTS --host ... --port ...`, and wait until it answers /readyz."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", *map(str, arguments), "--host", HOST, "--port", str(port)]
    variables = {name: value for name, value in os.environ.items() if "GRAMVEC_" not in name}
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=variables) as process:
        server = Server(process.pid, port, 0)
        try:
            while not _is_ready(server):
                if process.poll() is not None or time.perf_counter() - started > _PATIENCE:
                    raise SystemExit(f"this did not start: {' '.join(command)}")
                time.sleep(0.02)
            server.seconds_to_ready = time.perf_counter() - started
            yield server
        finally:
            process.terminate()


def serving(*arguments: object) -> contextlib.AbstractContextManager[Server]:
    return running("gramvec_app", "serve", *arguments)


def private_megabytes(process: psutil.Process) -> float:
    """Resident memory that no file backs, which is what another worker would add."""
    memory = process.memory_info()
    return float(memory.rss - memory.shared) / 1e6


def _is_ready(server: Server) -> bool:
    try:
        return bool(server.get("/readyz"))
    except (ConnectionError, http.client.HTTPException):
        return False
