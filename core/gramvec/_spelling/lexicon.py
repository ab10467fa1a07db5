"""Known words with their frequencies, and the ranking of those that a typed word may stand for.

`repair`, `correct` and search all get their candidates here.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, frozen
from gramvec._native.intrinsics import as_array
from gramvec._native.jit import bind, brief_kernel, tiny_kernel
from gramvec._native.utf8 import decode, read_character
from gramvec._spelling.new_words.likelihoods import NewWords
from gramvec._spelling.real_words import RealWords
from gramvec._spelling.spelling_index import (
    COMMON_WORDS,
    LONGEST_WORD,
    SpellingIndex,
    bisect_left,
    find_close_words,
    read_spelling_index,
)
from gramvec._spelling.typo_costs import CharacterCosts, character_costs, typo_cost
from gramvec._store.arrays import Arrays
from gramvec._tables.storing import read_vocabulary
from gramvec._tables.strings import string_at
from gramvec._tables.vocabulary import Vocabulary, WordTable, find_word

# Candidates are ranked by a rough score: log frequency, less the costs of typos and of missing
# spaces. These costs are reasoned, on the scale of `typo_costs`.
SPACE_COST = 6.0
# What a typo is taken to cost at least: the cheapest edit, and then ordinary ones.
FIRST_EDIT_COST, FURTHER_EDIT_COST = 3.5, 6.5
# Neither context nor the exact weights make up for a rough score this far behind the best.
MARGIN = 6.0

# Zipf's law holds for a language's core words. Past them, frequency falls faster with rank. These
# are round figures near those of English.
_CORE_WORDS, _TAIL_EXPONENT = 8000, 1.8
_MOST_UNKNOWN_SHARE = 0.3  # Reasoned. It applies to small vocabularies only.
_WORDS_CHECKED_FOR_CASE = 2000
_MOST_CLOSE_WORDS = 1024


@dataclass(slots=True, order=True, unsafe_hash=True)  # A frozen one is slow to make.
class Word:
    """A word of a lexicon."""

    id: int
    text: str
    log_frequency: float


class Lexicon:
    """A vocabulary and its spelling index. `key_of` gives a word's key, as its tokeniser does."""

    words_to_learn_from = COMMON_WORDS  # It bounds the time and memory that `new_words` takes.

    def __init__(
        self, vocabulary: Vocabulary, index: SpellingIndex, key_of: Callable[[str], str]
    ) -> None:
        self.vocabulary, self.key_of = vocabulary, key_of
        frequencies = _log_frequencies(vocabulary)
        self._log_frequencies = frequencies.data
        # The words that fell short of the vocabulary weigh about as much as it would if all its
        # words were as rare as its rare ones.
        rare = math.exp(frequencies[len(vocabulary) * 9 // 10])
        self.log_unknown_share = math.log(min(len(vocabulary) * rare, _MOST_UNKNOWN_SHARE))
        frequent = "".join(vocabulary[:_WORDS_CHECKED_FOR_CASE])
        self.is_cased = frequent != frequent.lower()
        self._find = bind(_find_key, vocabulary.table, example=(b"",))
        self._prefixes = bind(_prefix_lengths, vocabulary.table, frequencies, example=(b"", 0.0))
        self._splits = bind(_splits_into_words, vocabulary.table, frequencies, example=(b"", 0.0))
        tables = vocabulary.table, index, frequencies, character_costs()
        self._rank = bind(_rank_spellings, *tables, example=(b"", 0, 0.0))

    @property
    def find_folded(self) -> Callable[[str], Word | None]:
        """The function that finds a word from its lower case."""
        return self.find_in_any_case if self.is_cased else self.find

    @cached_property
    def new_words(self) -> NewWords:
        return NewWords(self.vocabulary[: self.words_to_learn_from])

    @cached_property
    def real_words(self) -> RealWords:
        return RealWords(self.vocabulary)

    def find(self, text: str) -> Word | None:
        """Find a word as it is written."""
        found = self._find(text.encode())
        return None if found == ABSENT else Word(found, text, self._log_frequencies[found])

    def find_in_any_case(self, text: str) -> Word | None:
        """Find the most frequent of a word in lower case, with a capital, and in upper case."""
        forms = text.lower(), text.capitalize(), text.upper()
        return min(filter(None, map(self.find, forms)), default=None)

    def may_split(self, text: str, floor: float) -> bool:
        """Tell quickly whether `text` may be several words whose rough score reaches `floor`."""
        return bool(self.is_cased or self._splits(text.encode(), floor))

    def prefix_lengths(self, text: str, floor: float) -> int:
        """Set bit n if the first n characters may be a word whose log frequency reaches `floor`."""
        lengths: int = self._prefixes(text.encode(), floor)
        if self.is_cased:
            lengths |= self._prefixes(text.capitalize().encode(), floor)
        return lengths

    def spellings(self, typed: str, edits: int, floor: float) -> list[tuple[Word, float]]:
        """List the other words that `typed` may be a typo of, each with the typo's cost.

        Their rough scores reach `floor`, and are within `MARGIN` of the best.
        """
        if not (costs := dict(self._rank(typed.encode(), edits, floor))):
            return []
        frequencies = map(self._log_frequencies.__getitem__, costs)
        words = map(Word, costs, self.vocabulary.spell(costs), frequencies)
        return list(zip(words, costs.values(), strict=True))


def read_lexicon(arrays: Arrays, key_of: Callable[[str], str]) -> Lexicon:
    return Lexicon(read_vocabulary(arrays), read_spelling_index(arrays), key_of)


def _log_frequencies(vocabulary: Vocabulary) -> Floats:
    if vocabulary.has_counts:
        weights = np.maximum(vocabulary.counts, 1.0)
    else:
        ranks = np.arange(1.0, len(vocabulary) + 1)
        weights = np.minimum(1, _CORE_WORDS / ranks) ** (_TAIL_EXPONENT - 1) / ranks
    return frozen(np.log(weights / weights.sum()).astype(np.float32))


@tiny_kernel
def _find_key(table: WordTable, key: bytes) -> int:
    return find_word(table, as_array(key))


@tiny_kernel
def _prefix_lengths(table: WordTable, log_frequencies: Floats, key: bytes, floor: float) -> int:
    lengths, length, stop = 0, 1, read_character(key, 0)[1]
    while stop < len(key) and length < LONGEST_WORD:
        word = find_word(table, as_array(key)[:stop])
        if word != ABSENT and log_frequencies[word] >= floor:
            lengths |= 1 << length
        length, stop = length + 1, read_character(key, stop)[1]
    return lengths


@brief_kernel
def _splits_into_words(table: WordTable, log_frequencies: Floats, key: bytes, floor: float) -> bool:
    text = np.frombuffer(key, np.uint8)
    best = np.empty(len(key) + 1)  # the rough score of the best words before each byte
    best[0] = SPACE_COST
    for stop in range(1, len(key) + 1):
        best[stop] = -np.inf
        for start in range(1 if stop == len(key) else 0, stop):  # All of `key` is no split.
            before = best[start] - SPACE_COST
            if before > floor:
                word = find_word(table, text[start:stop])
                if word != ABSENT:
                    best[stop] = max(best[stop], before + log_frequencies[word])
    return bool(best[-1] >= floor)


@brief_kernel
def _rank_spellings(
    table: WordTable,
    index: SpellingIndex,
    log_frequencies: Floats,
    characters: CharacterCosts,
    key: bytes,
    most_edits: int,
    floor: float,
) -> list[tuple[int, float]]:
    """List (id, cost) of the words near `key`. Each further edit searches only commoner words."""
    typed, meant = np.empty(LONGEST_WORD, np.int32), np.empty(LONGEST_WORD, np.int32)
    typed = typed[: decode(key, typed)]
    edit_table = np.empty((len(typed) + 1, LONGEST_WORD + 1), np.float32)
    close, ranked = np.empty(_MOST_CLOSE_WORDS, np.int32), []
    for edits in range(1, most_edits + 1):
        least_cost = FIRST_EDIT_COST + (edits - 1) * FURTHER_EDIT_COST
        among = len(log_frequencies) - bisect_left(log_frequencies[::-1], floor + least_cost)
        if among == 0:
            break
        among = among if edits == 1 else min(among, COMMON_WORDS)
        for word in close[: find_close_words(index, table, typed, edits, among, meant, close)]:
            if log_frequencies[word] - least_cost >= floor:
                length = decode(string_at(table, word), meant)
                cost = typo_cost(characters, typed, meant[:length], edit_table)
                ranked.append((int(word), cost))
                floor = max(floor, log_frequencies[word] - cost - MARGIN)
    return [(word, cost) for word, cost in ranked if log_frequencies[word] - cost >= floor]
