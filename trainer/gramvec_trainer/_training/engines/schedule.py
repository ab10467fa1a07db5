"""The order in which a shard of the corpus is trained on. A step is one or more chunks of it."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import xxhash

from gramvec._toolkit.arrays import Ids
from gramvec._toolkit.words import LINE_BREAK

_BREAK = LINE_BREAK.to_bytes(4, "little", signed=True)


@dataclass(frozen=True)
class IdFile:
    """Part of a file of ids. It is read and not mapped, so memory does not grow with it."""

    path: Path
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def read(self, starts: list[int], size: int) -> list[bytes]:
        """Read `size` ids from each start, or as many as are left."""
        length, descriptor = len(self), os.open(self.path, os.O_RDONLY)
        try:
            return [
                os.pread(descriptor, 4 * min(size, length - start), 4 * (self.start + start))
                for start in starts
            ]
        finally:
            os.close(descriptor)

    def split(self, parts: int) -> list["IdFile"]:
        cuts = [self.start + len(self) * part // parts for part in range(parts + 1)]
        return [IdFile(self.path, cuts[part], cuts[part + 1]) for part in range(parts)]


# Word ids and negative line breaks.
IdSource: TypeAlias = Ids | IdFile


@dataclass(frozen=True)
class Schedule:
    """A run's steps. A step's text and seed follow from its number, so a run can resume at any."""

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

    @property
    def step_size(self) -> int:
        return self.chunk_size * self.chunks_per_step

    def share_left(self, step: int) -> float:
        """The share of the run that follows a step. The learning rate falls in proportion."""
        return 1 - (step + 0.5) / self.steps

    def seed_of(self, step: int) -> int:
        return xxhash.xxh3_64_intdigest(f"{self.shard} {step}".encode(), self.seed)

    def read(self, step: int) -> Ids:
        """The step's chunks, with a line break between them."""
        epoch, place = divmod(step, self.steps // self.epochs)
        first, shift = place * self.chunks_per_step, self.seed_of(-1 - epoch)
        turns = range(first, min(first + self.chunks_per_step, self.chunks))
        size = self.chunk_size
        starts = [(shift + turn * self._stride) % self.chunks * size for turn in turns]
        if isinstance(self.ids, IdFile):
            spans = self.ids.read(starts, 2 * size)
        else:
            spans = [self.ids[start : start + 2 * size].tobytes() for start in starts]
        # A chunk is cut at line breaks, unless a line is longer than a chunk.
        parts = [
            span[_first_break(span, 0, size) if start else 0 : _first_break(span, size, size)]
            for start, span in zip(starts, spans, strict=True)
        ]
        return np.frombuffer(_BREAK.join(parts), np.int32)

    @cached_property
    def _stride(self) -> int:
        """The jump between chunks: a golden-ratio one visits each once, and spreads them evenly."""
        stride = round(self.chunks * 0.618)
        while math.gcd(stride, self.chunks) != 1:
            stride += 1
        return stride


def _first_break(ids: bytes, start: int, size: int) -> int:
    """Find the byte at which the first line break among `size` ids begins, or else the first id.

    An id's last byte is below 128, so a search cannot match between two ids.
    """
    return max(ids.find(_BREAK, 4 * start, 4 * (start + size)), 4 * start)
