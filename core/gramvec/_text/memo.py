"""Remembering how chunks were segmented: a corpus has far fewer distinct chunks than tokens."""

from collections.abc import Callable

# Together these keep a memo under 30 MB.
_MOST_CHUNKS = 100_000
_LONGEST_CHUNK = 64


class ChunkMemo:
    """Segments chunks, which hold no line break. Threads may share one.

    `segment_new` gets the chunks that are not remembered, all in one call.
    """

    def __init__(self, segment_new: Callable[[list[bytes]], list[bytes]]) -> None:
        self._segment_new = segment_new
        self._segmented: dict[bytes, bytes] = {}

    def __len__(self) -> int:
        return len(self._segmented)

    def segment(self, chunks: list[bytes]) -> list[bytes]:
        # A full memo is replaced and never emptied, so a thread keeps what it has found in it.
        segmented = self._segmented
        try:
            return list(map(segmented.__getitem__, chunks))
        except KeyError:
            new_chunks = list({chunk: None for chunk in chunks if chunk not in segmented})
        new = dict(zip(new_chunks, self._segment_new(new_chunks), strict=True))
        results = [new[chunk] if chunk in new else segmented[chunk] for chunk in chunks]
        if len(segmented) + len(new) > _MOST_CHUNKS:
            self._segmented = segmented = {}
        for chunk in new_chunks[:_MOST_CHUNKS]:
            if len(chunk) <= _LONGEST_CHUNK and len(new[chunk]) <= 2 * _LONGEST_CHUNK:
                segmented[chunk] = new[chunk]
        return results
