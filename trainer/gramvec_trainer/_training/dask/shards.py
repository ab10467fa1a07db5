"""Worker tasks that count and encode the corpus, and the cutting of its ids into shards."""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from distributed import get_worker

from gramvec._toolkit.arrays import ABSENT, Ids
from gramvec._toolkit.system import silent
from gramvec._toolkit.text import get_tokenizer
from gramvec._toolkit.words import LINE_BREAK, Counts, Vocabulary, merge_counts
from gramvec_trainer._training.corpus.checks import TextStats
from gramvec_trainer._training.corpus.encoding import IDS_FILE, count_text, write_ids
from gramvec_trainer._training.corpus.spilling import CountedText
from gramvec_trainer._training.dask.files import Part, read_parts
from gramvec_trainer._training.recipe.config import TrainConfig


@contextmanager
def _counted(
    parts: list[Part], config: TrainConfig
) -> Iterator[tuple[CountedText, TextStats, Path]]:
    tokenizer = get_tokenizer(config.with_defaults().tokenizer)
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as name:
        yield *count_text(read_parts(parts, config), tokenizer, Path(name), 1), Path(name)


def count_parts(
    parts: list[Part], config: TrainConfig, partitions: int
) -> list[Counts | TextStats]:
    """Counts dealt by the words' hashes, so that each can be summed alone, then the `TextStats`."""
    with _counted(parts, config) as (counted, stats, _):
        counts = merge_counts(counted.counts())
    numbers = counts.partition_numbers(partitions)
    dealt = [counts.select(np.flatnonzero(numbers == number)) for number in range(partitions)]
    return [*dealt, stats]


def sum_partition(parts: list[Counts], min_count: int, base: Vocabulary | None) -> Counts:
    """Sum counts and drop rare words. The most frequent stays, for an error message."""
    total = merge_counts(parts)
    is_kept = total.counts >= min(min_count, total.counts.max(initial=0))
    if base is not None:
        is_kept |= base.find(total.words) != ABSENT
    return total.select(np.flatnonzero(is_kept))


def encode_parts(
    parts: list[Part], config: TrainConfig, vocabulary: Vocabulary
) -> tuple[Ids, tuple[object, ...]]:
    """Return the ids, after a line break if there are any, and `EncodedCorpus`'s numbers."""
    with _counted(parts, config) as (counted, _, folder):
        encoded = write_ids(counted, vocabulary, folder / IDS_FILE, silent)
        ids = np.fromfile(folder / IDS_FILE, np.int32)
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
