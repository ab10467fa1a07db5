"""Time a collection of a million records on one thread, beside scikit-learn and Tantivy.

    python -m benchmarks.search_speed CORPUS --work FOLDER [--size N] [--part NAME]...

A record is ten words of CORPUS: two runs of five, from random places. A query is six of a
record's words, one of them misspelt. Each measurement has a process of its own. The parts are
`peers`, `recall`, `growth` (a thousand records to ten times `--size`) and `model` (needs
`--model`). This needs the `bench` extra, and 8 GB of disk at the full size.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import shutil
import statistics
import string
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

import gramvec
from benchmarks.report import environment, table

K = 10
_QUERIES, _EXACT_QUERIES, _WARM_UP = 1000, 50, 20
_RUN, _QUERY_WORDS = 5, 6
_SMALL_SIZE = 1000

Search = Callable[[str], list[int]]


class Workload(NamedTuple):
    """A CSV file of records, with queries and the row that each was made from."""

    file: Path
    queries: list[str]
    rows: list[int]


def make_workload(corpus: Path, work: Path, size: int) -> Workload:
    if not (file := work / f"records-{size}.csv").exists():
        words = corpus.read_text("utf-8").replace('"', "").replace(",", "").split()
        starts = np.random.default_rng(0).integers(len(words) - _RUN, size=(size, 2))
        with file.open("w", encoding="utf-8") as output:
            output.write("id,text\n")
            for row, (a, b) in enumerate(map(np.ndarray.tolist, starts)):
                output.write(f"{row},{' '.join(words[a : a + _RUN] + words[b : b + _RUN])}\n")
    chance = random.Random(0)
    rows = chance.sample(range(size), _QUERIES)
    texts = dict.fromkeys(rows, "")
    texts.update((row, text) for row, text in enumerate(_texts(file)) if row in texts)
    return Workload(file, [_query(text, chance) for text in texts.values()], rows)


def _texts(file: Path) -> Iterator[str]:
    with file.open(encoding="utf-8") as lines:
        yield from (line.partition(",")[2][:-1] for line in itertools.islice(lines, 1, None))


def _query(text: str, chance: random.Random) -> str:
    words = text.split()
    words = [words[place] for place in sorted(chance.sample(range(len(words)), _QUERY_WORDS))]
    word = words[which := chance.randrange(len(words))]
    cut = chance.randrange(len(word))
    words[which] = word[:cut] + chance.choice(string.ascii_lowercase) + word[cut + 1 :]
    return " ".join(words)


def _timed_queries(search: Search, load: Workload) -> list[str]:
    """The mean and the 99th percentile of a query's time, and the top-1 accuracy."""
    for query in load.queries[:_WARM_UP]:
        search(query[::-1])
    seconds, right = [], 0
    for query, row in zip(load.queries, load.rows, strict=True):
        start = time.perf_counter()
        right += search(query)[:1] == [row]
        seconds.append(time.perf_counter() - start)
    mean, slow = statistics.fmean(seconds), np.quantile(seconds, 0.99)
    return [f"{1000 * mean:.2f}", f"{1000 * slow:.1f}", f"{100 * right / len(seconds):.1f}"]


def _private_mb() -> float:
    """Resident memory that no file backs."""
    memory = psutil.Process().memory_info()
    return (memory.rss - memory.shared) / 2**20


def _folder(load: Workload, model: Path | None) -> Path:
    return load.file.with_suffix(".with-model" if model else ".collection")


def _build(load: Workload, model: Path | None) -> list[str]:
    """Seconds from the CSV file to the finished folder, peak private MB, and MB on disk."""
    folder, options = _folder(load, model), {"fields": ["text"], "id": "id", "threads": 1}
    shutil.rmtree(folder, ignore_errors=True)
    # This loads the compiled code, or compiles it.
    gramvec.build_collection([{"id": 0, "text": "a"}], folder, **options)
    samples, done = [_private_mb()], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            samples.append(_private_mb())

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    built = gramvec.build_collection(load.file, folder, model=model, force=True, **options)
    seconds = time.perf_counter() - start
    done.set()
    stored = sum(file["bytes"] for file in built.info()["files"].values())
    return [f"{seconds:.1f}", f"{max(samples):,.0f}", f"{stored / 2**20:,.0f}"]


def _search(load: Workload, model: Path | None) -> list[str]:
    """What `_timed_queries` gives, and then the private MB of the process that searched."""
    collection = gramvec.load_collection(_folder(load, model))
    # A server's maps are soon all in place, where a new process first faults in each page.
    collection.search_many([query[::-1] for query in load.queries], threads=1)
    figures = _timed_queries(lambda text: [int(hit.id) for hit in collection.search(text, K)], load)
    collection.search(load.queries[0], filter={"id": list(range(1000))})
    return [*figures, f"{_private_mb():,.0f}"]


def _scikit_learn(load: Workload) -> list[str]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    texts, start = list(_texts(load.file)), time.perf_counter()
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    by_ngram = vectorizer.fit_transform(texts).T.tocsr()
    seconds = time.perf_counter() - start

    def search(text: str) -> list[int]:
        return sp_matmul_topn(vectorizer.transform([text]), by_ngram, K, sort=True).indices.tolist()

    return [f"{seconds:.1f}", *_timed_queries(search, load)]


def _tantivy(load: Workload) -> list[str]:
    import tantivy

    texts, start = list(_texts(load.file)), time.perf_counter()
    schema = tantivy.SchemaBuilder().add_text_field("text", index_option="freq").build()
    index = tantivy.Index(schema)
    # With one thread and room for all, documents keep their numbers in a single segment.
    writer = index.writer(2_000_000_000, 1)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    seconds, searcher = time.perf_counter() - start, index.searcher()

    def search(text: str) -> list[int]:
        # Without a count of all matches, it may skip those that cannot reach the top.
        hits = searcher.search(index.parse_query(text, ["text"]), K, count=False).hits
        return [address.doc for _, address in hits]

    return [f"{seconds:.1f}", *_timed_queries(search, load)]


def _recall(load: Workload) -> float:
    """Recall@10 against exact search. A hit that ties with the tenth exact one counts."""
    collection, queries = (
        gramvec.load_collection(_folder(load, None)),
        load.queries[:_EXACT_QUERIES],
    )
    answers = (collection.search_many(queries, K, exact=exact) for exact in (False, True))
    return statistics.fmean(
        sum(hit.score >= best[-1].score for hit in found) / len(best)
        for found, best in zip(*answers, strict=True)
    )


def _in_child(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(function, *arguments).result()


def _ours(load: Workload, model: Path | None = None) -> list[str]:
    return [*_in_child(_build, load, model), *_in_child(_search, load, model)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--part", action="append", choices=["peers", "recall", "growth", "model"])
    peers = {"scikit-learn": _scikit_learn, "Tantivy": _tantivy}
    parser.add_argument("--peer", action="append", choices=peers, help="by default both")
    arguments = parser.parse_args()
    parts = arguments.part or ["peers", "recall", "growth", *["model"] * bool(arguments.model)]
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ["OMP_NUM_THREADS"] = "1"
    size, query_columns = arguments.size, ["A query, ms", "99th percentile", "Top-1, %"]

    def workload(records: int) -> Workload:
        return _in_child(make_workload, arguments.corpus, arguments.work, records)

    print(environment() + "\n")
    load = workload(size)
    if "peers" in parts:
        ours = _ours(load)
        rows = [[name, *_in_child(peers[name], load)] for name in arguments.peer or peers]
        rows.append(["gramvec", ours[0], *ours[3:6]])
        print(table([f"{size:,} records", "Index, s", *query_columns], rows))
        print(
            f"Private MB: {ours[1]} to build, {ours[6]} to search. Disk: {ours[2]} MB\n", flush=True
        )
    if "recall" in parts:
        if not _folder(load, None).exists():
            _in_child(_build, load, None)
        print(f"Recall@{K} against exact search: {_in_child(_recall, load):.3f}\n", flush=True)
    runs = [(each, None) for each in (_SMALL_SIZE, size, 10 * size) if "growth" in parts]
    runs += [(each, arguments.model) for each in (_SMALL_SIZE, size) if "model" in parts]
    header = ["Records", "Build, s", "Its private MB", "Disk, MB", *query_columns, "Private MB"]
    rows = [[f"{n:,}" + ", with a model" * bool(m), *_ours(workload(n), m)] for n, m in runs]
    print(table(header, rows) if rows else "")


if __name__ == "__main__":
    main()
