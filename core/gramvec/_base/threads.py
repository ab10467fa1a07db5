"""Sharing a job among lasting threads, since new ones take as long to start as a short job."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from gramvec._base.resources import available_cpus

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")


def map_on_threads(
    work: Callable[[_Part], _Result], parts: Iterable[_Part], threads: int | None = None
) -> list[_Result]:
    """Do `work` for each part on up to `threads` threads (default: all CPUs), in order.

    The caller's thread takes parts too, so this works even when no helper can start.
    """
    numbered = list(enumerate(parts))
    # A list's iterator hands each part to one thread only.
    remaining, results = iter(numbered), {}
    pool, cpus = _helpers()

    def take_parts() -> None:
        try:
            for number, part in remaining:
                results[number] = work(part)
        finally:
            # After an error or Ctrl-C, the other threads stop too.
            deque(remaining, maxlen=0)

    shares: list[Future[None]] = []
    # A pool takes no work once the main thread has ended.
    with contextlib.suppress(RuntimeError):
        for _ in range(min(threads or cpus, cpus, len(numbered)) - 1):
            shares.append(pool.submit(take_parts))
    take_parts()
    for share in shares:
        if not share.cancel():
            share.result()
    return [results[number] for number, _ in numbered]


def do_behind(
    work: Callable[[Any], object],
    parts: Iterable[_Part],
    threads: int,
    prepare: Callable[[_Part], object] = lambda part: part,
    ahead: int = 1,
) -> None:
    """Do `work` on each prepared part, one at a time and in order, while more parts are read.

    Up to `ahead` parts are under way, and `threads` prepare them. `parts` is read on the calling
    thread, where Ctrl-C arrives and where a generator over a database cursor has to stay.
    """
    preparers, worker = ThreadPoolExecutor(threads, "gramvec"), ThreadPoolExecutor(1, "gramvec")
    pending: deque[Future[object]] = deque()
    try:
        for part in parts:
            # A pool takes no work once the main thread has ended.
            is_shared = threads > 1 and threading.main_thread().is_alive()
            while len(pending) >= (ahead if is_shared else 1):
                pending.popleft().result()
            if is_shared:
                prepared = preparers.submit(prepare, part)
                pending.append(worker.submit(lambda each: work(each.result()), prepared))
            else:
                work(prepare(part))
        for task in pending:
            task.result()
    finally:
        preparers.shutdown(cancel_futures=True)
        worker.shutdown(cancel_futures=True)


@functools.cache
def _helpers() -> tuple[ThreadPoolExecutor, int]:
    cpus = available_cpus()
    return ThreadPoolExecutor(cpus, "gramvec"), cpus


# A forked child has none of its parent's threads.
os.register_at_fork(after_in_child=_helpers.cache_clear)
