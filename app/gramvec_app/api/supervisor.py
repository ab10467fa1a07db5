"""Running several workers on one port, and replacing those that die."""

import contextlib
import multiprocessing
import os
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from prometheus_client.multiprocess import mark_process_dead

import gramvec
from gramvec_app.api import worker
from gramvec_app.api.runtime.logs import log, writing_logs
from gramvec_app.api.settings import Settings

_RETRY_SECONDS = 3
_SPAWN = multiprocessing.get_context("spawn")


def run(settings: Settings, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve until interrupted. If a worker cannot start, stop them all and raise its error."""
    workers: dict[object, BaseProcess] = {}

    def start(report: Connection | None = None) -> None:
        process = _SPAWN.Process(target=_work, args=(settings, listener, report))
        process.start()
        workers[process.sentinel] = process

    with tempfile.TemporaryDirectory(prefix="gramvec-serve-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        try:
            pipes = [_SPAWN.Pipe(duplex=False) for _ in range(settings.workers)]
            for _, report in pipes:
                with report:
                    start(report)
            for reports, _ in pipes:
                _expect_ready(reports)
            on_ready()
            while True:
                dead = workers.pop(wait([each.sentinel for each in workers.values()])[0])
                dead.join()
                mark_process_dead(dead.pid, folder)  # type: ignore[no-untyped-call]
                log("worker_replaced", "warning", worker=dead.pid, exit_status=dead.exitcode)
                start()
        finally:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            # While any process holds the socket, new connections would wait and not be refused.
            listener.close()
            for process in workers.values():
                process.terminate()
            for process in workers.values():
                process.join()


def _expect_ready(reports: Connection) -> None:
    failure = "a worker died while it loaded the folders; it may have run out of memory"
    with contextlib.suppress(EOFError):
        failure = reports.recv()
    if failure:
        raise gramvec.ModelError(failure)


def _work(settings: Settings, listener: socket.socket, report: Connection | None) -> None:
    """Run a worker. One of the first sends None to `report` once it is ready, or else its error."""
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    with writing_logs():
        try:
            worker.run(settings, listener, (lambda: report.send(None)) if report else None)
        except gramvec.GramvecError as error:
            if report:
                report.send(str(error))
            else:
                # The other workers still have the last good model, so they are left running.
                log("worker_failed", "error", message=str(error))
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                time.sleep(_RETRY_SECONDS)
            raise SystemExit(1) from None


def _follow_supervisor() -> None:
    """Stop when the supervisor is killed, or the port would stay taken."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
