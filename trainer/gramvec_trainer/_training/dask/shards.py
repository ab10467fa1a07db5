"""Worker tasks that count and encode the corpus, and the cutting of its ids into shards."""

import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from distributed import get_worker

from gramvec._toolkit.arrays import Ids
from gramvec._toolkit.system import silent
from gramvec._toolkit.words import LINE_BREAK, Counts, Vocabulary, merge_counts
from gramvec_trainer._training.corpus.checks import TextStats
from gramvec_trainer._training.corpus.encoding import IDS_FILE, counting, write_ids
from gramvec_trainer._training.corpus.spilling import CountedText
from gramvec_trainer._training.corpus.vocabulary import without_rare
from gramvec_trainer._training.dask.files import Part, read_parts
from gramvec_trainer._training.recipe.config import TrainConfig


def _counting(parts: list[Part], config: TrainConfig) -> AbstractContextManager[CountedText]:
    return counting(read_parts(parts, config), config, Path(get_worker().local_directory), 1)


def count_parts(
    parts: list[Part], config: TrainConfig, partitions: int
) -> list[Counts | TextStats]:
    """Count words. Return the counts in `partitions` by hash, followed by the `TextStats`."""
    with _counting(parts, config) as counted:
        counts = merge_counts(counted.counts())
    numbers = counts.partition_numbers(partitions)
    dealt = [counts.select(np.flatnonzero(numbers == number)) for number in range(partitions)]
    return [*dealt, counted.stats]


def sum_partition(parts: list[Counts], min_count: int, base: Vocabulary | None) -> Counts:
    """Sum counts and drop rare words. The most frequent stays, for an error message."""
    total = merge_counts(parts)
    return without_rare(total, min(min_count, total.counts.max(initial=0)), base)


def encode_parts(
    parts: list[Part], config: TrainConfig, vocabulary: Vocabulary
) -> tuple[Ids, tuple[object, ...]]:
    """Return the ids, after a line break if there are any, and `EncodedCorpus`'s numbers."""
    with _counting(parts, config) as counted:
        encoded = write_ids(counted, vocabulary, counted.folder / IDS_FILE, silent)
        ids = np.fromfile(counted.folder / IDS_FILE, np.int32)
    ids = np.insert(ids, 0, LINE_BREAK) if len(ids) else ids
    return ids, encoded._replace(length=len(ids))[1:]


def slice_ids(encoded: tuple[Ids, object], start: int, stop: int) -> Ids:
    return encoded[0][start:stop].copy()


def shard_slices(lengths: list[int], shards: int) -> Iterator[list[tuple[int, int, int]]]:
    """For each shard, its (index, start, stop) slices: the same cuts as on one machine."""
    ends = np.cumsum(lengths).tolist()
    # The very first line break is left out.
    cuts = [1 + (ends[-1] - 1) * shard // shards for shard in range(shards + 1)]
    for start, stop in itertools.pairwise(cuts):
        yield [
            (index, max(start - (end - length), 0), stop - (end - length))
            for index, (end, length) in enumerate(zip(ends, lengths, strict=True))
            if end - length < stop and start < end
        ]


def join_ids(slices: list[Ids]) -> Ids:
    return np.concatenate([np.empty(0, np.int32), *slices])
