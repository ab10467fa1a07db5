"""Reading, segmenting and consuming text at the same time."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from gramvec._tokenizers import Tokenizer
from gramvec_trainer._blocks import text_blocks


def segment_text(
    pieces: Iterable[str], tokenizer: Tokenizer, threads: int, consume: Callable[[bytes], object]
) -> None:
    """Give `consume` the segmented text, block after block, whatever the number of threads.

    `pieces` is read on the calling thread, which is where Ctrl-C arrives and where a generator
    may have to stay, as one over a database cursor does.
    """
    blocks = text_blocks(pieces, tokenizer)
    if threads == 1:
        for block in blocks:
            consume(tokenizer.segment(block))
        return
    segmenters, consumer = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)
    pending: deque[Future[object]] = deque()
    try:
        for block in blocks:
            segmented = segmenters.submit(tokenizer.segment, block)
            pending.append(consumer.submit(_consume_result, consume, segmented))
            if len(pending) > 2 * threads + 8:
                pending.popleft().result()
        for task in pending:
            task.result()
    finally:
        segmenters.shutdown(cancel_futures=True)
        consumer.shutdown(cancel_futures=True)


def _consume_result(consume: Callable[[bytes], object], segmented: Future[bytes]) -> object:
    return consume(segmented.result())
