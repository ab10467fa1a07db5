"""Setting a model's own vectors beside the teacher's, and keeping the leading directions."""

from collections.abc import Iterator

import numpy as np

from gramvec import Progress, ProgressEvent, unit
from gramvec._toolkit.arrays import ABSENT, Floats
from gramvec._toolkit.models import ModelFolder, blocks, take
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._teaching.word_vectors import WordVectors

# The length of the model's part of a vector, where the teacher's has 1. At about √½, the model
# gives a third of a cosine and the teacher two thirds.
_OWN_LENGTH = 0.7
# Rarer words than these would change the statistics little, and are most of a large model.
_MOST_WORDS_SURVEYED = 200_000
# Only keeps the regression solvable: beside thousands of unit vectors, it weighs as one.
_GUESSING_PENALTY = 1.0


def joined_vectors(
    taught: WordVectors,
    vocabulary: Vocabulary,
    model: ModelFolder | None,
    dim: int,
    progress: Progress,
) -> tuple[Iterator[Floats], Floats]:
    """Return every word's finished vector, in blocks, and the map into their space.

    The map takes the teacher's answer for a text, followed by a 1.
    """
    progress(ProgressEvent("joining", 0, len(vocabulary)))
    surveyed = min(len(vocabulary), _MOST_WORDS_SURVEYED)
    source = _SideBySide(taught, vocabulary, model, surveyed) if model else taught
    # Squared in the products, so that a word counts by the square root of its frequency.
    importance = vocabulary.frequencies[:, None] ** 0.25
    weighted = (
        block * importance[start : start + len(block)] for start, block in source.blocks(surveyed)
    )
    _, directions = np.linalg.eigh(_products(weighted))
    leading = np.ascontiguousarray(directions[:, ::-1][:, :dim], np.float32)

    def finished() -> Iterator[Floats]:
        for start, block in source.blocks(len(vocabulary)):
            yield block @ leading
            progress(ProgressEvent("joining", start + len(block), len(vocabulary)))

    linear = source.widening() @ leading if isinstance(source, _SideBySide) else leading
    return finished(), np.vstack([linear, -taught.text_centre @ linear])


class _SideBySide:
    """Each word's vector from the teacher, and then that from the model.

    If only one of them knows a word, the other's part is guessed from it by linear regression.
    Zeros there would set the word apart from its synonyms.
    """

    def __init__(
        self, taught: WordVectors, vocabulary: Vocabulary, model: ModelFolder, surveyed: int
    ) -> None:
        self._taught, self._own = taught, model.tables.vectors
        self._own_ids = model.vocabulary.find(vocabulary.strings)
        count = min(len(model.vocabulary), surveyed)
        self._centre = sum(unit(block).sum(axis=0) for _, block in blocks(self._own, count)) / count
        both = (
            np.hstack([theirs, own])[theirs.any(axis=1) & own.any(axis=1)]
            for _, _, theirs, own in self._parts(surveyed)
        )
        products = _products(both)
        theirs, own = slice(taught.dim), slice(taught.dim, None)
        self._guess_own = _regression(products[theirs, theirs], products[theirs, own])
        self._guess_theirs = _regression(products[own, own], products[own, theirs])

    def widening(self) -> Floats:
        """Make the matrix that appends to a teacher's vector the guess at the model's part."""
        identity = np.eye(self._taught.dim, dtype=np.float32)
        return np.hstack([identity, _OWN_LENGTH * self._guess_own])

    def blocks(self, count: int) -> Iterator[tuple[int, Floats]]:
        for start, lengths, theirs, own in self._parts(count):
            lacks_theirs, lacks_own = ~theirs.any(axis=1), ~own.any(axis=1)
            own[lacks_own] = theirs[lacks_own] @ self._guess_own
            theirs[lacks_theirs] = own[lacks_theirs] @ self._guess_theirs
            yield start, np.hstack([theirs, _OWN_LENGTH * own]) * lengths[:, None]

    def _parts(self, count: int) -> Iterator[tuple[int, Floats, Floats, Floats]]:
        """Yield (start, each word's length, the teacher's unit vectors, the model's)."""
        for start, block in self._taught.blocks(count):
            ids = self._own_ids[start : start + len(block)]
            own = unit(take(self._own, ids.clip(min=0))) * (ids != ABSENT)[:, None]
            own = unit(own - self._centre) * own.any(axis=1)[:, None]
            lengths = np.linalg.norm(block, axis=1)
            usual = self._taught.weights[start : start + len(block)]
            yield start, np.where(lengths > 0, lengths, usual), unit(block), own


def _products(rows: Iterator[Floats]) -> Floats:
    """Work out XᵀX for a matrix that arrives in blocks."""
    total: Floats = np.asarray(sum(block.T @ block for block in rows))
    return total


def _regression(inputs: Floats, crossed: Floats) -> Floats:
    """Solve a ridge regression from XᵀX and XᵀY."""
    penalty = _GUESSING_PENALTY * np.eye(len(inputs))
    return np.linalg.solve(inputs + penalty, crossed).astype(np.float32)
