"""The order in which a shard of the corpus is trained on. A step is one or more chunks of it."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import xxhash

from gramvec._base.arrays import Ids
from gramvec_trainer._corpus.counting import LINE_BREAK

_BREAK = np.array([LINE_BREAK], np.int32)


class IdSource(Protocol):
    """Word ids and negative line breaks: an array, or an `IdFile`."""

    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> Ids: ...


@dataclass(frozen=True)
class IdFile:
    """Part of a file of ids. It is read and not mapped, so memory does not grow with it."""

    path: Path
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, span: slice) -> Ids:
        start, stop, _ = span.indices(len(self))
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            data = os.pread(descriptor, 4 * (stop - start), 4 * (self.start + start))
        finally:
            os.close(descriptor)
        return np.frombuffer(data, np.int32)

    def split(self, parts: int) -> list["IdFile"]:
        cuts = [self.start + len(self) * part // parts for part in range(parts + 1)]
        return [IdFile(self.path, cuts[part], cuts[part + 1]) for part in range(parts)]


@dataclass(frozen=True)
class Schedule:
    """Everything about a step follows from its number, which is all that resuming needs."""

    ids: IdSource
    chunk_size: int
    epochs: int
    seed: int
    shard: int = 0
    chunks_per_step: int = 1

    @cached_property
    def chunks(self) -> int:
        return -(-len(self.ids) // self.chunk_size)

    @property
    def steps(self) -> int:
        return -(-self.chunks // self.chunks_per_step) * self.epochs

    def share_left(self, step: int) -> float:
        """The learning rate falls in proportion to this."""
        return 1 - (step + 0.5) / self.steps

    def seed_of(self, step: int) -> int:
        return xxhash.xxh3_64_intdigest(f"{self.shard} {step}".encode(), self.seed)

    def read(self, step: int) -> Ids:
        """The step's chunks, with a line break between them."""
        epoch, place = divmod(step, self.steps // self.epochs)
        first, shift = place * self.chunks_per_step, self.seed_of(-1 - epoch)
        parts = []
        for turn in range(first, min(first + self.chunks_per_step, self.chunks)):
            parts += [self._chunk((shift + turn * self._stride) % self.chunks), _BREAK]
        return np.concatenate(parts[:-1])

    def _chunk(self, chunk: int) -> Ids:
        """Cut at line breaks, unless a line is longer than a chunk."""
        start = chunk * self.chunk_size
        ids = self.ids[start : start + 2 * self.chunk_size]
        own, following = ids[: self.chunk_size], ids[self.chunk_size :]
        return ids[_first_break(own) if chunk else 0 : len(own) + _first_break(following)]

    @cached_property
    def _stride(self) -> int:
        """Golden-ratio jumps visit each chunk once, and spread any run of steps over the shard."""
        stride = round(self.chunks * 0.618)
        while math.gcd(stride, self.chunks) != 1:
            stride += 1
        return stride


def _first_break(ids: Ids) -> int:
    """Find the first line break, which is the lowest value, or return 0 if there is none."""
    lowest = int(ids.argmin()) if len(ids) else 0
    return lowest if len(ids) and ids[lowest] < 0 else 0
