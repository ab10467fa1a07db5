"""Fit the weights of `correct`, and print them for core/gramvec/_spelling/weights.py.

    python -m benchmarks.fit_correction MODEL CORPUS [MODEL CORPUS]...

Each model must have been trained on its corpus. A fifth of the corpus is taken out of the
vocabulary's counts, and its phrases get synthetic errors. The weights are those under which the
phrases as written are likeliest.
"""

import argparse
import collections
import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

import gramvec
from benchmarks.typist import SHORTEST_MISSPELT, Typist, phrases
from gramvec._base.arrays import frozen
from gramvec._spelling.context import VectorJudge
from gramvec._spelling.corrector import Corrector
from gramvec._spelling.lexicon import Lexicon
from gramvec._spelling.readings import Reading
from gramvec._spelling.spelling_index import SpellingIndex, build_spelling_index
from gramvec._spelling.typed_words import typed_words
from gramvec._spelling.weights import FITTED, FIXED, WEIGHTS
from gramvec._tables.rows import make_rows
from gramvec._tables.vocabulary import Vocabulary

# The share of words with each error. About one query of three words in seven then has one.
TYPO_RATE, SPLIT_RATE, JOIN_RATE = 0.04, 0.005, 0.005
# A lone word, and a query of any length from held-out text, has as many errors as so many words.
_WORDS_OF_A_QUERY = 3
# People misspell long and rare words more often.
_RARITY_EXPONENT = 0.25
_MOST_READINGS = 30
_RIDGE = 0.01
_STRETCHES = 50


class Paths(NamedTuple):
    """Every way through each stretch. Those of stretch i begin at row `starts[i]`."""

    evidence: csr_matrix
    is_right: np.ndarray
    starts: np.ndarray


def spoiled(
    model: gramvec.Model, queries: list[list[str]], is_unseen: bool
) -> Iterator[list[tuple[str, list[str]]]]:
    """Put errors into queries. Each typed word comes with the words that it stands for."""
    chance, typist = random.Random(0), Typist(model.words[:5000], seed=0)

    def proneness(word: str) -> float:
        if len(word) < SHORTEST_MISSPELT:
            return 0
        return float(len(word) / max(model.count(word), 5) ** _RARITY_EXPONENT)

    scale = TYPO_RATE / np.mean([proneness(word) for query in queries for word in query])
    for query in queries:
        typed: list[tuple[str, list[str]]] = []
        boost = _WORDS_OF_A_QUERY / len(query) if is_unseen or len(query) == 1 else 1
        for word in query:
            if chance.random() < boost * scale * proneness(word):
                typed.append((typist.misspell(word), [word]))
            elif len(word) > 3 and chance.random() < boost * 2 * SPLIT_RATE:
                typed += zip(typist.split(word), ([word], []), strict=True)
            else:
                typed.append((word, [word]))
            if len(typed) > 1 and chance.random() < boost * 1.4 * JOIN_RATE:
                (first, firsts), (second, seconds) = typed[-2:]
                typed[-2:] = [(first + second, firsts + seconds)]
        yield typed


def _ways(stretch: list[Reading], start: int) -> Iterator[list[Reading]]:
    if start == stretch[-1].stop:
        yield []
    for reading in stretch:
        if reading.start == start:
            yield from ([reading, *rest] for rest in _ways(stretch, reading.stop))


def hold_out(model: gramvec.Model, lines: list[str]) -> tuple[Corrector, list[str]]:
    """Make a corrector that counted no word of every fifth stretch of a corpus, and return those.

    A stretch is as long as a few books, so that it has names and spellings of its own.
    """
    held = [line for row, line in enumerate(lines) if row * _STRETCHES // len(lines) % 5 == 2]
    less = collections.Counter(word for line in held for word in line.split())
    counts = np.array([model.count(word) - less[word] for word in model.words])
    least = model.info()["settings"]["min_count"]
    ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= least)]
    words = [model.words[each] for each in ids]
    vocabulary = Vocabulary.build([word.encode() for word in words], counts[ids])
    index = SpellingIndex(*map(frozen, build_spelling_index(vocabulary.strings)))
    judge = VectorJudge(make_rows(model.dim, model.vectors(words)))
    return Corrector(Lexicon(vocabulary, index, str.lower), judge), held


def examples(model: gramvec.Model, corpus: Path, count: int) -> Iterator[list[tuple[list, bool]]]:
    """For each doubtful stretch, the ways through it and whether each is right."""
    corrector, lines = model._corrector, corpus.read_text(encoding="utf-8").splitlines()
    if is_unseen := corrector.lexicon.real_words.language != "en":
        corrector, lines = hold_out(model, lines)
    random.Random(0).shuffle(lines)
    queries = list(itertools.islice(phrases(lines, range(1, 7), seed=0), count))
    for pairs in spoiled(model, queries, is_unseen):
        words = typed_words(text := " ".join(word for word, _ in pairs))
        if [word.key for word in words] != text.split():
            continue

        def output(reading: Reading, keys: list[str] = text.split()) -> list[str]:  # noqa: B008
            return [word.text for word in reading.words] or [keys[reading.start]]

        for stretch in corrector.doubtful_stretches(text, words):
            start, stop = stretch[0].start, stretch[-1].stop
            if stop - start > 1 and len(stretch) > _MOST_READINGS:
                continue
            ways = list(_ways(stretch, start))
            meant = [word for _, each in pairs[start:stop] for word in each]
            right = [[word for each in way for word in output(each)] == meant for way in ways]
            if not any(right):  # It is then best to change nothing.
                right = [not any(reading.is_change for reading in way) for way in ways]
            yield list(zip(ways, right, strict=True))


def tabulate(stretches: Iterator[list[tuple[list, bool]]]) -> Paths:
    columns = {name: column for column, name in enumerate(WEIGHTS)}
    values, places, ends, is_right, starts = [], [], [0], [], []
    for ways in stretches:
        starts.append(len(is_right))
        for way, right in ways:
            for reading in way:
                values += reading.evidence.values()
                places += map(columns.__getitem__, reading.evidence)
            ends.append(len(values))
            is_right.append(right)
    evidence = csr_matrix((values, places, ends), (len(is_right), len(columns)), float)
    return Paths(evidence, np.array(is_right), np.array(starts))


def fit(paths: Paths) -> tuple[dict[str, float], float]:
    """Maximise the likelihood of the right ways. Return the weights and the mean loss."""
    fixed = paths.evidence[:, : len(FIXED)] @ np.array(list(FIXED.values()))
    evidence = paths.evidence[:, len(FIXED) :]
    sizes = np.diff(paths.starts, append=len(fixed))
    # The optimiser takes fewer steps if all columns are of one size.
    scales = np.sqrt(np.asarray(evidence.multiply(evidence).sum(axis=0)).ravel() + 1)

    def shares(scores: np.ndarray) -> tuple[np.ndarray, float]:
        highest = np.maximum.reduceat(scores, paths.starts)
        odds = np.exp(scores - np.repeat(highest, sizes))
        totals = np.add.reduceat(odds, paths.starts)
        return odds / np.repeat(totals, sizes), float((np.log(totals) + highest).sum())

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled / scales
        scores = fixed + evidence @ weights
        of_all, log_all = shares(scores)
        of_right, log_right = shares(np.where(paths.is_right, scores, -np.inf))
        gradient = evidence.T @ (of_all - of_right) + 2 * _RIDGE * weights
        return log_all - log_right + _RIDGE * weights @ weights, gradient / scales

    start = np.array(list(FITTED.values())) * scales
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7, "maxcor": 40})
    return dict(zip(FITTED, best.x / scales, strict=True)), best.fun / len(sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", metavar="MODEL CORPUS")
    parser.add_argument("--queries", type=int, default=60_000, help="of each corpus")
    options = parser.parse_args()
    sources = zip(options.paths[::2], options.paths[1::2], strict=True)
    found = (examples(gramvec.load(model), corpus, options.queries) for model, corpus in sources)
    paths = tabulate(itertools.chain.from_iterable(found))
    weights, loss = fit(paths)
    print(f"# {len(paths.starts):,} doubtful stretches; mean loss {loss:.4f}")
    print(*(f'    "{name}": {weight:.2f},' for name, weight in weights.items()), sep="\n")


if __name__ == "__main__":
    main()
