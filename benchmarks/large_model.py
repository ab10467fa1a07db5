"""Import and query a model of the published size: 2M words, 2M buckets, 300 dimensions.

    python -m benchmarks.large_model MODEL --work FOLDER

The file is grown from MODEL as `benchmarks.large_file` describes. The full size needs 18 GB of
disk, and 11 GB of memory for fastText's side. The imported model stays in FOLDER/large.
"""

import argparse
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

import gramvec
from benchmarks.large_file import DIM, NOISE, write_large_file
from benchmarks.report import environment, table
from benchmarks.words import known_words, typos

_FULL_SIZE, _QUICK_SIZE = 2_000_000, 100_000
_TIMED_QUERIES, _EXACT_QUERIES, _PEER_QUERIES = 1000, 150, 5
_SECONDS_BETWEEN_SAMPLES = 0.02
_K = 10

_Result = TypeVar("_Result")


class Search(NamedTuple):
    median_seconds: float
    p99_seconds: float
    recall: float
    recorded_recall: float | None  # in the manifest, from the index's own sample


@dataclass(frozen=True)
class LargeModel:
    """Private memory is resident memory that no file backs, in bytes."""

    folder: Path
    source_words: int
    words: int
    file_bytes: int
    index_type: str
    generating_seconds: float
    converting_seconds: float
    indexing_seconds: float
    converting_memory: int
    indexing_memory: int
    load_seconds: float
    first_search_seconds: float
    searches: dict[str, Search]
    fasttext_load_seconds: float
    fasttext_search_seconds: float


def measure(source: Path, work: Path, quick: bool = False) -> LargeModel:
    size = _QUICK_SIZE if quick else _FULL_SIZE
    file, folder = work / "large.bin", work / "large"
    work.mkdir(parents=True, exist_ok=True)
    small = gramvec.load(source)
    small.neighbors(small.words[0])  # so that compiled code is loaded before any timing
    try:
        generating, _ = _in_child(_timed, write_large_file, source, file, size, size)
        (started, converted, finished), memory = _in_child(_import, file, folder)

        load_seconds = _timed(lambda: gramvec.load(folder).vector(small.words[0]))
        model = gramvec.load(folder)
        first_search_seconds = _timed(model.neighbors, small.words[0])
        queries = {
            "known": known_words(model, _TIMED_QUERIES),
            "unknown": typos(model, _TIMED_QUERIES),
        }
        index = model.info()["index"]
        searches = {kind: _search(model, queries[kind], index["recall"][kind]) for kind in queries}
        peer, _ = _in_child(_time_fasttext, file, queries["known"][:_PEER_QUERIES])
        file_bytes = file.stat().st_size
    finally:
        file.unlink(missing_ok=True)
    return LargeModel(
        folder=folder,
        source_words=len(small.words),
        words=len(model.words),
        file_bytes=file_bytes,
        index_type=index["type"],
        generating_seconds=generating,
        converting_seconds=converted - started,
        indexing_seconds=finished - converted,
        converting_memory=max(used for moment, used in memory if moment <= converted),
        indexing_memory=max((used for moment, used in memory if moment > converted), default=0),
        load_seconds=load_seconds,
        first_search_seconds=first_search_seconds,
        searches=searches,
        fasttext_load_seconds=peer[0],
        fasttext_search_seconds=peer[1],
    )


def report(result: LargeModel) -> str:
    def beside(ours: float, theirs: float) -> list[str]:
        return [f"{ours * 1e3:,.2f} ms", f"{theirs * 1e3:,.0f} ms", f"{theirs / ours:,.0f}×"]

    loading = beside(result.load_seconds, result.fasttext_load_seconds)
    rows = [
        ["Converting", f"{result.converting_seconds:.0f} s", "", ""],
        ["Its peak private memory", f"{result.converting_memory / 1e9:.2f} GB", "", ""],
        ["Indexing and saving", f"{result.indexing_seconds:.0f} s", "", ""],
        ["Its peak private memory", f"{result.indexing_memory / 1e9:.2f} GB", "", ""],
        ["Load and first lookup", *loading],
        ["First search", f"{result.first_search_seconds * 1e3:,.0f} ms", "", ""],
    ]
    for kind, search in result.searches.items():
        median = beside(search.median_seconds, result.fasttext_search_seconds)
        recall = f"{search.recall:.3f} (manifest: {search.recorded_recall})"
        rows += [
            [f"Neighbours of {kind} words, median", *median],
            ["Their 99th percentile", f"{search.p99_seconds * 1e3:.2f} ms", "", ""],
            [f"Their recall@{_K} on {_EXACT_QUERIES} queries", recall, "", ""],
        ]
    return (
        f"A {result.file_bytes / 1e9:.2f} GB .bin with {result.words:,} words, as many buckets and "
        f"{DIM} dimensions, generated in {result.generating_seconds:.0f} s. Its words are those of "
        f"a real model of {result.source_words:,} words, and affixed and compound forms of them. "
        f"Its rows are that model's, mapped to {DIM} dimensions, plus noise of {NOISE:.0%} of "
        f"their length. Unknown words have a letter put in or changed. "
        f"Index: {result.index_type}.\n\n"
    ) + table(["Work", "gramvec", "fastText", "Ratio"], rows)


def _in_child(
    work: Callable[..., _Result], *arguments: object
) -> tuple[_Result, list[tuple[float, int]]]:
    """Run `work` in a fresh process. Also return (time, private bytes) samples of that process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        child = psutil.Process(pool.submit(os.getpid).result())
        future, samples = pool.submit(work, *arguments), []
        while not future.done():
            memory = child.memory_info()
            samples.append((time.time(), memory.rss - memory.shared))
            wait([future], _SECONDS_BETWEEN_SAMPLES)
        return future.result(), samples


def _timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _import(file: Path, folder: Path) -> tuple[float, float, float]:
    """The times at which the import started, began to index, and ended."""
    stages: dict[str, float] = {}

    def note(event: gramvec.ProgressEvent) -> None:
        stages.setdefault(event.stage, time.time())

    started = time.time()
    gramvec.import_model(file, folder, force=True, progress=note)
    return started, min(moment for stage, moment in stages.items() if "index" in stage), time.time()


def _search(model: gramvec.Model, words: Sequence[str], recorded_recall: float | None) -> Search:
    seconds = [_timed(model.neighbors, word, _K) for word in words]
    hits = 0
    for word in words[:_EXACT_QUERIES]:
        found, true = (dict(model.neighbors(word, _K, exact)) for exact in (False, True))
        hits += len(found.keys() & true.keys())
    p99 = statistics.quantiles(seconds, n=100)[-1]
    return Search(statistics.median(seconds), p99, hits / (_K * _EXACT_QUERIES), recorded_recall)


def _time_fasttext(file: Path, words: Sequence[str]) -> tuple[float, float]:
    """Seconds to load, and to search. The median leaves out the first search's preparations."""
    import fasttext

    start = time.perf_counter()
    model = fasttext.load_model(str(file))
    model.get_word_vector(words[0])
    load_seconds = time.perf_counter() - start
    return load_seconds, statistics.median(_timed(model.get_nearest_neighbors, w) for w in words)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path, help="a real model with n-grams")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the large files")
    parser.add_argument("--quick", action="store_true", help="100,000 words and buckets")
    options = parser.parse_args()
    print(environment(), report(measure(options.model, options.work, options.quick)), sep="\n\n")


if __name__ == "__main__":
    main()
