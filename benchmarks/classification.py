"""Score `tune` and `classify` beside fastText, a TF-IDF SVM and MiniLM with logistic regression.

    python -m benchmarks.classification SET --model MODEL --work FOLDER [--only PART]...

SET is a folder as for `search_quality`, with two more files that have a header: `intents.tsv` (a
record's id and its label) and `train.tsv` (more texts, each with its label). A query's label is
that of its answers. This needs the `bench`, `teach` and `test` extras.
"""

import argparse
import functools
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import fasttext
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import gramvec
import gramvec_trainer
from benchmarks.report import environment, table
from benchmarks.search_quality import TEACHER, read_set
from benchmarks.typist import Typist
from gramvec._teacher.loading import load_teacher

UNSEEN_LABELS = 16
TYPO_SHARE = 0.3
SIZES = (10_000, 100_000, 1_000_000)

Examples = list[tuple[str, str]]
# Gives texts their labels, and a score for each that rises with its chance of being right.
Classify = Callable[[list[str]], tuple[Any, Any]]


class Data(NamedTuple):
    few: Examples
    more: Examples
    queries: Examples
    model: Path
    work: Path


def read_data(folder: Path, model: Path, work: Path) -> Data:
    found = read_set(folder)
    intents, more = (
        [tuple(line.split("\t")) for line in (folder / name).read_text("utf-8").splitlines()[1:]]
        for name in ("intents.tsv", "train.tsv")
    )
    labels = [label for _, label in intents]
    queries = [(x, labels[min(rows)]) for x, rows in zip(found.queries, found.answers, strict=True)]
    return Data(list(zip(found.records, labels, strict=True)), more, queries, model, work)


def tuned(data: Data, examples: Examples, start: Path | None, by: str = "label") -> gramvec.Model:
    records = [{"text": text, by: right} for text, right in examples]
    output = data.work / "tuned"
    return gramvec_trainer.tune(start, output, records, field="text", force=True, **{by: by})


def by_gramvec(data: Data, examples: Examples, from_model: bool = True) -> Classify:
    model = tuned(data, examples, data.model if from_model else None)
    return lambda texts: tuple(zip(*(first for [first] in model.classify(texts)), strict=True))


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def train_fasttext(data: Data, examples: Examples, **settings: int) -> Any:
    path = data.work / "fasttext.txt"
    path.write_text("".join(f"__label__{y} {_spaced(x)}\n" for x, y in examples), "utf-8")
    epochs = 200 if len(examples) < 2000 else 50
    return fasttext.train_supervised(
        str(path), epoch=epochs, lr=1.0, bucket=200_000, thread=1, verbose=0, **settings
    )


def by_fasttext(data: Data, examples: Examples, **settings: int) -> Classify:
    model = train_fasttext(data, examples, **settings)

    def classify(texts: list[str]) -> tuple[Any, Any]:
        labels, chances = model.predict(list(map(_spaced, texts)))
        return [label.removeprefix("__label__") for [label] in labels], np.ravel(chances)

    return classify


def by_svm(_: Data, examples: Examples) -> Classify:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(make_union(words, characters), LinearSVC())
    model.fit(*zip(*examples, strict=True))
    return lambda texts: _best(model.classes_, model.decision_function(texts))


def by_minilm(_: Data, examples: Examples) -> Classify:
    texts, labels = zip(*examples, strict=True)
    model = LogisticRegression(C=100, max_iter=300).fit(_encoded(list(texts)), labels)
    return lambda texts: _best(model.classes_, model.predict_proba(_encoded(texts)))


_teacher, _answers = functools.cache(load_teacher), dict[str, Any]()


def _encoded(texts: list[str]) -> Any:
    if new := [text for text in texts if text not in _answers]:
        _answers.update(zip(new, _teacher(TEACHER).ask(new), strict=True))
    return np.array([_answers[text] for text in texts])


def _best(labels: Any, scores: Any) -> tuple[Any, Any]:
    return labels[scores.argmax(axis=1)], scores.max(axis=1)


METHODS: dict[str, Callable[[Data, Examples], Classify]] = {
    "gramvec, from the model": by_gramvec,
    "gramvec, from the texts alone": functools.partial(by_gramvec, from_model=False),
    "fastText, with character n-grams": functools.partial(by_fasttext, minn=3, maxn=5),
    "fastText, with word pairs": functools.partial(by_fasttext, wordNgrams=2),
    "A linear SVM on TF-IDF": by_svm,
    "MiniLM with logistic regression": by_minilm,
}


def answered(classify: Classify, queries: Examples) -> tuple[Any, Any]:
    """Tell for each query whether its answer is right, and give that answer's score."""
    labels, scores = classify([text for text, _ in queries])
    return np.array(labels) == [label for _, label in queries], np.array(scores)


def accuracy(data: Data) -> str:
    every, chance = data.few + data.more, random.Random(0)
    unseen = set(chance.sample(sorted({label for _, label in every}), UNSEEN_LABELS))
    is_unseen = np.array([label in unseen for _, label in data.queries])
    typist = Typist((text.lower() for text, _ in data.few), seed=0)

    def slip(word: re.Match[str]) -> str:
        return typist.misspell(word[0]) if chance.random() < TYPO_SHARE else word[0]

    misspelt = [(re.sub(r"[^\W\d]{4,}", slip, text), label) for text, label in data.queries]
    rows, notes = [], []
    for name, method in METHODS.items():
        shares = []
        for examples in (data.few, every):
            right, scores = answered(classify := method(data, examples), data.queries)
            shares.append(right.mean())
            if name.startswith("gramvec"):
                sure = f"{np.mean(scores >= 0.9):.0%} of answers, {right[scores >= 0.9].mean():.1%}"
                notes.append(f"- {name}, {len(examples):,}: at 0.9 or more are {sure} right")
        shares.append(answered(classify, misspelt)[0].mean())
        right, scores = answered(
            method(data, [x for x in every if x[1] not in unseen]), data.queries
        )
        shares.append(np.mean(scores[is_unseen] >= np.quantile(scores[right], 0.2)))
        rows.append([name, *(f"{100 * share:.1f}" for share in shares)])
    header = [
        "",
        f"{len(data.few):,} examples",
        f"{len(every):,}",
        "With typos",
        "Unseen let through",
    ]
    return table(header, rows) + "\n" + "\n".join(notes)


def pairs(data: Data) -> str:
    chance, answers = random.Random(0), dict[str, list[str]]()
    for text, label in data.few:
        answers.setdefault(label, []).append(text)
    examples = [(text, chance.choice(answers[label])) for text, label in data.more]
    records, rows = [{"text": text, "label": label} for text, label in data.few], []
    for name, model in ("before", data.model), ("after", tuned(data, examples, data.model, "pair")):
        row = [name]
        for teacher in (False, True):
            options = {"fields": "text", "model": model, "teacher": teacher, "force": True}
            collection = gramvec.build_collection(records, data.work / "collection", **options)
            hits = ((collection.search(text, 1), label) for text, label in data.queries)
            right = [bool(found) and found[0].record["label"] == label for found, label in hits]
            row.append(f"{100 * np.mean(right):.1f}")
        rows.append(row)
    return table(["Tuning on pairs", "Top-1", "With `--teacher`"], rows)


def _seconds(work: Callable[[], object], repeats: int) -> float:
    """Time the work after a first run, which loads or compiles code, and take the median."""
    times = [time.perf_counter()]
    for _ in range(repeats + 1):
        work()
        times.append(time.perf_counter())
    return float(np.median(np.diff(times)[1:]))


def speed(data: Data) -> str:
    every, texts = data.few + data.more, [text for text, _ in data.queries] * 20
    tuning = _seconds(lambda: tuned(data, every, data.model), 3)
    ours, theirs = gramvec.load(data.work / "tuned"), train_fasttext(data, every)
    spaced = list(map(_spaced, texts))
    work = {"classify": lambda: ours.classify(texts), "predict": lambda: theirs.predict(spaced)}
    rates = (f"`{name}`: {len(texts) / _seconds(x, 9):,.0f} texts/s" for name, x in work.items())
    return f"Tuning on {len(every):,} examples: {tuning:.1f} s. " + "; ".join(rates)


def scale(data: Data) -> str:
    """Tune on texts that each join halves of two examples of a label, from the command line."""
    chance, by_label, rows = random.Random(0), dict[str, list[list[str]]](), []
    for text, label in data.more:
        by_label.setdefault(label, []).append(text.split())
    for size in SIZES:
        with (path := data.work / "many.jsonl").open("w") as file:
            for label in chance.choices(list(by_label), k=size):
                parts = (
                    chance.sample(x, len(x) // 2 + 1) for x in chance.sample(by_label[label], 2)
                )
                text = " ".join(word for part in parts for word in part)
                file.write(json.dumps({"text": text, "label": label}) + "\n")
        command = [sys.executable, "-m", "benchmarks.measured", "gramvec_app", "tune", data.model]
        command += [path, "--field=text", "--label=label", "--force", "-o", data.work / "tuned"]
        start = sum(os.times()[2:4])
        peak = subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1]
        rows.append([f"{size:,}", f"{sum(os.times()[2:4]) - start:.0f}", f"{float(peak):,.0f}"])
    return table(["Examples", "CPU seconds", "Peak MB"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, pairs, speed, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", action="append", choices=parts)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    data = read_data(arguments.set, arguments.model, arguments.work)
    print(environment())
    for name in arguments.only or parts:
        print(f"\n{parts[name](data)}", flush=True)


if __name__ == "__main__":
    main()
