"""Word vectors in the teacher's space, whose sum over a text is near the teacher's answer."""

from collections.abc import Iterator

import numpy as np

from gramvec import Progress, ProgressEvent
from gramvec._toolkit.arrays import ABSENT, Floats, row_spans
from gramvec._toolkit.fitting import COLUMNS, Spool, Sums, add_up, solve_ridge
from gramvec._toolkit.models import SIF_SMOOTHING
from gramvec._toolkit.teachers import Halves
from gramvec._toolkit.text import split_tokens
from gramvec._toolkit.words import Vocabulary, pack_words

# Moving a word by its own length costs about as much as missing one span's answer entirely.
_PENALTY = 1.0
_STEPS = 12  # of conjugate gradients


class WordVectors:
    """The teacher's vector for each word alone, centred, and scaled down for a frequent word.

    `learn_from_spans` then corrects them. A word that the teacher does not know stays zero.
    The sum over a text approximates the direction of the teacher's answer minus `text_centre`.
    """

    def __init__(self, alone: Spool, vocabulary: Vocabulary, frequencies: Floats) -> None:
        self.dim = alone.width
        self.weights: Floats = SIF_SMOOTHING / (SIF_SMOOTHING + frequencies)
        self._alone, self._vocabulary = alone, vocabulary
        self._is_known = np.zeros(len(vocabulary), bool)
        shares, total = frequencies * self.weights, np.zeros(self.dim)
        for start, stop in row_spans(len(vocabulary), self.dim):
            block = alone.read(start, stop)
            self._is_known[start:stop] = block.any(axis=1)
            total += shares[start:stop] @ block
        self._centre = (total / shares[self._is_known].sum()).astype(np.float32)
        self.text_centre = self._centre
        self._corrected_ids = np.empty(0, np.int32)
        self._corrected = np.empty((0, self.dim), np.float32)

    def blocks(self, count: int) -> Iterator[tuple[int, Floats]]:
        """Yield the first `count` words as (start, vectors), a few MB at a time."""
        for start, stop in row_spans(count, self.dim):
            block = self._alone.read(start, stop) - self._centre
            block *= (self.weights[start:stop] * self._is_known[start:stop])[:, None]
            first, last = np.searchsorted(self._corrected_ids, [start, stop])
            block[self._corrected_ids[first:last] - start] = self._corrected[first:last]
            yield start, block

    def learn_from_spans(self, spans: list[bytes], answers: Halves, progress: Progress) -> None:
        """Move the words of segmented spans, so that their sums near the teacher's answers."""
        progress(ProgressEvent("fitting words to spans", 0, self.dim, "dimensions"))
        tokens = list(map(split_tokens, spans))
        ids = self._vocabulary.find(pack_words([token for some in tokens for token in some]))
        is_used = (ids != ABSENT) & self._is_known[ids]
        starts = np.append(0, np.cumsum(is_used))[np.cumsum([0, *map(len, tokens)])]
        used, terms = np.unique(ids[is_used], return_inverse=True)
        if not len(used):
            return
        rows = np.concatenate(
            [
                block[used[(start <= used) & (used < start + len(block))] - start]
                for start, block in self.blocks(len(self._vocabulary))
            ]
        )
        sums = Sums(starts, terms.astype(np.int32), np.ones(len(spans), np.float32))
        lengths = np.linalg.norm(add_up(sums, rows), axis=1) * answers.any(axis=1)
        sums = sums._replace(scales=np.reciprocal(np.where(lengths > 0, lengths, np.inf)))
        self.text_centre = answers.mean(axis=0, dtype=np.float32)
        misses = answers - self.text_centre - add_up(sums, rows)
        penalties = _PENALTY / self.weights[used] ** 2
        solved = solve_ridge(
            sums, penalties, lambda start, stop: misses[:, start:stop], self.dim, _STEPS
        )
        for start, change in zip(range(0, self.dim, COLUMNS), solved, strict=True):
            rows[:, start : start + COLUMNS] += change[:, : self.dim - start]
            progress(ProgressEvent("fitting words to spans", start, self.dim, "dimensions"))
        self._corrected_ids, self._corrected = used, rows
