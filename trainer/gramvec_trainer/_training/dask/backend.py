"""A cluster as the place where a run happens."""

import collections
import contextlib
import operator
import warnings
from collections.abc import Sequence
from secrets import token_hex
from typing import Any

import xxhash
from distributed import Client, Future

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.corpus.checks import check_usable
from gramvec_trainer._training.corpus.encoding import EncodedCorpus
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.corpus.vocabulary import choose_vocabulary
from gramvec_trainer._training.dask import shards
from gramvec_trainer._training.dask.engine import ClusterRounds
from gramvec_trainer._training.dask.files import (
    Part,
    corpus_urls,
    cut_files,
    inspect_heads,
    list_files,
)
from gramvec_trainer._training.dask.rounds import Job
from gramvec_trainer._training.dask.tasks import Tasks, wait_for, wait_until_settled
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.recipe.config import TrainConfig
from gramvec_trainer._training.recipe.rules import min_count_for

# Its own two tables, two snapshots, and sixteen sets of changes at a quarter of a table each.
_TABLES_ON_A_WORKER = 8
# Dask pauses a worker that holds more than this share of its memory limit.
_USABLE_MEMORY = 0.8


class DaskBackend:
    def __init__(self, client: Client, cleanup: contextlib.ExitStack) -> None:
        self._tasks = Tasks(client)
        self._cleanup = cleanup
        self._shards: list[Future] = []
        cleanup.callback(self._shards.clear)

    def default_replicas(self, config: TrainConfig) -> int:
        wait_until_settled(self._tasks.client)
        self._tasks.find_workers()
        return max(len(self._tasks.threads), 1)

    def read(
        self, corpus: Corpus, config: TrainConfig, base: Vocabulary | None, progress: Progress
    ) -> EncodedCorpus:
        assert config.replicas
        tasks, runs = self._tasks, self._divide(corpus, config)
        vocabulary = self._count(runs, config, base, progress)
        # Through the client, so that rebuilding a lost shard does not count the corpus again.
        shared = tasks.share(vocabulary)
        encoded = [
            tasks.submit(number, shards.encode_parts, parts, config, shared)
            for number, parts in enumerate(runs)
        ]
        described = [tasks.submit(n, operator.getitem, each, 1) for n, each in enumerate(encoded)]
        _show(described, "encoding", progress)
        facts = [EncodedCorpus(vocabulary, *each) for each in tasks.client.gather(described)]
        lengths = [each.length for each in facts]
        for shard, slices in enumerate(shards.shard_slices(lengths, config.replicas)):
            pieces = [
                tasks.submit(number, shards.slice_ids, encoded[number], start, stop)
                for number, start, stop in slices
            ]
            self._shards.append(tasks.submit(shard, shards.join_ids, pieces))

        summary: collections.Counter[str] = collections.Counter()
        for each in facts:
            summary.update(each.summary)
        return EncodedCorpus(
            vocabulary,
            sum(lengths) - 1,
            sum(each.words for each in facts),
            sum(each.tokens for each in facts),
            xxhash.xxh3_128_hexdigest("".join(each.digest for each in facts).encode()),
            dict(summary),
        )

    def check_memory(self, plan: TrainingPlan) -> None:
        plan.check_memory(tables=3)
        for address, worker in self._tasks.client.scheduler_info(n_workers=-1)["workers"].items():
            if limit := int(_USABLE_MEMORY * (worker["memory_limit"] or 0)):
                place = f"at which the Dask worker {address} pauses"
                plan.check_memory(_TABLES_ON_A_WORKER, limit, place)

    def start(self, plan: TrainingPlan, weights: Floats | None, position: int) -> ClusterRounds:
        self._tasks.find_workers()
        config, workers = plan.config, self._tasks.threads
        fewest_threads = min(workers.values(), default=1)
        spare_threads = min(fewest_threads, sum(workers.values()) // len(self._shards))
        threads = 1 if config.deterministic else config.threads or max(spare_threads, 1)
        topic = f"gramvec-{token_hex(8)}"
        job = Job(topic, plan, weights, max(len(workers), 2), threads)
        self._engine = ClusterRounds(self._tasks, job, self._shards, position)
        self._cleanup.callback(self._engine.close)
        return self._engine

    def summary(self) -> dict[str, Any]:
        return {"workers": len(self._tasks.threads), **self._engine.costs_per_round()}

    def _divide(self, corpus: Corpus, config: TrainConfig) -> list[list[Part]]:
        """Cut the corpus into runs of parts, one for each task.

        Dask may give any task to any worker, so all of them must see the same files.
        """
        listings = self._tasks.client.run(list_files, corpus_urls(corpus))
        first_address, files = next(iter(listings.items()))
        for address, listing in listings.items():
            if isinstance(listing, str):
                raise InputError(
                    f"the Dask worker {address} {listing}; put the corpus on storage that every "
                    "worker can reach"
                )
            if listing != files and not isinstance(files, str):
                raise InputError(
                    f"the Dask workers {first_address} and {address} see different corpus files; "
                    "give them all the same copy"
                )
        cut = self._tasks.submit(0, cut_files, files, config.replicas, config)
        runs: list[list[Part]] = cut.result()
        for warning in self._tasks.submit(0, inspect_heads, cut, config).result():
            warnings.warn(warning, stacklevel=2)
        return runs

    def _count(
        self,
        runs: list[list[Part]],
        config: TrainConfig,
        base: Vocabulary | None,
        progress: Progress,
    ) -> Vocabulary:
        tasks, partitions = self._tasks, len(self._tasks.threads)
        old_words = base and tasks.share(base)
        counted = [
            tasks.submit(number, shards.count_parts, parts, config, partitions)
            for number, parts in enumerate(runs)
        ]
        *dealt, part_stats = tasks.regroup(counted, partitions + 1)
        _show(counted, "counting", progress)
        stats = tasks.client.gather(part_stats)
        check_usable(stats, config.tokenizer)
        min_count = min_count_for(config, sum(each.tokens for each in stats))
        summed = [
            tasks.submit(number, shards.sum_partition, pieces, min_count, old_words)
            for number, pieces in enumerate(dealt)
        ]
        vocabulary = tasks.submit(0, choose_vocabulary, summed, min_count, old_words)
        wait_for([vocabulary], lambda: True)
        chosen: Vocabulary = vocabulary.result()
        return chosen


def _show(futures: Sequence[Future], stage: str, progress: Progress) -> None:
    def report() -> bool:
        done = sum(future.done() for future in futures)
        progress(ProgressEvent(stage, done, len(futures), "parts"))
        return True

    wait_for(futures, report)
    report()
