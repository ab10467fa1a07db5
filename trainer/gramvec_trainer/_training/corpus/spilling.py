"""Exact counts in bounded memory.

Text goes to disk as provisional ids while it is counted. When the table is full, that segment
ends: its words go to disk too, dealt into partitions by hash, and counting starts afresh. A word
is always in the same partition, so the partitions can be summed one at a time.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import ABSENT, Ids
from gramvec._toolkit.kernels import kernel
from gramvec._toolkit.system import explain_write_errors
from gramvec._toolkit.words import (
    LINE_BREAK,
    TOO_LONG,
    Counts,
    HashedWords,
    Strings,
    Vocabulary,
    WordCounter,
    merge_counts,
)
from gramvec_trainer._training.corpus.checks import TextStats, clause_bytes

SEGMENT_WORDS = 2_000_000
SEGMENT_TEXT_BYTES = 32 << 20
PARTITIONS = 256

_READ_BYTES = 1 << 22
# Each NumPy call or write makes the counting thread queue for the GIL, so blocks share them.
_BLOCKS_PER_WRITE = 8


class CountedText:
    """Segmented text, counted and kept in an existing, empty `folder` until it is encoded."""

    def __init__(self, folder: Path, may_have_clauses: bool) -> None:
        self.folder, self._may_have_clauses = folder, may_have_clauses
        self.tokens = self.long_tokens = self.lines = 0
        self._bytes, self._clause_bytes = 0, 0.0
        self._counter = WordCounter()
        self._spilled = 0
        self._last_id = LINE_BREAK
        self._unwritten: list[Ids] = []

    @property
    def stats(self) -> TextStats:
        return TextStats(self._bytes, self._clause_bytes, self.tokens, self.long_tokens)

    def add(self, tokens: HashedWords) -> None:
        """Add a block that ends between tokens. Its last line goes on in the next block."""
        self._bytes += len(tokens.text)
        self._clause_bytes += clause_bytes(tokens) if self._may_have_clauses else 0
        if len(self._counter) >= SEGMENT_WORDS or self._counter.text_bytes >= SEGMENT_TEXT_BYTES:
            self._spill()
        if len(ids := self._counter.add_tokens(tokens)):
            self._unwritten.append(ids)
        if len(self._unwritten) >= _BLOCKS_PER_WRITE:
            self.flush()

    def flush(self) -> None:
        """Write the waiting ids and add them to the totals. Call this after the last block."""
        if not self._unwritten:
            return
        ids, self._unwritten = np.concatenate(self._unwritten), []
        is_token = np.append(self._last_id, ids) != LINE_BREAK
        self.tokens += int(np.count_nonzero(is_token[1:]))
        self.lines += int(np.count_nonzero(is_token[1:] > is_token[:-1]))
        self.long_tokens += int(np.count_nonzero(ids == TOO_LONG))
        self._last_id = int(ids[-1])
        with (
            explain_write_errors(self.folder),
            self._path("ids", self._spilled).open("ab") as file,
        ):
            file.write(ids.data)

    def counts(self) -> Iterator[Counts]:
        """Every word's exact count, in parts that share no word."""
        if not self._spilled:
            yield self._counter.counts()
            return
        self._spill()
        for partition in range(PARTITIONS):
            yield merge_counts(_load_counts(self._path("partition", partition)))

    def encode(self, vocabulary: Vocabulary) -> Iterator[Ids]:
        """The text as `vocabulary`'s ids, with one `LINE_BREAK` between lines that have any."""
        state = np.zeros(2, np.bool_)
        for segment in range(self._spilled + 1):
            if not self._path("ids", segment).exists():
                continue
            final_ids = vocabulary.find(self._words_of(segment))
            with self._path("ids", segment).open("rb") as file:
                for chunk in iter(functools.partial(file.read, _READ_BYTES), b""):
                    provisional = np.frombuffer(chunk, np.int32)
                    ids = np.empty(len(provisional) + 1, np.int32)
                    yield ids[: _renumber(provisional, final_ids, state, ids)]

    def _words_of(self, segment: int) -> Strings:
        if segment == self._spilled:
            return self._counter.counts().words
        return next(_load_counts(self._path("words", segment))).words

    def _spill(self) -> None:
        self.flush()
        counted, self._counter = self._counter.counts(), WordCounter()
        numbers = counted.partition_numbers(PARTITIONS).astype(np.uint8)
        ends = np.cumsum(np.bincount(numbers, minlength=PARTITIONS))
        members = np.split(np.argsort(numbers, kind="stable"), ends[:-1])
        with explain_write_errors(self.folder):
            _append_counts(self._path("words", self._spilled), counted)
            for partition, chosen in enumerate(members):
                _append_counts(self._path("partition", partition), counted.select(chosen))
        self._spilled += 1

    def _path(self, kind: str, number: int) -> Path:
        return self.folder / f"{kind}-{number}"


def _append_counts(path: Path, part: Counts) -> None:
    sizes = np.array([len(part.counts), len(part.words.text)], np.int64)
    with path.open("ab") as file:
        for array in (sizes, part.counts, part.words.offsets, part.words.text):
            file.write(array.data)


def _load_counts(path: Path) -> Iterator[Counts]:
    with path.open("rb") as file:
        while sizes := file.read(16):
            words, text_bytes = np.frombuffer(sizes, np.int64).tolist()
            counts = np.frombuffer(file.read(8 * words), np.int64)
            offsets = np.frombuffer(file.read(8 * (words + 1)), np.int64)
            yield Counts(Strings(np.frombuffer(file.read(text_bytes), np.uint8), offsets), counts)


@kernel
def _renumber(provisional: Ids, final_ids: Ids, state: NDArray[np.bool_], ids: Ids) -> int:
    """Turn provisional ids into final ones, dropping rare words and empty lines.

    `state` carries over whether any word has been written, and whether a break is due.
    """
    has_begun, break_is_due = state[0], state[1]
    written = 0
    for entry in provisional:
        if entry == LINE_BREAK:
            break_is_due = has_begun
        elif entry != TOO_LONG and final_ids[entry] != ABSENT:
            if break_is_due:
                ids[written] = LINE_BREAK
                written += 1
            ids[written] = final_ids[entry]
            written += 1
            has_begun, break_is_due = True, False
    state[0], state[1] = has_begun, break_is_due
    return written
