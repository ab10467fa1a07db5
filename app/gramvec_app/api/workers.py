"""Running the application on uvicorn, in this process or in several workers."""

import atexit
import contextlib
import ctypes
import functools
import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvicorn
from prometheus_client.multiprocess import mark_process_dead
from starlette.types import ASGIApp

import gramvec
from gramvec_app.api.runtime.logs import log, writing_logs
from gramvec_app.api.settings import Settings
from gramvec_app.api.transport.connections import ConnectionWatch
from gramvec_app.api.transport.uvicorn_internals import HttpProtocol, Supervisor

# Files through which the workers and their supervisor tell each other how the start went.
_FAILURE, _STARTED = "failure", "started"
_RETRY_SECONDS = 3
# Longer than the idle time of common load balancers, so that they close a connection first.
_KEEP_ALIVE_SECONDS = 75
_GIL_SECONDS = 0.0005
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def run(
    settings: Settings,
    listener: socket.socket,
    take_port: Callable[[], None],
    announce: Callable[[], None],
) -> None:
    """Serve. `take_port` is called once a worker is ready, and `announce` once all are."""
    if settings.workers == 1:
        config = _configure(_load_app(settings), settings)
        take_port()
        announce()
        uvicorn.Server(config).run([listener])
        return
    with _shared_folder() as folder:
        start_worker = functools.partial(_start_worker, settings, folder)
        config = _configure(start_worker, settings, factory=True)
        hooks = _Hooks(folder, take_port, announce)
        Supervisor(config, listener, hooks).run()
        if hooks.has_failed():
            raise gramvec.ModelError(os.fsdecode((folder / _FAILURE).read_bytes()))


@dataclass
class _Hooks:
    folder: Path
    take_port: Callable[[], None]
    announce: Callable[[], None]

    def on_first_ready(self) -> None:
        self.take_port()

    def on_all_ready(self) -> None:
        (self.folder / _STARTED).touch()
        self.announce()

    def on_stopping(self) -> None:
        self.take_port()

    def on_replaced(self, pid: int | None, exit_status: int | None) -> None:
        mark_process_dead(pid, str(self.folder))  # type: ignore[no-untyped-call]
        log("worker_replaced", "warning", worker=pid, exit_status=exit_status)

    def has_failed(self) -> bool:
        return (self.folder / _FAILURE).exists()


def _configure(
    app: Callable[..., Any], settings: Settings, factory: bool = False
) -> uvicorn.Config:
    limits = settings.limits
    protocol: Any = functools.partial(HttpProtocol, limits, ConnectionWatch(limits.max_seconds))
    return uvicorn.Config(
        app,
        factory=factory,
        interface="asgi3",
        lifespan="on",
        workers=settings.workers,
        http=protocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=limits.max_seconds,
        timeout_worker_healthcheck=30,
    )


def _load_app(settings: Settings) -> ASGIApp:
    # Starting makes many objects that live for ever. Collections would only stall on them.
    gc.disable()
    from gramvec_app.api.app import create_app

    gc.freeze()
    gc.enable()
    # How long the event loop waits for the GIL while a heavy request runs.
    sys.setswitchinterval(_GIL_SECONDS)
    app = create_app(settings)
    gc.collect()
    gc.freeze()
    _return_large_buffers()
    return app


def _return_large_buffers() -> None:
    """Make glibc give large buffers back; it would keep up to 64 MB for each thread."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 9 << 20)  # just above a decoded block of a compressed model
        mallopt(_M_TRIM_THRESHOLD, 18 << 20)


@contextlib.contextmanager
def _shared_folder() -> Iterator[Path]:
    """Make the folder for the workers' metrics, and for their reports on the start."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="gramvec-serve-")
    except OSError:
        raise gramvec.InputError(
            "several workers need a temporary folder for their metrics; set TMPDIR to one"
        ) from None
    with folder as path:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = path
        yield Path(path)


def _start_worker(settings: Settings, folder: Path) -> ASGIApp:
    until_exit = contextlib.ExitStack()
    until_exit.enter_context(writing_logs())
    atexit.register(until_exit.close)
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    try:
        return _load_app(settings)
    except gramvec.GramvecError as error:
        if (folder / _STARTED).exists():
            # The other workers still have the last good model, so they are left running.
            log("worker_failed", "error", message=str(error))
            time.sleep(_RETRY_SECONDS)
        else:
            report = folder / f"{_FAILURE}-{os.getpid()}"
            report.write_bytes(os.fsencode(str(error)))
            report.replace(folder / _FAILURE)
        raise SystemExit(1) from None


def _follow_supervisor() -> None:
    """Stop when the supervisor is killed, or the port would stay taken."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)
