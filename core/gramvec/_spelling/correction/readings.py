"""What typed words may stand for, and the evidence for each reading.

A reading's score is a log probability: the sum of its evidence, each piece times its weight.
"""

import itertools
import math
from dataclasses import dataclass

from gramvec._base.arrays import ABSENT
from gramvec._spelling.correction.lexicon import CloseWord, Lexicon
from gramvec._spelling.correction.new_words import NewWords
from gramvec._spelling.correction.searches import MARGIN, SPACE_COST
from gramvec._spelling.correction.typed_words import TypedWord
from gramvec._spelling.correction.weights import Evidence, weigh
from gramvec._spelling.spelling_index import LONGEST_WORD, edits_allowed

# A known word is doubted only if it is rare, and only for a reading that comes close.
_DOUBTED_BELOW = -9.0
_MARGIN_IF_KNOWN = 2.0
_SHORT_WORD = 2
_SHORTEST_WITH_SLIP = 6


@dataclass(slots=True)
class Reading:
    """The typed words `start` to `stop` taken as the known `words`, or as a new word if none."""

    start: int
    stop: int
    words: tuple[int, ...]
    is_change: bool
    evidence: Evidence
    slip: int = ABSENT  # the typed word, if it is known and yet looks like a slip for `words`
    score: float = 0.0

    def __post_init__(self) -> None:
        self.score = weigh(self.evidence)

    def add(self, evidence: Evidence) -> None:
        self.evidence |= evidence
        self.score += weigh(evidence)


class Reader:
    """Lists the readings of typed words."""

    def __init__(self, lexicon: Lexicon, wider: Lexicon | None) -> None:
        self._lexicon, self._new_words = lexicon, NewWords(lexicon.vocabulary)
        self._frequencies, self._wider = lexicon.log_frequencies, wider

    def read(self, text: str, typed: list[TypedWord]) -> list[list[Reading]]:
        """For each typed word, the readings that start with it."""
        alone = [self._of_word(text, word, place) for place, word in enumerate(typed)]
        for place, (first, second) in enumerate(itertools.pairwise(typed)):
            if _may_join(text, first, second):
                alone[place] += self._of_pair(first.key + second.key, place, alone)
        return alone

    def _of_word(self, text: str, word: TypedWord, place: int) -> list[Reading]:
        known, edits = self._lexicon.recognize(word), edits_allowed(word.key)
        name = {"name": 1.0} if word.is_name else {}
        if known == ABSENT:
            kinds = self._as_new_word(word)
            readings = [Reading(place, place + 1, (), False, kind | name) for kind in kinds]
            floor = max([reading.score for reading in readings]) - MARGIN
        else:
            frequency = self._frequencies[known]
            readings = [Reading(place, place + 1, (known,), False, {"frequency": frequency} | name)]
            if frequency > _DOUBTED_BELOW or word.has_apostrophe or word.is_katakana:
                return readings
            floor, edits = frequency - _MARGIN_IF_KNOWN, min(edits, 1)
        for meant in self._lexicon.close_words(word.key, edits, floor):
            if not word.has_apostrophe or _keeps_apostrophe(text, word, meant.spelt):
                evidence = self._as_typo(word.key, meant)
                slip = known if known != ABSENT and _is_slip(word.key, meant.spelt) else ABSENT
                readings.append(Reading(place, place + 1, (meant.id,), True, evidence, slip))
                floor = max(floor, self._frequencies[meant.id] - meant.cost - MARGIN)
        if not word.has_apostrophe:
            for words in self._lexicon.segmentations(word.key, floor):
                evidence = self._as_several(words)
                # Katakana words follow each other without spaces.
                readings.append(Reading(place, place + 1, words, not word.is_katakana, evidence))
        return readings

    def _of_pair(self, joined: str, place: int, alone: list[list[Reading]]) -> list[Reading]:
        """Read two words as one, or with the space between them elsewhere."""
        found: list[tuple[tuple[int, ...], Evidence]] = []
        pair = alone[place], alone[place + 1]
        as_typed = pair[0][0].words + pair[1][0].words
        if (word := self._lexicon.find(joined)) != ABSENT:
            evidence = {"frequency": self._frequencies[word], "join_of_known": len(as_typed) == 2}
            found.append(((word,), evidence))
        elif len(as_typed) < 2:
            apart = sum(max(reading.score for reading in readings) for readings in pair)
            floor = apart - MARGIN + SPACE_COST
            for meant in self._lexicon.close_words(joined, 1, floor):
                found.append(((meant.id,), self._as_typo(joined, meant)))
            for words in self._lexicon.segmentations(joined, floor - SPACE_COST):
                if len(words) == 2:
                    found.append((words, self._as_several(words)))
        return [Reading(place, place + 2, words, True, why | {"join": 1.0}) for words, why in found]

    def _as_new_word(self, word: TypedWord) -> list[Evidence]:
        spelt, inflected, compounded = self._new_words.likelihoods(word.key)
        share, length = self._lexicon.log_unknown_share, len(word.key)
        kinds = [
            {"frequency": share, "new": 1.0, "new_spelling": spelt, "new_length": length},
            {"frequency": share, "code": 1.0, "code_length": length},
        ]
        if inflected > -math.inf:
            kinds.append({"frequency": share, "inflection": 1.0, "inflection_support": inflected})
        if compounded > -math.inf:
            support = {"compound_support": compounded, "compound_spelling": spelt}
            kinds.append({"frequency": share, "compound": 1.0} | support)
        if self._wider and (known := self._wider.recognize(word)) != ABSENT:
            kinds.append({"frequency": share + self._wider.log_frequencies[known], "wider": 1.0})
        return kinds

    def _as_typo(self, typed: str, meant: CloseWord) -> Evidence:
        frequency = self._frequencies[meant.id]
        return {
            "frequency": frequency,
            "typo": 1.0,
            "typo_cost": meant.cost,
            "typo_frequency": frequency,
            "typo_extra_letters": max(len(typed) - len(meant.spelt), 0),
        }

    def _as_several(self, words: tuple[int, ...]) -> Evidence:
        frequencies = [self._frequencies[word] for word in words]
        lengths = map(len, self._lexicon.spell(words))
        return {
            "frequency": sum(frequencies),
            "split": len(words) - 1,
            # Most short, rare words of a corpus are initials and other scraps.
            "split_scraps": sum(
                frequency
                for frequency, length in zip(frequencies, lengths, strict=True)
                if length <= _SHORT_WORD
            ),
        }


def _keeps_apostrophe(text: str, word: TypedWord, meant: str) -> bool:
    """Whether the letter before an apostrophe stays, as the n of `doesn't` must."""
    is_last_part = word.whole.endswith(text[word.start : word.end])
    return "'" not in meant and (is_last_part or meant[-1] == word.key[-1])


def _is_slip(typed: str, meant: str) -> bool:
    """Whether the one edit between two words drops, adds or swaps a letter well within them.

    Another ending, vowel or accent tends to make another form of the word, as in sang and sung.
    """
    return (
        len(typed) >= _SHORTEST_WITH_SLIP
        and (typed[0], typed[-2:]) == (meant[0], meant[-2:])
        and (len(typed) != len(meant) or sorted(typed) == sorted(meant))
    )


def _may_join(text: str, first: TypedWord, second: TypedWord) -> bool:
    return (
        not text[first.end : second.start].strip(" ")
        and first.end < second.start
        and not (first.is_katakana or second.is_katakana or first.has_apostrophe)
        and len(first.key) + len(second.key) <= LONGEST_WORD
    )
