"""How likely a string is to be a real word that the vocabulary lacks.

It is learnt from the vocabulary alone, so it suits any language. A new word is spelt like the known
ones (`letters`), and often made from them (`morphology`).
"""

import math
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import frozen
from gramvec._native.jit import bind, brief_kernel
from gramvec._spelling.correction import letters, morphology
from gramvec._spelling.correction.tallies import Tallies, empty_tallies
from gramvec._spelling.correction.typed_words import is_word
from gramvec._spelling.spelling_index import COMMON_WORDS, LONGEST_WORD, decode
from gramvec._tables.vocabulary import Vocabulary


class Likelihoods(NamedTuple):
    """Log probabilities of a string as a new word of each kind. It may be of none but the first."""

    spelt: float
    inflected: float
    compounded: float


class NewWords:
    """Learns from the most frequent words, which bounds its time and memory."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        known = {word.lower() for word in vocabulary[:COMMON_WORDS] if len(word) <= LONGEST_WORD}
        words = sorted(filter(is_word, known))
        text = "\n".join(["", *words, ""]) if words else "\n"
        characters = np.frombuffer(text.encode("utf-32-le"), np.int32)
        sample = letters.Sample(characters, frozen(np.flatnonzero(characters == ord("\n"))))
        ngrams = empty_tallies(2 * len(characters), letters.COLUMNS)
        parts = empty_tallies(2 * len(characters), 1)
        letters.learn(sample, ngrams)
        compounds = morphology.learn(sample, parts)
        self._judge = bind(_judge, sample, ngrams, parts, compounds, example=(b"",))

    def likelihoods(self, key: str) -> Likelihoods:
        return Likelihoods._make(self._judge(f"\n{key}\n".encode()))


@brief_kernel
def _judge(
    sample: letters.Sample, ngrams: Tallies, parts: Tallies, compounds: int, key: bytes
) -> tuple[float, float, float]:
    word = np.empty(LONGEST_WORD + 2, np.int32)
    word = word[: decode(np.frombuffer(key, np.uint8), word)]
    return (
        letters.log_probability(ngrams, word),
        math.log(morphology.as_inflection(sample, parts, word)),
        math.log(morphology.as_compound(sample, parts, compounds, word)),
    )
