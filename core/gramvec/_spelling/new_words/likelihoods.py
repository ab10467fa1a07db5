"""Judging a string as a new word, by what the vocabulary's own words are like.

It is learnt from the vocabulary alone, so it suits any language. A new word is spelt like the known
ones (`letters`), and often made from them (`morphology`).
"""

import bisect
import math

import numpy as np

from gramvec._base.arrays import frozen
from gramvec._native.jit import bind, brief_kernel
from gramvec._native.utf8 import decode
from gramvec._spelling.new_words import letters, morphology
from gramvec._spelling.new_words.tallies import Tallies, empty_tallies
from gramvec._spelling.spelling_index import LONGEST_WORD
from gramvec._spelling.typed_words import is_word


class NewWords:
    """Learns what words are like from `examples`."""

    def __init__(self, examples: list[str]) -> None:
        known = {word.lower() for word in examples if len(word) <= LONGEST_WORD}
        self._words = words = sorted(filter(is_word, known))
        text = "\n".join(["", *words, ""]) if words else "\n"
        characters = np.frombuffer(text.encode("utf-32-le"), np.int32)
        sample = letters.Sample(characters, frozen(np.flatnonzero(characters == ord("\n"))))
        ngrams = empty_tallies(2 * len(characters), letters.COLUMNS)
        parts = empty_tallies(2 * len(characters), 1)
        letters.learn(sample, ngrams)
        compounds = morphology.learn(sample, parts)
        self._judge = bind(_judge, sample, ngrams, parts, compounds, example=(b"", 0))

    def likelihoods(self, key: str) -> tuple[float, float, float]:
        """Log probabilities of `key` by its letters, as an inflection, and as a compound."""
        place = bisect.bisect_left(self._words, key)
        found: tuple[float, float, float] = self._judge(f"\n{key}\n".encode(), place)
        return found


@brief_kernel
def _judge(
    sample: letters.Sample, ngrams: Tallies, parts: Tallies, compounds: int, key: bytes, place: int
) -> tuple[float, float, float]:
    word = np.empty(LONGEST_WORD + 2, np.int32)
    word = word[: decode(key, word)]
    return (
        letters.log_probability(ngrams, word),
        math.log(morphology.as_inflection(sample, parts, word, place)),
        math.log(morphology.as_compound(sample, parts, compounds, word)),
    )
