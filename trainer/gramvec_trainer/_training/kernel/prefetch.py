"""Prefetching rows a few at a time, between the arithmetic.

A core can wait for only some 20 cache lines at once, and a position needs over 150. Asking for
them in one burst stalls it, so they go into a queue that the inner loops drain.
"""

from typing import NamedTuple

import numpy as np

from gramvec._toolkit.arrays import Floats, Ids, Longs
from gramvec._toolkit.kernels import CACHE_LINE, LANES, address_of, inline, prefetch_to_write

_CAPACITY = 256  # A longer backlog overwrites itself, which only loses prefetches.
_LONGEST_BACKLOG = 48
_BLOCKS_IN_A_LINE = CACHE_LINE // (4 * LANES)
_REQUESTED, _FETCHED = 0, 1


class FetchQueue(NamedTuple):
    addresses: Longs
    counters: Longs


def make_queue() -> FetchQueue:
    # The padding keeps other threads' counters off this cache line.
    padded = np.zeros(2 * CACHE_LINE, np.int64)
    return FetchQueue(np.zeros(_CAPACITY, np.int64), padded[CACHE_LINE:])


@inline
def request_row(queue: FetchQueue, table: Floats, row: int) -> None:
    """Queue a row for fetching. Its first line is fetched at once, so that page lookups overlap."""
    address = address_of(table, row)
    prefetch_to_write(address)
    queue.addresses[queue.counters[_REQUESTED] & (_CAPACITY - 1)] = address
    queue.counters[_REQUESTED] += 1


@inline
def request(queue: FetchQueue, table: Floats, rows: Ids) -> None:
    for row in rows:
        request_row(queue, table, row)


@inline
def backlog(queue: FetchQueue) -> int:
    return int(queue.counters[_REQUESTED] - queue.counters[_FETCHED])


@inline
def fetch_next(queue: FetchQueue, blocks: int) -> None:
    """Fetch the row that has waited longest.

    With nothing waiting this fetches the last row again, which is cheaper than a branch.
    """
    queue.counters[_FETCHED] += backlog(queue) > 0
    start = queue.addresses[(queue.counters[_FETCHED] - 1) & (_CAPACITY - 1)]
    for line in range(1, -(-blocks // _BLOCKS_IN_A_LINE)):
        prefetch_to_write(start + line * CACHE_LINE)


@inline
def catch_up(queue: FetchQueue, blocks: int) -> None:
    """Shorten the queue, when there is too little arithmetic to hide the fetching behind."""
    while backlog(queue) > _LONGEST_BACKLOG:
        fetch_next(queue, blocks)
