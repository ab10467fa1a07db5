"""How much work a worker takes on. Past that it answers 429 instead of growing a queue."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from gramvec_app.api import metrics
from gramvec_app.api.errors import overloaded
from gramvec_app.api.settings import Settings

_Result = TypeVar("_Result")


class Capacity:
    """Only the event loop's thread may use this."""

    def __init__(self, settings: Settings) -> None:
        self._pool = ThreadPoolExecutor(settings.threads, "heavy")
        self._places = settings.threads + settings.limits.max_queue
        self._holders: set[object] = set()
        self._most_in_turn = settings.limits.max_concurrent
        self._in_turn = 0

    def admit(self) -> None:
        """Light requests queue in the event loop, which runs all that are waiting in one turn."""
        if not self._in_turn:
            asyncio.get_running_loop().call_soon(self._end_turn)
        self._in_turn += 1
        if self._in_turn > self._most_in_turn:
            raise overloaded()

    def reserve(self, holder: object) -> None:
        """Take a place among the heavy requests, unless `holder` has one."""
        if holder not in self._holders:
            if len(self._holders) >= self._places:
                raise overloaded()
            self._holders.add(holder)
            metrics.heavy_requests.inc()

    def release(self, holder: object) -> None:
        if holder in self._holders:
            self._holders.remove(holder)
            metrics.heavy_requests.dec()

    async def run_light(self, work: Callable[[], _Result]) -> _Result:
        if self._in_turn <= 1:
            return work()
        # A search pushes the HTTP code out of the CPU's caches, and the reverse. Stepping aside
        # lets the waiting requests all be parsed, then all be answered, then all be sent.
        await asyncio.sleep(0)
        result = work()
        await asyncio.sleep(0)
        return result

    async def run_heavy(self, holder: object, work: Callable[[], _Result]) -> _Result:
        self.reserve(holder)
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    def _end_turn(self) -> None:
        self._in_turn = 0
