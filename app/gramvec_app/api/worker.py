"""One serving process. uvicorn runs on a thread, and the main thread loads and watches folders."""

import contextlib
import ctypes
import gc
import signal
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp

from gramvec_app.api.settings import Settings
from gramvec_app.api.transport.connections import KEEP_ALIVE_SECONDS, Connections
from gramvec_app.api.transport.startup import Startup

# How long the event loop waits for the GIL while a heavy request runs. Python's default is 5 ms.
_GIL_SECONDS = 0.0005
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def run(settings: Settings, listener: socket.socket, on_ready: Callable[[], None] | None) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in flight.

    A worker without `on_ready` joins others that serve, so it accepts nothing until it is ready.
    """
    startup = Startup(settings.limits.max_seconds)
    server = uvicorn.Server(_configure(startup, settings))

    def stop(number: int, frame: object) -> None:
        if not server.should_exit:
            server.should_exit = True
            raise KeyboardInterrupt
        server.force_exit |= number == signal.SIGINT

    with ThreadPoolExecutor(1, "http") as thread, contextlib.suppress(KeyboardInterrupt):
        try:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, stop)
            serving = thread.submit(server.run, [listener]) if on_ready else None
            startup.app, refresh = _load(settings)
            startup.loading = False
            serving = serving or thread.submit(server.run, [listener])
            if on_ready:
                on_ready()
            while not wait([serving], settings.reload_seconds or None).done:
                refresh()
            serving.result()
        finally:
            startup.loading, server.should_exit = False, True


def _configure(app: ASGIApp, settings: Settings) -> uvicorn.Config:
    connections = Connections(app, settings.limits)
    return uvicorn.Config(
        connections,
        interface="asgi3",
        lifespan="off",
        http=cast(Any, connections.protocol),
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=settings.limits.max_seconds,
    )


def _load(settings: Settings) -> tuple[ASGIApp, Callable[[], None]]:
    """Return the application, with every folder verified and warm, and what refreshes them."""
    sys.setswitchinterval(_GIL_SECONDS)
    # Starting makes many objects that live for ever. Collections would only stall on them.
    gc.disable()
    from gramvec_app.api.app import create_app
    from gramvec_app.api.runtime.folders import Folders

    gc.freeze()
    gc.enable()
    folders = Folders(settings.folders, settings.writable)
    app = create_app(settings, folders)
    gc.collect()
    gc.freeze()
    # Make glibc give large buffers back; it would keep up to 64 MB for each thread.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 9 << 20)  # just above a decoded block of a compressed model
        mallopt(_M_TRIM_THRESHOLD, 18 << 20)
    return app, folders.refresh
