"""The limits on connections, which uvicorn has no settings for.

A `Connection` stands between a socket and uvicorn's protocol, of which it uses only asyncio's
interface. It passes on one request at a time, and hears of each reply through ASGI.
"""

import asyncio
import pkgutil
import time
from typing import Any, cast

from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.config import HTTP_PROTOCOLS

from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.logs import log
from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.framing import Framer

# What all of a worker's connections may hold in headers, waiting requests and unsent replies.
MOST_BUFFERED_BYTES = 64 << 20
# Longer than the idle time of common load balancers, so that they close a connection first.
KEEP_ALIVE_SECONDS = 75
# The key in a request's ASGI scope for a small body that came with its headers.
EARLY_BODY = "gramvec.early_body"
_HTTP = pkgutil.resolve_name(HTTP_PROTOCOLS["httptools"])
_SWEEP_SECONDS, _LINGER_SECONDS = 0.25, 0.1
_BYTES_BETWEEN_SWEEPS = MOST_BUFFERED_BYTES // 4
_MOST_PIPELINED_BYTES = _MOST_JOINED_BYTES = 1 << 16
# Estimates: the Python objects of one parsed header, and the parsed head of an ordinary request.
_HEADER_OVERHEAD, _ORDINARY_HEAD = 150, 8192


class _JoiningTransport:
    """A transport that joins small writes, and sends them when the event loop's turn ends.

    uvicorn writes a reply's head and body apart, and system calls between one reply and the next
    push the code that makes them out of the CPU's caches.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self.is_closing = transport, transport.is_closing
        self._call_soon, self._waiting = asyncio.get_running_loop().call_soon, b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._waiting:
            self._call_soon(self.flush)
        self._waiting += data
        if len(self._waiting) > _MOST_JOINED_BYTES:
            self.flush()

    def flush(self) -> None:
        data, self._waiting = self._waiting, b""
        if data and not self.is_closing():
            self._transport.write(data)

    def close(self) -> None:
        self.flush()
        self._transport.close()


class Connection(asyncio.Protocol):
    """One client's connection. `http` is uvicorn's protocol."""

    transport: asyncio.Transport
    _answering = _refused = _told_of_loss = False
    _replies = 0

    def __init__(self, http: asyncio.Protocol, limits: Limits, group: "Connections") -> None:
        self._http, self.framer, self._group = http, Framer(limits), group
        self._call_soon = asyncio.get_running_loop().call_soon
        # What it was last seen waiting for, after how many replies, and since when.
        self._stall: tuple[str | None, int, float] = None, 0, 0.0

    def connection_made(self, transport: Any) -> None:
        self.transport, self._output = transport, _JoiningTransport(transport)
        self._http.connection_made(cast(asyncio.Transport, self._output))
        ends = (transport.get_extra_info(name) or () for name in ("peername", "sockname"))
        self.address = tuple(end[:2] for end in ends)
        self._group.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._group.remove(self)
        self.framer.close()
        self._tell_of_loss(error)

    def pause_writing(self) -> None:
        self._http.pause_writing()
        self._group.note_growth(self.transport.get_write_buffer_size())

    def resume_writing(self) -> None:
        self._http.resume_writing()

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        self.framer.unread += data
        if len(self.framer.unread) <= _ORDINARY_HEAD:
            self._call_soon(self._pass_on)  # Parsing is faster without system calls in between.
        else:
            self._pass_on()  # At once, so that reading is paused in time.
        self._group.note_growth(len(data))

    def eof_received(self) -> bool:
        """Close, but leave time for a light reply: `nc` stops sending before it reads."""
        if self._answering or self.framer.unread:
            asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._output.close)
        else:
            self._output.close()
        return True

    def replied(self) -> None:
        """Go on to the next request."""
        self._answering = False
        self._replies += 1
        if self.framer.unread and not self.transport.is_closing():
            self.transport.resume_reading()
            self._pass_on()

    def _pass_on(self) -> None:
        framer = self.framer
        try:
            while framer.unread:
                if framer.in_body:
                    piece = framer.take_body()
                elif self._answering:
                    if len(framer.unread) > _MOST_PIPELINED_BYTES:
                        self.transport.pause_reading()
                    return
                else:
                    piece = framer.take_head()
                    self._answering = bool(piece)
                if not piece or self.transport.is_closing():
                    return
                self._http.data_received(piece)
        except ApiError as refusal:
            self._refuse(refusal)

    def _refuse(self, refusal: ApiError) -> None:
        """Send an error, and then discard what comes: closing would reset it before it is read."""
        log("invalid_http", "warning", status=refusal.status)
        self._refused = True
        self.framer.close()
        if self._answering:
            self._tell_of_loss(ConnectionAbortedError())
        # After the request's first step, in which uvicorn may write `100 Continue`.
        self._call_soon(self._end_with, refusal.response())

    def _end_with(self, response: bytes) -> None:
        if not self.transport.is_closing():
            self._output.write(response)
            self._output.flush()
            self.transport.write_eof()
            self.transport.resume_reading()

    def _tell_of_loss(self, error: Exception | None) -> None:
        if not self._told_of_loss:
            self._told_of_loss = True
            self._http.connection_lost(error)

    def buffered_bytes(self) -> int:
        """Estimate the memory that it holds, beyond that of an ordinary idle connection."""
        framer = self.framer
        # uvicorn keeps a URL whole, as a path and as a query. A trailer has 5 bytes or more.
        lines = framer.head.count(b"\n") + framer.trailer_bytes // 5
        parsed = max(4 * len(framer.head) + _HEADER_OVERHEAD * lines - _ORDINARY_HEAD, 0)
        return parsed + len(framer.unread) + self.transport.get_write_buffer_size()

    def waiting(self, now: float) -> tuple[str | None, float]:
        """Say what it awaits from its client, if anything, and for how many seconds it has."""
        step: str | None = "idle"
        if self.transport.get_write_buffer_size():
            step = "reading"
        elif self._answering:
            step = None
        elif self.framer.unread or self.framer.in_body or self._refused:
            step = "sending"
        if self._stall[:2] != (step, self._replies):
            self._stall = step, self._replies, now
        return step, now - self._stall[2]


class Connections:
    """A worker's connections, which it looks over now and then so that no request needs a timer.

    uvicorn is to serve this object as its application, with `protocol` as its `http`.
    """

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._open: dict[object, Connection] = {}
        self._grown = 0
        self._timer: asyncio.TimerHandle | None = None

    def protocol(self, **arguments: Any) -> Connection:
        return Connection(_HTTP(**arguments), self._limits, self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if connection := self._open.get((scope["client"], scope["server"])):
            scope[EARLY_BODY] = connection.framer.early_body
        try:
            await self._app(scope, receive, send)
        finally:
            if connection:
                connection.replied()

    def add(self, connection: Connection) -> None:
        self._open[connection.address] = connection
        if self._timer is None:
            self._tick()

    def remove(self, connection: Connection) -> None:
        if self._open.get(connection.address) is connection:
            del self._open[connection.address]

    def note_growth(self, size: int) -> None:
        """Hear that a connection may hold `size` more bytes, and sweep early if they add up."""
        self._grown += size
        if self._grown > _BYTES_BETWEEN_SWEEPS:
            self._grown = 0
            asyncio.get_running_loop().call_soon(self._sweep)

    def _tick(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(_SWEEP_SECONDS, self._tick) if self._open else None
        self._sweep()

    def _sweep(self) -> None:
        now, late, sizes = time.monotonic(), [], {}
        for connection in self._open.values():
            step, seconds = connection.waiting(now)
            if step in ("sending", "reading") and seconds > self._limits.max_seconds:
                late.append(connection)
            elif step == "idle" and seconds > KEEP_ALIVE_SECONDS:
                connection.transport.close()
            elif size := connection.buffered_bytes():
                sizes[connection] = size
        self._drop(late, "max_seconds")
        excess, largest = sum(sizes.values()) - MOST_BUFFERED_BYTES, []
        for connection in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if excess > 0:
                largest.append(connection)
                excess -= sizes[connection]
        self._drop(largest, "memory")

    def _drop(self, connections: list[Connection], reason: str) -> None:
        for connection in connections:
            self.remove(connection)
            connection.transport.abort()
        if connections:
            log("connections_dropped", "warning", count=len(connections), reason=reason)
