"""Starting the service: its environment and its port. `worker` or `supervisor` then runs it."""

import contextlib
import functools
import os
import signal
import socket
import sys

import gramvec
from gramvec_app.api.runtime.logs import log, writing_logs
from gramvec_app.api.settings import Settings


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in flight."""
    _prepare_environment()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listen(settings) as listener, writing_logs(), contextlib.suppress(KeyboardInterrupt):
        # Only now, since libraries read the environment on import, and take a while.
        from gramvec_app.api import supervisor, worker

        run = worker.run if settings.workers == 1 else supervisor.run
        run(settings, listener, functools.partial(_announce, settings, *listener.getsockname()[:2]))


def _prepare_environment() -> None:
    # Requests are the unit of parallel work, and these libraries would count the host's cores.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Another program's folder of metrics would be mixed with ours.
    for name in ("PROMETHEUS_MULTIPROC_DIR", "prometheus_multiproc_dir"):
        os.environ.pop(name, None)


def listen(settings: Settings) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise gramvec.InputError(
            f"cannot listen on {settings.host!r}, port {settings.port}: "
            f"{getattr(error, 'strerror', error)}; choose another --port or --host"
        ) from None


def _announce(settings: Settings, host: str, port: int) -> None:
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    message = f"Serving {', '.join(settings.folders)} at {url}"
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
        writable=settings.writable,
    )
