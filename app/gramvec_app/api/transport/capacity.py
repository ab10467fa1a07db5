"""How much work a worker takes on. Past that it answers 429 instead of growing a queue.

A light request runs on the event loop. A heavy one holds a place from its first byte until its
reply has been read, and one of the threads from parsing until its reply is made.
"""

import asyncio
import contextvars
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from gramvec_app.api.errors import overloaded
from gramvec_app.api.runtime import metrics
from gramvec_app.api.settings import Settings
from gramvec_app.api.transport.context import RequestContext

_Result = TypeVar("_Result")

# A request with a larger body or query string is heavy, whatever it asks for.
_LIGHT_BYTES = 8192
_LIGHT_REPLY_BYTES = 1 << 20


@dataclass(slots=True)
class _Place:
    """What one heavy request holds."""

    size: int = 0
    has_thread: bool = False
    has_reply: bool = False
    work: asyncio.Future[Any] | None = None


class Capacity:
    """Admits requests and runs their work. Only the event loop's thread may use this."""

    def __init__(self, settings: Settings) -> None:
        self.limits = settings.limits
        self._pool = ThreadPoolExecutor(settings.threads, "heavy")
        # A write may wait long for another process, so it takes no thread from the queries.
        self._writer = ThreadPoolExecutor(1, "write")
        self._free_threads = asyncio.Semaphore(settings.threads)
        self._most_places = settings.threads + settings.limits.max_queue
        self._places: dict[RequestContext, _Place] = {}
        self._bytes = 0
        self._released = asyncio.Event()
        self._in_turn = 0

    def admit(self) -> None:
        """Count a request among those that the event loop runs in this turn, or refuse it."""
        if not self._in_turn:
            asyncio.get_running_loop().call_soon(self._end_turn)
        self._in_turn += 1
        if self._in_turn > self.limits.max_concurrent:
            raise overloaded()

    def is_heavy(self, context: RequestContext) -> bool:
        return context in self._places

    def reserve_if_large(self, context: RequestContext, size: int) -> None:
        """Make a request heavy, or refuse it, if it is known to have brought `size` bytes."""
        if size > _LIGHT_BYTES:
            place = self._reserve(context)
            others = self._bytes - place.size
            if size > place.size:
                if others and others + size > self.limits.max_queue_bytes:
                    raise overloaded()
                self._resize(place, size)

    def hold_reply(self, context: RequestContext, size: int) -> None:
        """Give a request's thread back, and count its reply until `release`."""
        if size > _LIGHT_REPLY_BYTES or context in self._places:
            place = self._reserve(context)
            self._resize(place, place.size + size)
            place.has_reply, place.work = True, None
            self._give_thread_back(place)

    def release(self, context: RequestContext) -> None:
        """Free all that a request holds, as soon as its work has stopped."""
        if (place := self._places.get(context)) is None:
            return
        if place.work and not place.work.done():
            context.abandoned = True
            place.work.add_done_callback(lambda _: self.release(context))
            return
        if place.work and (error := place.work.exception()):
            error.__traceback__ = None  # whose frames hold the request's data, in a cycle
        context.used.clear()
        self._give_thread_back(place)
        self._resize(self._places.pop(context), 0)
        self._released.set()
        metrics.heavy_requests.dec()

    async def run_light(self, work: Callable[[], _Result]) -> _Result:
        """Run `work` on the event loop."""
        if self._in_turn <= 1:
            return work()
        # A search pushes the HTTP code out of the CPU's caches, and the reverse. Stepping aside
        # lets the waiting requests all be parsed, then all be answered, then all be sent.
        await asyncio.sleep(0)
        result = work()
        await asyncio.sleep(0)
        return result

    async def run_heavy(self, context: RequestContext, work: Callable[[], _Result]) -> _Result:
        """Run `work` on a thread. Refuse the request once its client leaves or its time is up."""
        place, loop = self._reserve(context), asyncio.get_running_loop()
        try:
            async with asyncio.timeout(None) as timeout:
                watcher = loop.create_task(_watch_client(context, timeout))
                try:
                    await self._take_thread(context, place)
                    context.check()
                    timeout.reschedule(loop.time() + context.deadline - time.monotonic())
                    run = contextvars.copy_context().run
                    place.work = loop.run_in_executor(self._pool, run, work)
                    await asyncio.wait([place.work])
                finally:
                    watcher.cancel()
        except TimeoutError:
            raise context.interruption() from None
        result: _Result = place.work.result()
        return result

    async def run_write(self, context: RequestContext, work: Callable[[], _Result]) -> _Result:
        """Run `work` after earlier writes. Once begun it is awaited, so that the reply is true."""
        place, deadline = self._reserve(context), time.monotonic() + self.limits.max_seconds
        self._give_thread_back(place)

        def work_in_time() -> _Result:
            if context.abandoned or time.monotonic() > deadline:
                raise overloaded()
            return work()

        place.work = asyncio.get_running_loop().run_in_executor(self._writer, work_in_time)
        await asyncio.wait([place.work])
        result: _Result = place.work.result()
        return result

    def _reserve(self, context: RequestContext) -> _Place:
        if (place := self._places.get(context)) is None:
            if len(self._places) >= self._most_places or self._bytes > self.limits.max_queue_bytes:
                raise overloaded()
            place = self._places[context] = _Place()
            metrics.heavy_requests.inc()
        return place

    def _resize(self, place: _Place, size: int) -> None:
        self._bytes += size - place.size
        place.size = size

    async def _take_thread(self, context: RequestContext, place: _Place) -> None:
        if place.has_thread:
            return
        await self._free_threads.acquire()
        place.has_thread = True
        # No further reply is made while unread ones fill the queue. They are dropped in time.
        while self._bytes > self.limits.max_queue_bytes and any(
            each.has_reply for each in self._places.values()
        ):
            self._released.clear()
            await self._released.wait()
        context.deadline = time.monotonic() + self.limits.max_seconds

    def _give_thread_back(self, place: _Place) -> None:
        if place.has_thread:
            place.has_thread = False
            self._free_threads.release()

    def _end_turn(self) -> None:
        self._in_turn = 0


async def _watch_client(context: RequestContext, timeout: asyncio.Timeout) -> None:
    """Make `timeout` expire when the client leaves."""
    while (await context.receive())["type"] != "http.disconnect":
        pass
    context.abandoned = True
    if not timeout.expired():
        timeout.reschedule(0)
