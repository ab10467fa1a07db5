"""Running the service on uvicorn, in this process or in several workers."""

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
from pathlib import Path
from typing import Any

import uvicorn
from prometheus_client.multiprocess import mark_process_dead
from starlette.types import ASGIApp
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from gramvec import GramvecError, InputError, ModelError
from gramvec_app.api.logs import log, writing_logs
from gramvec_app.api.protocol import HttpProtocol
from gramvec_app.api.settings import Settings

_METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
# Files through which the workers and their supervisor tell each other how the start went.
_FAILURE, _STARTED = "failure", "started"
_RETRY_SECONDS = 3
# Longer than the idle time of common load balancers, so that they close a connection first.
_KEEP_ALIVE_SECONDS = 75
_GIL_SECONDS = 0.0005
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in flight."""
    # Requests are the unit of parallel work, and these libraries would count the host's cores.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    os.environ.pop(_METRICS_FOLDER, None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _bind(settings) as listener, writing_logs(), contextlib.suppress(KeyboardInterrupt):
        announce = functools.partial(_announce, settings, listener)
        if settings.workers == 1:
            config = _configure(_load_app(settings), settings)
            with _explain_address(settings):
                listener.listen(config.backlog)
            announce()
            uvicorn.Server(config).run([listener])
            return
        with _shared_folder() as folder:
            start_worker = functools.partial(_start_worker, settings, folder)
            config = _configure(start_worker, settings, factory=True)
            _Supervisor(config, listener, folder, announce).run()
            if (folder / _FAILURE).exists():
                raise ModelError(os.fsdecode((folder / _FAILURE).read_bytes()))


def _bind(settings: Settings) -> socket.socket:
    """The port refuses connections until a worker is ready and listens on it."""
    with _explain_address(settings):
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((settings.host, settings.port))
    return listener


@contextlib.contextmanager
def _explain_address(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError) as error:
        raise InputError(
            f"cannot listen on {settings.host!r}, port {settings.port}: "
            f"{getattr(error, 'strerror', error)}; choose another --port or --host"
        ) from None


def _configure(
    app: Callable[..., Any], settings: Settings, factory: bool = False
) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=factory,
        interface="asgi3",
        lifespan="on",
        workers=settings.workers,
        http=HttpProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=settings.limits.max_seconds,
        timeout_worker_healthcheck=30,
    )


def _load_app(settings: Settings) -> ASGIApp:
    # Starting makes many objects that live for ever. Collections would only stall on them.
    gc.disable()
    from gramvec_app.api.app import create_app

    gc.freeze()
    gc.enable()
    app = create_app(settings)
    gc.collect()
    gc.freeze()
    # How long the event loop waits for the GIL while a heavy request runs.
    sys.setswitchinterval(_GIL_SECONDS)
    _return_large_buffers()
    return app


def _return_large_buffers() -> None:
    """Left alone, glibc keeps up to 64 MB for each thread after one large request."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 9 << 20)  # just above a decoded block of a compressed model
        mallopt(_M_TRIM_THRESHOLD, 18 << 20)


def _announce(settings: Settings, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    message = f"Serving {', '.join(settings.models)} at {url}"
    if sys.stderr.isatty():
        sys.stderr.write(f"{message} (explorer: {url}/, routes: {url}/docs). Ctrl-C stops.\n")
        return
    log(
        "serving",
        message=message,
        url=url,
        workers=settings.workers,
        threads=settings.threads,
        key_required=bool(settings.api_key),
    )


@contextlib.contextmanager
def _shared_folder() -> Iterator[Path]:
    try:
        folder = tempfile.TemporaryDirectory(prefix="gramvec-serve-")
    except OSError:
        raise InputError(
            "several workers need a temporary folder for their metrics; set TMPDIR to one"
        ) from None
    with folder as path:
        os.environ[_METRICS_FOLDER] = path
        yield Path(path)


def _start_worker(settings: Settings, folder: Path) -> ASGIApp:
    until_exit = contextlib.ExitStack()
    until_exit.enter_context(writing_logs())
    atexit.register(until_exit.close)
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    try:
        return _load_app(settings)
    except GramvecError as error:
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


class _Supervisor(Multiprocess):
    def __init__(
        self,
        config: uvicorn.Config,
        listener: socket.socket,
        folder: Path,
        announce: Callable[[], None],
    ) -> None:
        super().__init__(config, [listener])
        self._folder, self._announce = folder, announce
        self._known: list[Process] = []

    def init_processes(self) -> None:
        super().init_processes()
        self._known = list(self.processes)
        while not all(worker.is_ready() for worker in self.processes):
            self.handle_signals()
            if self.should_exit.wait(0.05):
                return
            self.keep_subprocess_alive()
        (self._folder / _STARTED).touch()
        self._announce()

    def keep_subprocess_alive(self) -> None:
        failure = self._folder / _FAILURE
        if not failure.exists():
            super().keep_subprocess_alive()
        # Looked for again, because a worker may fail to start during that check.
        if failure.exists():
            self.should_exit.set()
            return
        before, self._known = self._known, list(self.processes)
        for worker in before:
            if worker not in self.processes:
                mark_process_dead(worker.pid, str(self._folder))  # type: ignore[no-untyped-call]
                log("worker_replaced", "warning", worker=worker.pid, exit_status=worker.exitcode)

    def terminate_all(self) -> None:
        # While any process holds the socket, new connections would wait instead of being refused.
        self.sockets[0].close()
        super().terminate_all()
