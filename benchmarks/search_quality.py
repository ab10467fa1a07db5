"""Score collections on labelled sets, beside TF-IDF, BM25 and a sentence transformer.

    python -m benchmarks.search_quality SET... --work FOLDER [--model MODEL]... [--teacher MODEL]
        [--ndcg NAME]... [--peer NAME]... [--misspellings FILE]

A set is a folder with `catalog.tsv` and `queries.tsv` (id, text) and `gold.tsv` (query, record),
each with a header. `--misspellings` is a file of `wrong<TAB>right` lines, which are searched for in
the last set, as are random letters. This needs the `bench` and `teach` extras.
"""

import argparse
import functools
import random
import re
import statistics
import string
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import bm25s
import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer

import gramvec
from benchmarks.report import environment, table

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
K = 10

Rankings = list[list[int]]


class LabelledSet(NamedTuple):
    """A catalogue, the queries that have an answer, and the rows that answer each."""

    folder: Path
    records: list[str]
    queries: list[str]
    answers: list[set[int]]


def read_set(folder: Path) -> LabelledSet:
    catalog, queries, gold = (
        [line.split("\t", 1) for line in (folder / name).read_text("utf-8").split("\n")[1:] if line]
        for name in ("catalog.tsv", "queries.tsv", "gold.tsv")
    )
    rows = {name: row for row, (name, _) in enumerate(catalog)}
    answers: dict[str, set[int]] = {}
    for query, record in gold:
        answers.setdefault(query, set()).add(rows[record])
    asked = [(text, answers[name]) for name, text in queries if name in answers]
    return LabelledSet(folder, [text for _, text in catalog], *map(list, zip(*asked, strict=True)))


def top_1(rankings: Rankings, answers: list[set[int]]) -> float:
    pairs = zip(rankings, answers, strict=True)
    return 100 * statistics.fmean(bool(right.intersection(rows[:1])) for rows, right in pairs)


def ndcg(rankings: Rankings, answers: list[set[int]]) -> float:
    gains = 1 / np.log2(np.arange(K) + 2)
    return 100 * statistics.fmean(
        gains[: len(rows)] @ [row in right for row in rows] / gains[: len(right)].sum()
        for rows, right in zip(rankings, answers, strict=True)
    )


def by_tfidf(data: LabelledSet, work: Path) -> Rankings:
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True)
    records = vectorizer.fit_transform(data.records)
    return _best((vectorizer.transform(data.queries) @ records.T).toarray())


def by_bm25(data: LabelledSet, work: Path) -> Rankings:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(data.records, **options), show_progress=False)
    return index.retrieve(bm25s.tokenize(data.queries, **options), k=K, show_progress=False)[0]


def by_transformer(data: LabelledSet, work: Path) -> Rankings:
    if not (kept := work / "transformer.npy").exists():
        np.save(kept, _transformer().encode(data.records + data.queries, normalize_embeddings=True))
    records, queries = np.split(np.load(kept), [len(data.records)])
    return _best(queries @ records.T)


def by_collection(data: LabelledSet, work: Path, **options: Any) -> Rankings:
    found = _build(data, work, **options).search_many(data.queries, K)
    return [[int(hit.id) for hit in hits] for hits in found]


def mending_and_nonsense(data: LabelledSet, work: Path, misspellings: Path) -> str:
    """How often a misspelt word of the records finds one with it, and random letters any."""
    collection, chance, words = _build(data, work), random.Random(0), re.compile("[a-z]+").findall
    known = {word for text in data.records for word in words(text.lower())}
    pairs = [line.split("\t") for line in misspellings.read_text("utf-8").splitlines()]
    typed, meant = zip(
        *chance.sample([each for each in pairs if each[1] in known], 600), strict=True
    )
    mended = statistics.fmean(
        bool(hits) and word in words(hits[0].record["text"].lower())
        for word, hits in zip(meant, collection.search_many(typed, 1), strict=True)
    )
    letters = [chance.choices(string.ascii_lowercase, k=chance.randint(4, 12)) for _ in range(600)]
    answered = statistics.fmean(map(bool, collection.search_many(list(map("".join, letters)), 1)))
    return f"Misspellings mended: {mended:.1%}. Random strings with a hit: {answered:.1%}."


def _build(data: LabelledSet, work: Path, **options: Any) -> gramvec.Collection:
    records = [{"text": text} for text in data.records]
    return gramvec.build_collection(
        records, work / "collection", fields="text", force=True, **options
    )


def _best(scores: np.ndarray) -> Rankings:
    return np.argsort(-scores, axis=1, kind="stable")[:, :K].tolist()


@functools.cache
def _transformer() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(TEACHER, device="cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    peers = {"TF-IDF": by_tfidf, "BM25": by_bm25, "MiniLM": by_transformer}
    parser.add_argument("--model", type=Path, action="append", default=[])
    parser.add_argument("--teacher", type=Path, help="a taught model to try with its teacher")
    parser.add_argument("--ndcg", action="append", default=[], help="score this set by nDCG@10")
    parser.add_argument("--peer", action="append", choices=peers, help="by default all")
    parser.add_argument("--misspellings", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    methods = {name: peers[name] for name in arguments.peer or peers}
    methods["gramvec, no model"] = by_collection
    for model in arguments.model:
        methods[f"gramvec, {model.name}"] = functools.partial(by_collection, model=model)
    if model := arguments.teacher:
        taught = functools.partial(by_collection, model=model, teacher=True)
        methods[f"gramvec, {model.name} and its teacher"] = taught

    scores: dict[str, list[float]] = {name: [] for name in methods}
    for data in map(read_set, arguments.sets):
        (work := arguments.work / data.folder.name).mkdir(parents=True, exist_ok=True)
        measure = ndcg if data.folder.name in arguments.ndcg else top_1
        for name, method in methods.items():
            scores[name].append(measure(list(map(list, method(data, work))), data.answers))
    rows = (
        [name, *(f"{score:.1f}" for score in [*each, statistics.fmean(each)])]
        for name, each in scores.items()
    )
    print(environment() + "\n")
    print(table(["", *(folder.name for folder in arguments.sets), "Mean"], rows))
    if arguments.misspellings:
        print(mending_and_nonsense(data, work, arguments.misspellings))


if __name__ == "__main__":
    main()
