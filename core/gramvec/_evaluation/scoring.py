"""Scoring a model on pairs of words or sentences, analogies and misspellings.

Scores run to 100, and are NaN when there is nothing to compute them from.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Array, Floats, Ids, Longs, spans, unit
from gramvec._base.results import Pooling
from gramvec._evaluation.datasets import ANALOGIES, MISSPELLINGS, PAIRS, SENTENCES, Item, read_items
from gramvec._io.arguments import check_whole
from gramvec._io.textfiles import FilePath
from gramvec._model.model import Model
from gramvec._tables.rows import blocks, take
from gramvec._tables.strings import pack

_QUERIES_AT_ONCE = 128
_WORDS_CHECKED_FOR_CASE = 30_000
# A lower-case vocabulary may still hold a few markers such as <UNK>.
_MOST_CAPITALISED_SHARE = 0.01


@dataclass(frozen=True)
class PairResult:
    """A model's score on word pairs.

    `spearman` is over all `pairs`. Both words were known in `in_vocabulary` of them.
    """

    spearman: float
    pairs: int
    in_vocabulary: int


@dataclass(frozen=True)
class SentenceResult:
    """A model's score on sentence pairs, with the `pooling` that it used.

    `spearman` is over all `pairs`. In `empty` of them a sentence had no vector, so the cosine is 0.
    """

    spearman: float
    pairs: int
    empty: int
    pooling: Pooling


@dataclass(frozen=True)
class AnalogyScore:
    """A model's score on a group of analogy questions.

    `accuracy` is over the questions `in_vocabulary`; the others were left out.
    """

    accuracy: float
    questions: int
    in_vocabulary: int
    correct: int


@dataclass(frozen=True)
class AnalogyResult:
    """Accuracy on all the analogies, on each of the two kinds, and in each section."""

    total: AnalogyScore
    semantic: AnalogyScore
    syntactic: AnalogyScore
    sections: dict[str, AnalogyScore]


@dataclass(frozen=True)
class MisspellingResult:
    """How often the correction is the nearest word, and among the nearest 10.

    Both are over the `evaluated` misspellings: unknown words whose correction is known.
    """

    first: float
    top_10: float
    misspellings: int
    evaluated: int


def evaluate_pairs(
    model: Model,
    path: FilePath,
    repair: bool = False,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> PairResult:
    """Correlate a model's cosines with people's scores for pairs of words.

    Args:
        model: The model to score.
        path: A file of `word word score` lines.
        repair: Let an unknown word draw on a close spelling.
        encoding: The file's encoding.
        sheet: The sheet to read, if the file is a workbook of several.

    Example:
        gramvec.evaluate_pairs(model, "ws353.tsv").spearman
    """
    items = read_items(path, PAIRS, encoding, sheet)
    words = _spelled_as_in(model, items)
    known = _ids(model, words).reshape(-1, 2) != ABSENT
    correlation = _correlation(model.vectors(words, repair), items)
    return PairResult(correlation, len(items), int(known.all(axis=1).sum()))


def evaluate_sentences(
    model: Model,
    path: FilePath,
    *,
    pooling: Pooling | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> SentenceResult:
    """Correlate a model's cosines with people's scores for pairs of sentences.

    Args:
        model: The model to score.
        path: A file of lines with two texts and a score, with tabs or commas between them.
        pooling: As for `Model.embed`.
        encoding: The file's encoding.
        sheet: The sheet to read, if the file is a workbook of several.

    Example:
        gramvec.evaluate_sentences(model, "stsb.tsv").spearman
    """
    items = read_items(path, SENTENCES, encoding, sheet)
    vectors = model.embed([text for item in items for text in item.words], pooling)
    empty = np.count_nonzero(~vectors.any(axis=1).reshape(-1, 2).all(axis=1))
    correlation = _correlation(vectors, items)
    return SentenceResult(correlation, len(items), int(empty), pooling or model.pooling)


def evaluate_analogies(
    model: Model,
    path: FilePath,
    top_words: int = 30_000,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> AnalogyResult:
    """Count the analogy questions that a model answers correctly.

    Args:
        model: The model to score.
        path: A file of `a b c d` lines: a is to b as c is to d.
        top_words: Ask and answer among this many of the most frequent words.
        encoding: The file's encoding.
        sheet: The sheet to read, if the file is a workbook of several.

    Example:
        gramvec.evaluate_analogies(model, "analogies.txt").semantic.accuracy
    """
    check_whole(1, top_words=top_words)
    top_words = min(top_words, len(model.words))
    items = read_items(path, ANALOGIES, encoding, sheet)
    ids = _ids(model, _spelled_as_in(model, items)).reshape(-1, 4)
    asked = ((ids != ABSENT) & (ids < top_words)).all(axis=1)
    inputs, answers = ids[asked, :3], ids[asked, 3]
    a, b, c = (_unit_vectors(model, column) for column in inputs.T)
    correct = np.zeros(len(items), bool)
    correct[asked] = _places(model, b - a + c, answers, inputs, top_words) == 1

    def score(chosen: NDArray[np.bool_]) -> AnalogyScore:
        hits = correct[chosen & asked]
        return AnalogyScore(_percent(hits), int(chosen.sum()), len(hits), int(hits.sum()))

    sections = np.array([item.section for item in items])
    names = list(dict.fromkeys(item.section for item in items))
    syntactic = np.isin(sections, _syntactic_sections(names))
    return AnalogyResult(
        total=score(np.ones(len(items), bool)),
        semantic=score(~syntactic),
        syntactic=score(syntactic),
        sections={name: score(sections == name) for name in names if name},
    )


def evaluate_misspellings(
    model: Model,
    path: FilePath,
    repair: bool = False,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> MisspellingResult:
    """Find each correction's place among the exact neighbours of its misspelling.

    Args:
        model: The model to score.
        path: A file of `wrong right` lines.
        repair: Let an unknown word draw on a close spelling.
        encoding: The file's encoding.
        sheet: The sheet to read, if the file is a workbook of several.

    Example:
        gramvec.evaluate_misspellings(model, "typos.tsv", repair=True).first
    """
    items = read_items(path, MISSPELLINGS, encoding, sheet)
    words = _spelled_as_in(model, items)
    wrong, right = _ids(model, words).reshape(-1, 2).T
    usable = np.flatnonzero((wrong == ABSENT) & (right != ABSENT))
    queries = model.vectors([words[2 * index] for index in usable], repair)
    nothing_excluded = np.empty((len(usable), 0), np.int32)
    places = _places(model, queries, right[usable], nothing_excluded, len(model.words))
    return MisspellingResult(_percent(places == 1), _percent(places <= 10), len(items), len(usable))


def _correlation(vectors: Floats, items: list[Item]) -> float:
    """Score the cosines of each two vectors against the items' scores."""
    cosines = np.einsum("ij,ij->i", unit(vectors[::2]), unit(vectors[1::2]))
    return 100 * spearman(cosines, np.array([item.score for item in items]))


def spearman(first: Array, second: Array) -> float:
    x, y = (_ranks(values) - (len(values) + 1) / 2 for values in (first, second))
    spread = math.sqrt((x @ x) * (y @ y))
    return float(x @ y / spread) if spread else math.nan


def _ranks(values: Array) -> NDArray[np.float64]:
    """Rank values from 1. Equal values share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: NDArray[np.float64] = (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
    return ranks


def _places(model: Model, queries: Floats, answers: Ids, excluded: Ids, top_words: int) -> Longs:
    """Each answer's place, from 1, by cosine among the `top_words`. A tie counts against it."""
    bars = np.einsum("ij,ij->i", queries, _unit_vectors(model, answers))
    skipped = np.column_stack([excluded, answers])
    places = np.ones(len(queries), np.int64)
    for first_word, block in blocks(model._folder.tables.vectors, top_words):
        candidates = unit(block)
        for start, stop in spans(len(queries), _QUERIES_AT_ONCE):
            ahead = queries[start:stop] @ candidates.T >= bars[start:stop, None]
            columns = skipped[start:stop] - first_word
            inside = (columns >= 0) & (columns < len(block))
            ahead[np.nonzero(inside)[0], columns[inside]] = False
            places[start:stop] += np.bitwise_count(np.packbits(ahead, axis=1)).sum(1, np.int64)
    is_never_found = ~queries.any(axis=1) | (excluded == answers[:, None]).any(axis=1)
    places[is_never_found] = np.iinfo(np.int64).max
    return places


def _spelled_as_in(model: Model, items: Iterable[Item]) -> list[str]:
    """The items' words end to end, in lower case if that is all the model has seen."""
    words = [word for item in items for word in item.words]
    frequent = model.words[:_WORDS_CHECKED_FOR_CASE]
    if sum(word != word.lower() for word in frequent) > _MOST_CAPITALISED_SHARE * len(frequent):
        return words
    return [word if word.islower() or word in model else word.lower() for word in words]


def _syntactic_sections(names: list[str]) -> list[str]:
    """Pick the syntactic sections. A file marks either those or its semantic ones."""
    if any(name.lower().startswith("semantic") for name in names):
        return [name for name in names if not name.lower().startswith("semantic")]
    return [name for name in names if name.lower().startswith(("gram", "syntactic"))]


def _ids(model: Model, words: list[str]) -> Ids:
    keys = map(model._resolver.tokenizer.key, words)
    return model._folder.vocabulary.find(pack([key.encode() for key in keys]))


def _unit_vectors(model: Model, ids: Ids) -> Floats:
    return unit(take(model._folder.tables.vectors, ids))


def _percent(hits: NDArray[np.bool_]) -> float:
    return 100 * float(hits.mean()) if len(hits) else math.nan
