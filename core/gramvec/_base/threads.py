"""Sharing a job of a few milliseconds among threads, which would take as long to start."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from gramvec._base.resources import available_cpus

_Part = TypeVar("_Part")


def sum_on_all_cpus(work: Callable[[_Part], int], parts: Iterable[_Part]) -> int:
    """Add up `work` over `parts`. The caller's thread takes parts too, and so needs no helper."""
    # A list's iterator hands each part to one thread only.
    remaining = iter(list(parts))
    pool, helpers = _helpers()

    def take_parts() -> int:
        return sum(map(work, remaining))

    shares: list[Future[int]] = []
    # A pool takes no work once the main thread has ended.
    with contextlib.suppress(RuntimeError):
        shares.extend(pool.submit(take_parts) for _ in range(helpers))
    return take_parts() + sum(share.result() for share in shares if not share.cancel())


@functools.cache
def _helpers() -> tuple[ThreadPoolExecutor, int]:
    cpus = available_cpus()
    return ThreadPoolExecutor(cpus, "gramvec"), cpus - 1


# A forked child has none of its parent's threads.
os.register_at_fork(after_in_child=_helpers.cache_clear)
