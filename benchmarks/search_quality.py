"""Score collections on labelled sets, beside TF-IDF, BM25 and a sentence transformer.

    python -m benchmarks.search_quality SET... --work FOLDER [--model MODEL] [--ndcg NAME]...

A set is a folder with `catalog.tsv` and `queries.tsv` (id, text) and `gold.tsv` (query, record),
each with a header. Only the catalogue is ever trained or fitted on. FOLDER keeps the models and
the transformer's vectors for the next run. This needs the `bench` and `teach` extras.
"""

import argparse
import functools
import statistics
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import bm25s
import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer

import gramvec
import gramvec_trainer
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


def by_collection(
    make_model: Callable[[LabelledSet, Path], Path | None], data: LabelledSet, work: Path
) -> Rankings:
    collection = gramvec.build_collection(
        [{"text": text} for text in data.records],
        work / "collection",
        fields=["text"],
        model=make_model(data, work),
        force=True,
    )
    return [[int(hit.id) for hit in hits] for hits in collection.search_many(data.queries, K)]


def taught_model(data: LabelledSet, work: Path) -> Path:
    if not (path := work / "taught").exists():
        corpus, cache = gramvec.Lines(data.records), work.parent / "teacher"
        gramvec_trainer.teach(
            None, path, teacher=TEACHER, corpus=corpus, language="en", cache=cache
        )
    return path


def trained_model(data: LabelledSet, work: Path) -> Path:
    if not (path := work / "trained").exists():
        gramvec_trainer.train(gramvec.Lines(data.records), path)
    return path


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
    parser.add_argument("--model", type=Path, help="a general model to try as well")
    parser.add_argument("--ndcg", action="append", default=[], help="score this set by nDCG@10")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    models = {
        "no model": lambda data, work: None,
        "a model taught on the catalogue": taught_model,
        "a model trained on the catalogue alone": trained_model,
    }
    if arguments.model:
        models["a general model, not taught"] = lambda data, work: arguments.model
    methods = {"TF-IDF on character 3-grams": by_tfidf, "BM25": by_bm25, "MiniLM": by_transformer}
    for name, make_model in models.items():
        methods[f"gramvec, {name}"] = functools.partial(by_collection, make_model)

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


if __name__ == "__main__":
    main()
