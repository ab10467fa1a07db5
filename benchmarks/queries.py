"""Loading, lookups, text embedding and neighbours, beside fastText and gensim.

    python -m benchmarks.queries MODEL MODEL.bin CORPUS

The `.bin` holds the same vectors as the folder: export the one, or import the other.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from gensim.models.fasttext import load_facebook_vectors
from xopen import xopen

import gramvec
from benchmarks.report import environment, table
from benchmarks.words import known_words, typos
from gramvec._base.arrays import unit

_BATCH = 1000
_TEXT_BATCH = 100
_PARAGRAPH_TOKENS = range(40, 400)
_CORPUS_LINES = 100_000
_K = 10
# Long enough for the BLAS threads of the previous library to stop spinning.
_WARMING_SECONDS = 0.12

Work = Callable[[Any], object]


@dataclass(frozen=True)
class Comparison:
    """`seconds` holds each library's time for one call, or for one word or text of a batch."""

    work: str
    seconds: Mapping[str, float]
    against: Sequence[str]
    recall: float | None = None

    @property
    def peer(self) -> str:
        """The faster of the peers in `against`."""
        return min(self.against, key=self.seconds.__getitem__)

    @property
    def ratio(self) -> float:
        return self.seconds[self.peer] / self.seconds["gramvec"]


@dataclass(frozen=True)
class _Libraries:
    model: gramvec.Model
    fasttext: Any
    gensim: Any


def export_and_measure(folder: Path, corpus: Path, quick: bool) -> list[Comparison]:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        binary = Path(scratch, "exported.bin")
        gramvec.export_model(folder, binary, "fasttext")
        return measure(folder, binary, corpus, quick)


def measure(folder: Path, binary: Path, corpus: Path, quick: bool = False) -> list[Comparison]:
    rounds = 3 if quick else 9
    loading, libraries = _loading(folder, binary, 1 if quick else 3)
    model = libraries.model
    count = (rounds + 1) * 5 * _BATCH
    words = {"known": known_words(model, count), "unknown": typos(model, count)}
    results = [loading]
    results += [_single_words(libraries, kind, words[kind], rounds) for kind in words]
    results += [_word_batches(libraries, kind, words[kind], rounds) for kind in words]
    results.append(_paragraphs(libraries, corpus, rounds))
    searches = 800 if quick else 1600
    results += [_neighbors(libraries, kind, words[kind][:searches], 3) for kind in words]
    return results


def report(results: Sequence[Comparison]) -> str:
    libraries = ("gramvec", "fastText", "gensim")
    rows = [
        [
            result.work,
            *(duration(result.seconds.get(name)) for name in libraries),
            f"{result.ratio:.1f}× {result.peer}",
            "" if result.recall is None else f"{result.recall:.3f}",
        ]
        for result in results
    ]
    return table(["Work", *libraries, "Ratio", "Recall@10"], rows)


def _loading(folder: Path, binary: Path, rounds: int) -> tuple[Comparison, _Libraries]:
    """The process is running already, with its imports done and compiled code loaded."""
    word = gramvec.load(folder).words[1]
    gramvec.load(folder).vector(word)
    loaders: dict[str, tuple[Callable[[str], Any], str, int]] = {
        "gramvec": (gramvec.load, str(folder), 5 * rounds),
        "fastText": (fasttext.load_model, str(binary), rounds),
        "gensim": (load_facebook_vectors, str(binary), 1),
    }
    loaded, seconds = {}, {}
    for name, (load, path, repeats) in loaders.items():
        times = []
        for _ in range(repeats):
            loaded.pop(name, None)
            start = time.perf_counter()
            loaded[name] = opened = load(path)
            opened.vector(word) if name == "gramvec" else opened[word]
            times.append(time.perf_counter() - start)
            del opened
        seconds[name] = statistics.median(times)
    libraries = _Libraries(*loaded.values())
    ours, theirs = libraries.model.vector(word), libraries.gensim[word]
    if ours.shape != theirs.shape or not np.allclose(unit(ours), unit(theirs), atol=1e-4):
        raise SystemExit(f"{binary} does not hold the vectors of {folder}; export that folder")
    return Comparison("Load and first lookup", seconds, ["fastText"]), libraries


def _single_words(libraries: _Libraries, kind: str, words: list[str], rounds: int) -> Comparison:
    calls = {
        "gramvec": libraries.model.vector,
        "fastText": libraries.fasttext.get_word_vector,
        "gensim": libraries.gensim.get_vector,
    }
    return Comparison(f"`vector`, {kind}", _race(calls, words, rounds), ["fastText", "gensim"])


def _word_batches(libraries: _Libraries, kind: str, words: list[str], rounds: int) -> Comparison:
    """Each peer gets the quickest way to one matrix, which for gensim is not `wv[words]`."""
    keyed, fasttext_vector = libraries.gensim, libraries.fasttext.get_word_vector

    def gather(batch: list[str]) -> object:
        return keyed.vectors.take(list(map(keyed.key_to_index.__getitem__, batch)), axis=0)

    def compose(batch: list[str]) -> object:
        return np.array(list(map(keyed.get_vector, batch)))

    calls: dict[str, Work] = {
        "gramvec": libraries.model.vectors,
        "fastText": lambda batch: np.array(list(map(fasttext_vector, batch))),
        "gensim": gather if kind == "known" else compose,
    }
    seconds = _race(calls, _batches(words, _BATCH), rounds, _BATCH)
    return Comparison(f"`vectors`, {kind}, per word", seconds, ["fastText", "gensim"])


def _paragraphs(libraries: _Libraries, corpus: Path, rounds: int) -> Comparison:
    with xopen(corpus, "rt", encoding="utf-8") as file:
        lines = [line.strip() for line in itertools.islice(file, _CORPUS_LINES)]
    texts = [line for line in lines if len(line.split()) in _PARAGRAPH_TOKENS] or lines
    texts = list(itertools.islice(itertools.cycle(texts), (rounds + 1) * 10 * _TEXT_BATCH))
    sentence_vector = libraries.fasttext.get_sentence_vector
    calls: dict[str, Work] = {
        "gramvec": libraries.model.embed,
        "fastText": lambda batch: np.array(list(map(sentence_vector, batch))),
    }
    seconds = _race(calls, _batches(texts, _TEXT_BATCH), rounds, _TEXT_BATCH)
    tokens = statistics.mean(len(text.split()) for text in texts)
    return Comparison(f"`embed`, per text of {tokens:.0f} tokens", seconds, ["fastText"])


def _neighbors(libraries: _Libraries, kind: str, words: list[str], rounds: int) -> Comparison:
    model, keyed = libraries.model, libraries.gensim
    seconds = _race({"gramvec": model.neighbors, "gensim": keyed.most_similar}, words, rounds)
    directions, hits = unit(model.vectors(model.words)), 0
    for batch in _batches(words, 100):
        for word, cosines in zip(batch, model.vectors(batch) @ directions.T, strict=True):
            if word in model:
                cosines[model.words.index(word)] = -np.inf
            exact = {model.words[index] for index in np.argpartition(-cosines, _K)[:_K]}
            hits += sum(neighbor.word in exact for neighbor in model.neighbors(word, _K))
    return Comparison(f"`neighbors`, {kind}", seconds, ["gensim"], hits / (_K * len(words)))


def _race(
    calls: Mapping[str, Work], inputs: Sequence[Any], rounds: int, items: int = 1
) -> dict[str, float]:
    """Median seconds for an item.

    The libraries take turns. Each warms up on the inputs of the round before, and gets new ones.
    """
    times: dict[str, list[float]] = {name: [] for name in calls}
    for earlier, share in itertools.pairwise(_batches(inputs, len(inputs) // (rounds + 1))):
        for name, call in calls.items():
            warm, repeated = time.perf_counter() + _WARMING_SECONDS, itertools.cycle(earlier)
            while time.perf_counter() < warm:
                call(next(repeated))
            start = time.perf_counter()
            for argument in share:
                call(argument)
            times[name].append((time.perf_counter() - start) / (len(share) * items))
    return {name: statistics.median(measured) for name, measured in times.items()}


def _batches(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items) - size + 1, size)]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 1e-3:
        return f"{seconds * 1e3:,.{0 if seconds >= 0.1 else 2}f} ms"
    return f"{seconds * 1e6:.{0 if seconds >= 1e-4 else 2}f} µs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a gramvec folder")
    parser.add_argument("binary", type=Path, help="the same vectors as a fastText .bin")
    parser.add_argument("corpus", type=Path, help="tokenised text, a paragraph a line")
    parser.add_argument("--quick", action="store_true", help="fewer rounds")
    arguments = parser.parse_args()
    results = measure(arguments.model, arguments.binary, arguments.corpus, arguments.quick)
    print(environment(), report(results), sep="\n\n")


if __name__ == "__main__":
    main()
