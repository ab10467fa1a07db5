"""All that builds on uvicorn's private parts: its HTTP protocol and its supervisor of workers.

Read this against uvicorn's source before raising the cap on its version.
"""

import asyncio
import re
import socket
from collections.abc import Hashable
from typing import Any, Protocol

import httptools
import uvicorn
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.logs import log
from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.connections import ConnectionWatch

_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# The parser takes this much at a time, so that it can be stopped soon after a limit.
_SLICE_BYTES = 4096
_MOST_URL_BYTES = 65535
_MOST_HEADERS = 200
# Roughly, for the estimate of a connection's memory.
_HEADER_OVERHEAD, _REQUEST_OVERHEAD, _IDLE_ALLOWANCE = 150, 4096, 8192
_MALFORMED = ApiError(
    400,
    "invalid_http",
    "this is not valid HTTP, or the URL is over 64 KB; percent-encode spaces, "
    "and send long lists in a POST",
)


class _FlowControl(FlowControl):
    """Reads no further while requests that have already come are waiting their turn."""

    backlog = False

    def resume_reading(self) -> None:
        if self.read_paused and not self.backlog:
            super().resume_reading()


class HttpProtocol(HttpToolsProtocol):
    """HTTP/1.1 with bounds on what a connection holds, and with errors in the service's shape."""

    flow: _FlowControl
    url = b""
    _unparsed = b""
    _within_request = _upgrading = _refused = False
    # Bytes since a request began or its body last grew, which are its URL, headers or trailers.
    _header_bytes = 0
    _replies = 0
    _answering: RequestResponseCycle | None = None

    def __init__(self, limits: Limits, watch: ConnectionWatch, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._limits, self._watch = limits, watch

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _FlowControl(transport)
        self._watch.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._unset_keepalive_if_required()
        self._abandon_requests()
        self._watch.remove(self)

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        self._unset_keepalive_if_required()
        if not self._within_request and not data.isascii():
            data = _escape_url(data)
        self._parse(self._unparsed + data)
        self._watch.note_growth(len(data))

    def _parse(self, data: bytes) -> None:
        """Parse `data`, up to where a request has to wait for the reply to an earlier one."""
        start = 0
        while start < len(data) and not self.pipeline:
            self._feed(data[start : start + _SLICE_BYTES])
            start += _SLICE_BYTES
            if self._header_bytes > _SLICE_BYTES and not self._refused:
                self._check_unfinished_headers()
            if self._refused:
                return
        self._unparsed = data[start:]
        if self.pipeline or self.flow.backlog:
            self.flow.backlog = bool(self.pipeline)
            self._watch.note_growth(len(self.pipeline) * _REQUEST_OVERHEAD)

    def _feed(self, data: bytes) -> None:
        self._header_bytes += len(data)
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as upgrade:
                data = self._decline_upgrade() + data[upgrade.args[0] :]
            except httptools.HttpParserError as error:
                cause = error.__context__
                self._refuse(cause if isinstance(cause, ApiError) else _MALFORMED)
                return

    def _decline_upgrade(self) -> bytes:
        """Start afresh, and return the request's head without its offer of another protocol.

        Java's client and `curl --http2` offer h2c, and the parser then skips the body.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (method, self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser, self._upgrading = httptools.HttpRequestParser(self), False
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        return b"\r\n".join([*lines, b"", b""])

    def _check_unfinished_headers(self) -> None:
        # The count may include the end of the request before, within one slice.
        size = self._header_bytes - len(self.url) - _SLICE_BYTES
        if len(self.url) > _MOST_URL_BYTES:
            self._refuse(_MALFORMED)
        elif size > self._limits.max_header_bytes or len(self.headers or ()) > _MOST_HEADERS:
            self._refuse(self._too_many_headers())

    def _too_many_headers(self) -> ApiError:
        problem = f"the headers have too many bytes; {self._limits.describe('max_header_bytes')}"
        if len(self.headers or ()) > _MOST_HEADERS:
            problem = f"there are too many headers; the limit is {_MOST_HEADERS}"
        return ApiError(431, "limit_exceeded", problem)

    def _head_size(self) -> int:
        return sum(len(name) + len(value) + len(b": \r\n") for name, value in self.headers or ())

    def on_message_begin(self) -> None:
        self._within_request = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        limit = self._limits.max_header_bytes
        if len(self.headers) > _MOST_HEADERS or (
            self._header_bytes + _SLICE_BYTES > limit and self._head_size() > limit
        ):
            raise self._too_many_headers()
        self._header_bytes = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()
        elif self.parser.get_method() == b"CONNECT":
            raise ValueError("this is no proxy")
        else:
            self._upgrading = True

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._within_request, self._header_bytes = False, 0
        if not self._upgrading:
            super().on_message_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._answering = cycle
        super()._start_asgi_task(cycle, app)

    def on_response_complete(self) -> None:
        """Go on to the next request. uvicorn would set a timer each time; see `stalled_step`."""
        self._replies += 1
        self._answering = None
        if self.transport.is_closing():
            return
        if self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
            if not self.pipeline:
                self._parse(self._unparsed)
        self.flow.resume_reading()

    def pause_writing(self) -> None:
        super().pause_writing()
        self.loop.call_soon(self._watch.note_growth, self.transport.get_write_buffer_size())

    def _refuse(self, refusal: ApiError) -> None:
        """Send an error, and then discard what comes: closing would reset it before it is read."""
        log("invalid_http", "warning", status=refusal.status)
        replying = self._answering is not None and self._answering.response_started
        self._refused = True
        self._abandon_requests()
        self.parser, self.url = None, b""  # type: ignore[assignment]
        if not replying:
            self.transport.write(refusal.response())
        self.transport.write_eof()
        self.flow.resume_reading()

    def _abandon_requests(self) -> None:
        # uvicorn tells only the last request that has come, which may not be the one in progress.
        if self._answering:
            self._answering.disconnected = True
            self._answering.message_event.set()
        self.pipeline.clear()
        self._unparsed, self.flow.backlog = b"", False
        self._answering = self.cycle = self.scope = self.headers = None  # type: ignore[assignment]

    def buffered_bytes(self) -> int:
        # A URL is kept whole, as a path and as a query.
        size = 3 * len(self.url) + self._head_size() + _HEADER_OVERHEAD * len(self.headers or ())
        size += self._header_bytes + len(self._unparsed) + _REQUEST_OVERHEAD * len(self.pipeline)
        size += len(self.cycle.body) if self.cycle else 0
        return max(0, size + self.transport.get_write_buffer_size() - _IDLE_ALLOWANCE)

    def stalled_step(self) -> Hashable | None:
        if self.transport.get_write_buffer_size():
            return "reading", self._replies
        if self._answering:
            return None
        if self._within_request or self._refused or self._header_bytes:
            return "sending", self._replies
        if self.timeout_keep_alive_task is None:
            # It is idle. The next bytes cancel this.
            handler = self.timeout_keep_alive_handler
            self.timeout_keep_alive_task = self.loop.call_later(self.timeout_keep_alive, handler)
        return None

    def drop(self) -> None:
        self.transport.abort()


def _escape_url(data: bytes) -> bytes:
    """Percent-encode a URL that curl sent as typed, such as `?word=東京`, for the parser."""
    line, line_break, rest = data.partition(b"\n")
    if not line.startswith(b"GET "):
        return data
    return _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], line) + line_break + rest


class SupervisorHooks(Protocol):
    def on_first_ready(self) -> None:
        """A worker accepts connections."""

    def on_all_ready(self) -> None:
        """Every worker does."""

    def on_stopping(self) -> None:
        """The workers are about to be stopped."""

    def on_replaced(self, pid: int | None, exit_status: int | None) -> None:
        """A worker died, and another was started."""

    def has_failed(self) -> bool:
        """Say whether the start has failed, so that all workers are to stop."""


class Supervisor(Multiprocess):
    """uvicorn's supervisor, which tells `hooks` how its workers fare."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, hooks: SupervisorHooks
    ) -> None:
        super().__init__(config, [listener])
        self._hooks = hooks
        self._known: list[Process] = []

    def init_processes(self) -> None:
        super().init_processes()
        self._known = list(self.processes)
        for enough, tell in (any, self._hooks.on_first_ready), (all, self._hooks.on_all_ready):
            while not enough(worker.is_ready() for worker in self.processes):
                self.handle_signals()
                if self.should_exit.wait(0.05):
                    return
                self.keep_subprocess_alive()
            tell()

    def keep_subprocess_alive(self) -> None:
        if not self._hooks.has_failed():
            super().keep_subprocess_alive()
        # Asked again, because a worker may fail to start during that check.
        if self._hooks.has_failed():
            self.should_exit.set()
            return
        before, self._known = self._known, list(self.processes)
        for worker in before:
            if worker not in self.processes:
                self._hooks.on_replaced(worker.pid, worker.exitcode)

    def terminate_all(self) -> None:
        # While any process holds the socket, new connections would wait instead of being refused.
        self._hooks.on_stopping()
        self.sockets[0].close()
        super().terminate_all()
