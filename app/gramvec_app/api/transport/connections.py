"""Dropping connections whose clients stall, so that they hold neither memory nor a place."""

import asyncio
import time
from collections.abc import Hashable
from typing import Protocol

from gramvec_app.api.runtime.logs import log

# What all of a worker's connections may hold in headers, unparsed requests and unsent replies.
MOST_BUFFERED_BYTES = 64 << 20
_SWEEP_SECONDS = 0.5
_BYTES_BETWEEN_SWEEPS = 16 << 20


class Connection(Protocol):
    def buffered_bytes(self) -> int:
        """Estimate the memory that it holds, beyond that of an ordinary idle connection."""

    def stalled_step(self) -> Hashable | None:
        """Identify the step for which it awaits its client, such as reading one reply, if any."""

    def drop(self) -> None:
        """Close it at once."""


class ConnectionWatch:
    """Looks a worker's connections over now and then, which costs a request nothing."""

    def __init__(self, max_seconds: float) -> None:
        self._max_seconds = max_seconds
        # Each with the step at which it was last seen to stall, and since when.
        self._connections: dict[Connection, tuple[Hashable | None, float]] = {}
        self._grown = 0
        self._timer: asyncio.TimerHandle | None = None

    def add(self, connection: Connection) -> None:
        self._connections[connection] = None, time.monotonic()
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._tick)

    def remove(self, connection: Connection) -> None:
        self._connections.pop(connection, None)

    def note_growth(self, size: int) -> None:
        """Hear that a connection may hold `size` more bytes, and sweep early if they add up."""
        self._grown += size
        if self._grown > _BYTES_BETWEEN_SWEEPS:
            self._sweep()

    def _tick(self) -> None:
        self._timer = None
        if self._connections:
            self._timer = asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._tick)
            self._sweep()

    def _sweep(self) -> None:
        self._grown, now = 0, time.monotonic()
        late, sizes = [], {}
        for connection, (last_step, since) in self._connections.items():
            step = connection.stalled_step()
            if step is not None and step != last_step:
                self._connections[connection] = step, now
            elif step is not None and now - since > self._max_seconds:
                late.append(connection)
                continue
            if size := connection.buffered_bytes():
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
            connection.drop()
        if connections:
            log("connections_dropped", "warning", count=len(connections), reason=reason)
