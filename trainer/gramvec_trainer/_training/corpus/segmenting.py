"""Cutting text into blocks of bounded size, and working on them on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from gramvec._toolkit.text import SEPARATORS, Tokenizer

BLOCK_CHARACTERS = 1 << 17

_Prepared = TypeVar("_Prepared")


def process_blocks(
    blocks: Iterable[str],
    threads: int,
    prepare: Callable[[str], _Prepared],
    consume: Callable[[_Prepared], object],
) -> None:
    """Prepare blocks on several threads, and give `consume` the results one by one, in order.

    `blocks` is read on the calling thread, which is where Ctrl-C arrives and where a generator
    may have to stay, as one over a database cursor does.
    """
    if threads == 1:
        for block in blocks:
            consume(prepare(block))
        return
    preparers, consumer = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)
    pending: deque[Future[object]] = deque()
    try:
        for block in blocks:
            prepared = preparers.submit(prepare, block)
            pending.append(consumer.submit(_consume_result, consume, prepared))
            if len(pending) > 2 * threads + 8:
                pending.popleft().result()
        for task in pending:
            task.result()
    finally:
        preparers.shutdown(cancel_futures=True)
        consumer.shutdown(cancel_futures=True)


def _consume_result(consume: Callable[[_Prepared], object], prepared: Future[_Prepared]) -> object:
    return consume(prepared.result())


def text_blocks(pieces: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """Regroup text. Where a long line is cut depends on that line alone, not on the pieces."""
    waiting: list[str] = []
    length = 0
    for piece in pieces:
        waiting.append(piece)
        length += len(piece)
        if length >= BLOCK_CHARACTERS:
            text, start = "".join(waiting), 0
            while length - start >= BLOCK_CHARACTERS:
                window = text[start : start + BLOCK_CHARACTERS]
                cut = window.rfind("\n") + 1 or _last_gap(window, tokenizer)
                yield window[:cut]
                start += cut
            waiting, length = [text[start:]], length - start
    if length:
        yield "".join(waiting)


def _last_gap(window: str, tokenizer: Tokenizer) -> int:
    if (space := window.rfind(" ")) > 0:
        return space
    gaps = (char for char in set(window) if not tokenizer.segment(char).strip(SEPARATORS))
    # With no gap at all, both halves are too long to pass for words.
    return max([0, *map(window.rfind, gaps)]) or len(window) // 2
