"""Answering the port while the models load and their code compiles.

`/healthz` says that the server lives, and `/readyz` that it is not ready. Any other request waits,
and is then handed to a worker, so a script that waits only for the port loses nothing.
"""

import asyncio
import contextlib
import socket
import threading
from concurrent.futures import Future

from gramvec_app.api.errors import ApiError, closing_response

_MOST_WAITING = 256
_CHUNK_BYTES = 1 << 16
_ALIVE = closing_response(200, b'{"status":"ok"}', {})
_STARTING = ApiError(503, "starting", "the server is still loading its models").response()


class StartupResponder:
    """Accepts connections on a thread, from its creation until `hand_over`."""

    def __init__(self, listener: socket.socket, max_seconds: float) -> None:
        self._address = listener.getsockname()[:2]
        self._max_seconds = max_seconds
        self._ready = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.new_event_loop()
        self._stopped: Future[None] = Future()
        threading.Thread(None, self._run, "startup", [listener.dup()], daemon=True).start()

    def hand_over(self) -> None:
        """Leave the port to the workers, and pass them the requests that have waited."""
        if not self._stopped.done():
            self._loop.call_soon_threadsafe(self._ready.set)
            self._stopped.result()

    def _run(self, listener: socket.socket) -> None:
        with contextlib.closing(self._loop):
            self._loop.run_until_complete(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        try:
            # Listening again sets the backlog, which a worker later does in its turn.
            server = await asyncio.start_server(self._accept, sock=listener, backlog=2048)
            await self._ready.wait()
            self._loop.remove_reader(listener)
            # Connections that were accepted a moment ago take a few turns to reach `_accept`.
            while len(asyncio.all_tasks()) > len(self._tasks) + 1:
                await asyncio.sleep(0)
            server.close()
        finally:
            self._stopped.set_result(None)
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = self._loop.create_task(self._answer(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        failures = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)
        with contextlib.closing(writer), contextlib.suppress(*failures):
            async with asyncio.timeout(self._max_seconds):
                head = await reader.readuntil(b"\r\n\r\n")
            if (reply := await self._own_reply(head)) is None:
                await self._relay(head, reader, writer)
            else:
                writer.write(reply[: reply.index(b"{")] if head.startswith(b"HEAD ") else reply)

    async def _own_reply(self, head: bytes) -> bytes | None:
        """Return the answer to a request, or None once a worker can give it."""
        method, _, rest = head.partition(b" ")
        path = rest.partition(b" ")[0].partition(b"?")[0]
        if self._ready.is_set():
            return None
        if path == b"/healthz" and method in (b"GET", b"HEAD"):
            return _ALIVE
        if path != b"/readyz" and len(self._tasks) <= _MOST_WAITING:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ready.wait(), self._max_seconds)
                return None
        return _STARTING

    async def _relay(
        self, head: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """Pass one request to the server's own port, where a worker now listens."""
        await asyncio.wrap_future(self._stopped)
        from_worker, to_worker = await asyncio.open_connection(*self._address)
        to_worker.write(head.removesuffix(b"\r\n") + b"Connection: close\r\n\r\n")
        request = asyncio.create_task(self._copy(reader, to_worker))
        await self._copy(from_worker, writer)
        request.cancel()
        await asyncio.wait([request])

    async def _copy(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with contextlib.closing(sink), contextlib.suppress(OSError):
            sink.transport.set_write_buffer_limits(0)
            while chunk := await source.read(_CHUNK_BYTES):
                sink.write(chunk)
                await asyncio.wait_for(sink.drain(), self._max_seconds)
