"""How well words suit those around them, judged by a model's vectors."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Floats, Ids, frozen, unit
from gramvec._native.jit import bind, brief_kernel, inline
from gramvec._spelling.readings import Reading, Words
from gramvec._tables.rows import Rows, copy_row, dot, take

_WORDS_FOR_CENTRE = 5000
_REACH = 4  # words on either side
# Reasoned: at a cosine below the first, a known word and its rival are different words. From the
# second on, one is a misspelling of the other.
_TWO_WORDS, _ONE_WORD = 0.4, 0.6


class Surroundings(NamedTuple):
    """The rest of a text, as seen from a stretch of doubtful words."""

    words: list[Words]  # each typed word's likeliest reading; empty if the text is one word
    text: str  # what stands near the stretch, as typed


# Adds to each reading of a stretch the evidence of how well it suits its surroundings.
ContextJudge = Callable[[list[Reading], Surroundings], None]


class VectorJudge:
    """Judges context by cosines between words. Vectors are centred, as models differ in mean."""

    def __init__(self, vectors: Rows) -> None:
        frequent = take(vectors, np.arange(min(len(vectors.codes), _WORDS_FOR_CENTRE)))
        centre = frozen(unit(frequent).mean(axis=0))
        self._cosines = bind(_cosines, vectors, centre, example=(np.empty(0, np.int32), 0, 0))

    def __call__(self, stretch: list[Reading], around: Surroundings) -> None:
        for reading in stretch:
            if reading.slip:
                cosine, _ = self._cosines(_ids((reading.slip, *reading.words)), 0, 1)
                reading.add({"same_meaning": np.interp(cosine, (_TWO_WORDS, _ONE_WORD), (0, 1))})
            # A new word has no row, and a lone word no context.
            if not reading.words or (not around.words and len(reading.words) == 1):
                continue
            before = sum(around.words[max(reading.start - _REACH, 0) : reading.start], ())
            after = sum(around.words[reading.stop : reading.stop + _REACH], ())
            if len(ids := _ids(before + reading.words + after)) > 1:
                mean, closest = self._cosines(ids, len(before), len(ids) - len(after))
                count = len(reading.words)
                reading.add({"context": count, "context_mean": mean, "context_closest": closest})


def _ids(words: Words) -> Ids:
    return np.array([word.id for word in words], np.int32)


@inline
def _shift_unit(vector: Floats, centre: Floats, by: float) -> None:
    """Scale a vector to length 1, and add a multiple of `centre`."""
    length = max(np.sqrt(dot(vector, vector)), 1e-20)
    for column in range(len(vector)):
        vector[column] = vector[column] / length + by * centre[column]


@brief_kernel
def _cosines(vectors: Rows, centre: Floats, ids: Ids, start: int, stop: int) -> tuple[float, float]:
    """Sum, over `ids[start:stop]`, each one's mean and highest cosine with the others."""
    rows = np.empty((len(ids), len(centre)), np.float32)
    for index in range(len(ids)):
        copy_row(vectors, ids[index], rows[index])
        _shift_unit(rows[index], centre, -1.0)
        _shift_unit(rows[index], centre, 0.0)
    mean = closest = 0.0
    for own in range(start, stop):
        best = 0.0
        for other in range(len(ids)):
            # That a word is like itself says nothing.
            cosine = float(dot(rows[own], rows[other])) if ids[own] != ids[other] else 0.0
            mean += cosine / (len(ids) - 1)
            best = max(best, cosine)
        closest += best
    return mean, closest
