"""The words that a text is corrected to: their frequencies, and finding them in any case."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, frozen
from gramvec._native.jit import bind
from gramvec._spelling.cases import CaseFinder
from gramvec._spelling.correction import searches
from gramvec._spelling.correction.typed_words import TypedWord, is_word
from gramvec._spelling.spelling_index import read_spelling_index
from gramvec._spelling.typo_costs import character_costs
from gramvec._store.arrays import Arrays
from gramvec._tables.storing import read_vocabulary
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.words.folding import fold

# Zipf's law holds for a language's core words. Past them, frequency falls faster with rank.
_CORE_WORDS, _TAIL_EXPONENT = 8000, 1.8
_MOST_UNKNOWN_SHARE = 0.3
_WORDS_CHECKED_FOR_CASE = 2000


class CloseWord(NamedTuple):
    """A word that a typed one may be a typo of."""

    id: int
    spelt: str  # in lower case
    cost: float  # of the typo


class Lexicon:
    """The vocabulary and the spelling index in a model's or a collection's arrays.

    `key_of` gives a word's key, as the tokeniser of those words does.
    """

    def __init__(self, arrays: Arrays, key_of: Callable[[str], str]) -> None:
        self.vocabulary = vocabulary = read_vocabulary(arrays)
        self._key_of = key_of
        frequencies = _log_frequencies(vocabulary)
        self.log_frequencies: Sequence[float] = frequencies.data
        # The words that fell short of the vocabulary weigh about as much as it would if all its
        # words were as rare as its rare ones.
        rare = float(frequencies[len(vocabulary) * 9 // 10])
        self.log_unknown_share = min(
            math.log(len(vocabulary)) + rare, math.log(_MOST_UNKNOWN_SHARE)
        )
        frequent = "".join(vocabulary[:_WORDS_CHECKED_FOR_CASE])
        self._is_cased = frequent != frequent.lower()
        words = searches.Words(vocabulary.table, read_spelling_index(arrays), frequencies)
        finder = CaseFinder(vocabulary.table)
        self._find_as_written = finder.as_written
        # From a folded word to its id, or `ABSENT`.
        self.find = finder.in_any_case if self._is_cased else finder.as_written
        self._close = bind(searches.close_words, words, character_costs(), example=(b"", 0, 0.0))
        self._cut = bind(searches.segmentations, words, example=(b"", b"", 0.0))

    def recognize(self, word: TypedWord) -> int:
        """The id of a typed word, under any key that a tokeniser may have given it, or `ABSENT`."""
        found = self.find(fold(word.whole)) if word.has_apostrophe else ABSENT
        if found == ABSENT and (found := self.find(word.key)) == ABSENT:
            found = self._find_as_written(word.whole)
        return found if found != ABSENT else self._find_as_written(self._key_of(word.whole))

    def spell(self, ids: Sequence[int]) -> list[str]:
        """The words in lower case."""
        return list(map(str.lower, self.vocabulary.spell(ids)))

    def close_words(self, key: str, edits: int, floor: float) -> list[CloseWord]:
        """The words that `key` may be a typo of."""
        costs = dict(self._close(key.encode(), edits, floor))
        if self._is_cased:
            for word, cost in self._close(key.capitalize().encode(), edits, floor):
                costs[word] = min(cost, costs.get(word, cost))
        found = map(CloseWord, costs, self.spell(list(costs)), costs.values())
        return [word for word in found if is_word(word.spelt)]

    def segmentations(self, key: str, floor: float) -> list[tuple[int, ...]]:
        """The ways in which `key` is several words without the spaces between them."""
        lower = key.encode()
        upper = key.upper().encode() if self._is_cased else b""
        pieces = self._cut(lower, upper if len(upper) == len(lower) else b"", floor).tolist()
        found, start = [], 0
        while start < len(pieces):
            stop = pieces.index(ABSENT, start)
            found.append(tuple(pieces[start:stop]))
            start = stop + 1
        return found


def _log_frequencies(vocabulary: Vocabulary) -> Floats:
    if vocabulary.has_counts:
        weights = np.maximum(vocabulary.counts, 1.0)
    else:
        ranks = np.arange(1.0, len(vocabulary) + 1)
        weights = np.minimum(1, _CORE_WORDS / ranks) ** (_TAIL_EXPONENT - 1) / ranks
    return frozen(np.log(weights / weights.sum()).astype(np.float32))
