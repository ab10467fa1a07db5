"""Typo repair: choosing the word that was probably meant, and moving a vector towards it."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats, Longs
from gramvec._base.results import Lookup
from gramvec._model.folder import ModelFolder
from gramvec._native.jit import bind, brief_kernel, inline
from gramvec._spelling.cases import CaseFinder
from gramvec._spelling.spelling_index import (
    COMMON_WORDS,
    LONGEST_WORD,
    Characters,
    SpellingIndex,
    decode,
    decode_word,
    edits_allowed,
    find_close_words,
    read_spelling_index,
)
from gramvec._spelling.typo_costs import OMISSION, CharacterCosts, character_costs, typo_cost
from gramvec._tables.rows import Rows, add_row, clear, dot
from gramvec._tables.vocabulary import WordTable, find_word

# A candidate's score is a log probability: these two terms, less the cost of the typo.
FREQUENCY_WEIGHT = 0.75
COSINE_WEIGHT = 3.0
# Those of a typical typo. They stand in where there are no n-grams to go by.
USUAL_COSINE, USUAL_COVERAGE = 0.7, 0.7

# The rival explanation, that the word is real and merely rare, is less likely the longer the word
# is and the fewer of its n-grams were seen.
RARE_WORD_COST = 2.5
RARE_WORD_COST_PER_CHARACTER = 1.6
RARE_WORD_COST_IF_UNSEEN = 15.0

# Whoever asks for repair expects typos, so a spelling may trail that rival by a little. Its share
# of the vector is then just enough to make it the nearest word, and rises as it takes the lead.
LEAST_LEAD = -3.5
LEAST_SHARE, MOST_SHARE = 0.5, 0.9
SHARE_PER_LEAD = 0.04

_MOST_CANDIDATES = 4096
# Nearly every string of one or two letters is a word of some corpus.
_SHORTEST_PART = 3
_ZERO, _NINE = b"09"
_numbers = re.compile(r"\d+(?:[.,]\d+)*").findall


class _Words(NamedTuple):
    table: WordTable
    spellings: SpellingIndex
    counts: Longs
    total_count: float  # 0 for a model without counts
    vectors: Rows
    norms: Floats


@inline
def _log_frequency(words: _Words, word: int) -> float:
    if words.total_count:
        return math.log(max(words.counts[word], 1) / words.total_count)
    return -math.log((word + 1) * (1 + math.log(len(words.counts))))  # Zipf's law


@inline
def _number_in(word: Characters) -> int:
    """The digits of a word as one value, which is 0 only if there are none."""
    number = 0
    for character in word:
        if _ZERO <= character <= _NINE:
            number = 11 * number + 1 + character - _ZERO
    return number


@inline
def _score_as_two_words(words: _Words, text: Bytes, length: int) -> float:
    """The best score of a word of `length` characters as two, with the space left out."""
    best, characters = -math.inf, 0
    for cut in range(len(text)):
        if text[cut] & 0xC0 == 0x80:
            continue
        if _SHORTEST_PART <= characters <= length - _SHORTEST_PART:
            first, second = find_word(words.table, text[:cut]), find_word(words.table, text[cut:])
            if first != ABSENT and second != ABSENT:
                frequency = _log_frequency(words, first) + _log_frequency(words, second)
                best = max(best, FREQUENCY_WEIGHT * frequency - OMISSION)
        characters += 1
    return best


@brief_kernel
def _choose_spelling(
    words: _Words,
    characters: CharacterCosts,
    key: bytes,
    edits: int,
    direction: Floats,
    chosen: Floats,
) -> tuple[int, float]:
    """Return the best candidate and its score, and put its vector into `chosen`."""
    typed, room = np.empty(LONGEST_WORD, np.int32), np.empty(LONGEST_WORD, np.int32)
    text = np.frombuffer(key, np.uint8)
    typed = typed[: decode(text, typed)]
    found = np.empty(_MOST_CANDIDATES, np.int32)
    costs = np.empty((len(typed) + 1, LONGEST_WORD + 1), np.float32)
    length = math.sqrt(dot(direction, direction))
    # The n-grams of `newyork` serve it better than `network` does.
    best, best_score = ABSENT, _score_as_two_words(words, text, len(typed))
    count = 0
    for allowed, among in ((edits, (0, COMMON_WORDS)), (1, (COMMON_WORDS, len(words.counts)))):
        count += find_close_words(
            words.spellings, words.table, typed, allowed, among, room, found[count:]
        )
    for word in found[:count]:
        meant = room[: decode_word(words.table, word, room)]
        # Another number is another thing, not another spelling.
        if words.norms[word] == 0 or _number_in(meant) != _number_in(typed):
            continue
        score = FREQUENCY_WEIGHT * _log_frequency(words, word)
        score -= typo_cost(characters, typed, meant, costs)
        if score + COSINE_WEIGHT * (1 - USUAL_COSINE) <= best_score:
            continue
        if length:
            clear(chosen)
            add_row(words.vectors, word, np.float32(1), chosen)
            cosine = dot(chosen, direction) / (length * words.norms[word])
            score += COSINE_WEIGHT * (cosine - USUAL_COSINE)
        if score > best_score:
            best, best_score = word, score
    clear(chosen)
    if best != ABSENT:
        add_row(words.vectors, best, np.float32(1), chosen)
    return best, best_score


class Repairer:
    """Repairs a model's lookups. `look_up` answers for a key, without normalising it."""

    def __init__(self, folder: ModelFolder, look_up: Callable[[str], Lookup]) -> None:
        self._look_up, self._cases = look_up, CaseFinder(folder.vocabulary.table)
        self._vocabulary, self._norms = folder.vocabulary, folder.tables.norms
        self._has_ngrams = folder.manifest.ngram_rows > 0
        counts = folder.vocabulary.counts
        words = _Words(
            folder.vocabulary.table,
            read_spelling_index(folder.arrays),
            counts,
            float(counts.sum()),
            folder.tables.vectors,
            folder.tables.norms,
        )
        vector = np.empty(0, np.float32)
        self._choose = bind(
            _choose_spelling, words, character_costs(), example=(b"", 0, vector, vector)
        )

    def repair(self, lookup: Lookup) -> Lookup:
        """Move an unknown word's vector towards the word that was probably meant.

        The same lookup if the word is known, or if no spelling is likely enough.
        """
        key = lookup.key
        if lookup.status == "known" or not any(map(str.isalpha, key[:LONGEST_WORD])):
            return lookup
        if (word := self._cases.in_any_case(key)) != ABSENT and self._norms[word]:
            meant = self._look_up(self._vocabulary.spell([word])[0])
            return Lookup(lookup.word, key, "repaired", lookup.coverage, meant.vector, meant.key)
        if not (edits := edits_allowed(key)):
            return lookup
        forms = [lookup]
        if key != key.lower() and edits_allowed(key.lower()):
            forms += map(self._look_up, sorted({key.lower(), key.capitalize()} - {key}))
        choices = (self._closest(form, edits) for form in forms)
        score, word, vector, form = max(choices, key=lambda choice: choice[0])
        coverage = form.coverage if self._has_ngrams else USUAL_COVERAGE
        lead = score + _rare_word_cost(len(key), coverage)
        if word == ABSENT or lead < LEAST_LEAD:
            return lookup
        spelling = self._vocabulary.spell([word])[0]
        # The search compares ASCII digits only, and takes 3.5 for 35.
        if not key.isalpha() and _numbers(spelling) != _numbers(key):
            return lookup
        if length := math.sqrt(form.vector @ form.vector):
            share = min(LEAST_SHARE + SHARE_PER_LEAD * max(lead, 0), MOST_SHARE)
            vector *= share
            vector += form.vector * ((1 - share) * float(self._norms[word]) / length)
        return Lookup(lookup.word, key, "repaired", lookup.coverage, vector, spelling)

    def _closest(self, form: Lookup, edits: int) -> tuple[float, int, Floats, Lookup]:
        """The best spelling's score, id and vector, and the `form` that it was found for."""
        vector = np.empty(len(form.vector), np.float32)
        word, score = self._choose(form.key.encode(), edits, form.vector, vector)
        return score, word, vector, form


def _rare_word_cost(length: int, coverage: float) -> float:
    unseen = RARE_WORD_COST_IF_UNSEEN * (1 - coverage)
    return RARE_WORD_COST + RARE_WORD_COST_PER_CHARACTER * length + unseen
