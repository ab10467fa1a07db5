"""Time writes to a collection of a million records, and searches after them, beside Tantivy.

    python -m benchmarks.writes CORPUS --work FOLDER [--size N] [--only NAME]

The records and queries are those of `benchmarks.search_speed`. After a build from CSV, a tenth of
the records, chosen at random, are replaced: 300 of them singly, and the rest in batches of 1,000.
Each write is on disk and can be searched before the next starts. Both engines store the records.
This needs the `bench` extra.
"""

import argparse
import csv
import random
import shutil
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gramvec
from benchmarks.report import environment, table
from benchmarks.search_speed import K, Workload, make_workload

_SINGLE_WRITES, _BATCH = 300, 1000

Record = dict[str, str]


class Gramvec:
    def __init__(self, file: Path, folder: Path) -> None:
        self._collection = gramvec.build_collection(file, folder, fields="text", id="id")
        self.upsert = self._collection.upsert

    def search(self, text: str) -> object:
        return self._collection.search(text, K)


class Tantivy:
    def __init__(self, file: Path, folder: Path) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder()
        schema.add_text_field("id", stored=True, tokenizer_name="raw")
        schema.add_text_field("text", stored=True, index_option="freq")
        folder.mkdir()
        self._index, self._document = tantivy.Index(schema.build(), str(folder)), tantivy.Document
        self._writer = self._index.writer()
        self._add(_records(file))

    def upsert(self, records: list[Record]) -> None:
        for record in records:
            self._writer.delete_documents_by_term("id", record["id"])
        self._add(records)

    def search(self, text: str) -> object:
        searcher = self._index.searcher()
        hits = searcher.search(self._index.parse_query(text, ["text"]), K, count=False).hits
        return [searcher.doc(address) for _, address in hits]

    def _add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._writer.add_document(self._document(**record))
        self._writer.commit()
        self._index.reload()


def _records(file: Path) -> Iterable[Record]:
    with file.open(encoding="utf-8") as lines:
        yield from csv.DictReader(lines)


def _seconds(work: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    seconds = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        seconds.append(time.perf_counter() - start)
    return seconds


def _measure(kind: type[Gramvec | Tantivy], load: Workload, size: int) -> dict[str, str]:
    folder, chance = load.file.with_suffix(".written"), random.Random(1)
    texts = chance.sample([record["text"] for record in _records(load.file)], size // 10)
    ids = chance.sample(range(size), len(texts))
    new = [{"id": str(id), "text": text} for id, text in zip(ids, texts, strict=True)]
    (small := load.file.with_name("one.csv")).write_text("id,text\n0,a\n")
    for file in (small, load.file):  # The first turn loads the compiled code.
        shutil.rmtree(folder, ignore_errors=True)
        start = time.perf_counter()
        engine = kind(file, folder)
        figures = {"Build from CSV, s": f"{time.perf_counter() - start:.1f}"}

    def report(when: str) -> None:
        _seconds(engine.search, (query[::-1] for query in load.queries))
        query = statistics.fmean(_seconds(engine.search, load.queries))
        figures[f"A query {when}, ms"] = f"{1000 * query:.2f}"
        disk = sum(file.stat().st_size for file in folder.iterdir())
        figures[f"Disk {when}, MB"] = f"{disk / 2**20:,.0f}"

    report("before")
    batches = [new[at : at + _BATCH] for at in range(_SINGLE_WRITES, len(new), _BATCH)]
    rate = (len(new) - _SINGLE_WRITES) / sum(_seconds(engine.upsert, batches))
    figures["Batches, records a second"] = f"{rate:,.0f}"
    singles = _seconds(engine.upsert, ([record] for record in new[:_SINGLE_WRITES]))
    figures["One upsert, ms"] = f"{1000 * statistics.fmean(singles):.1f}"
    figures["The slowest, ms"] = f"{1000 * max(singles):.1f}"
    report("after")
    return figures


def main() -> None:
    engines = {"gramvec": Gramvec, "Tantivy": Tantivy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--only", choices=engines)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    load = make_workload(arguments.corpus, arguments.work, arguments.size)
    names = [arguments.only] if arguments.only else list(engines)
    results = [_measure(engines[name], load, arguments.size) for name in names]
    print(environment() + "\n")
    rows = [[figure, *(each[figure] for each in results)] for figure in results[0]]
    print(table([f"{arguments.size:,} records", *names], rows))


if __name__ == "__main__":
    main()
