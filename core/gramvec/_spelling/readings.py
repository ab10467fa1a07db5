"""What typed words may stand for, and the evidence for each reading.

A reading's score is a log probability: the sum of its evidence, each piece times its weight.
"""

import itertools
import math

from gramvec._spelling.lexicon import MARGIN, SPACE_COST, Lexicon, Word
from gramvec._spelling.spelling_index import LONGEST_WORD, edits_allowed
from gramvec._spelling.typed_words import TypedWord, is_word
from gramvec._spelling.weights import WEIGHTS
from gramvec._text.words.folding import fold

Evidence = dict[str, float]
Words = tuple[Word, ...]

# A known word is doubted only if it is rare, and only for a reading that comes close.
_DOUBTED_BELOW = -9.0
_MARGIN_IF_KNOWN = 2.0
_SHORT_WORD = 2
# No word makes up more than a tenth of a text.
_COMMONEST = math.log(0.1)
_SHORTEST_WITH_SLIP = 6


class Reading:
    """The typed words `start` to `stop` taken as the known `words`, or as a new word if none."""

    __slots__ = ("evidence", "is_change", "score", "slip", "start", "stop", "words")

    def __init__(self, start: int, stop: int, words: Words, is_change: bool, why: Evidence) -> None:
        self.start, self.stop, self.words, self.is_change = start, stop, words, is_change
        # The typed word, if it is known and yet looks like a slip for `words`.
        self.slip: Word | None = None
        self.evidence: Evidence = {}
        self.score = 0.0
        self.add(why)

    def add(self, evidence: Evidence) -> None:
        self.evidence |= evidence
        for name, amount in evidence.items():
            self.score += WEIGHTS[name] * amount


class Reader:
    """Lists the readings of typed words. Those of a `wider` lexicon are known to be real."""

    def __init__(self, lexicon: Lexicon, wider: Lexicon | None) -> None:
        self._lexicon, self._new_words, self._wider = lexicon, lexicon.new_words, wider
        self._find = lexicon.find_in_any_case if lexicon.is_cased else lexicon.find

    def read(self, text: str, typed: list[TypedWord]) -> list[list[Reading]]:
        """For each typed word, the readings that start with it."""
        alone = [self._of_word(text, word, place) for place, word in enumerate(typed)]
        for place, (first, second) in enumerate(itertools.pairwise(typed)):
            if _may_join(text, first, second):
                alone[place] += self._of_pair(first.key + second.key, place, alone)
        return alone

    def _of_word(self, text: str, word: TypedWord, place: int) -> list[Reading]:
        known, edits = _recognize(self._lexicon, word), edits_allowed(word.key)
        name = {"name": 1.0} if word.is_name else {}
        if known:
            frequency = known.log_frequency
            readings = [Reading(place, place + 1, (known,), False, {"frequency": frequency} | name)]
            if frequency > _DOUBTED_BELOW or word.has_apostrophe or word.is_katakana:
                return readings
            floor, edits = frequency - _MARGIN_IF_KNOWN, min(edits, 1)
        else:
            kinds = self._as_new_word(word)
            readings = [Reading(place, place + 1, (), False, kind | name) for kind in kinds]
            floor = max([reading.score for reading in readings]) - MARGIN
        for meant, cost in self._spellings(word.key, edits, floor):
            if not word.has_apostrophe or _keeps_apostrophe(text, word, meant.text.lower()):
                reading = Reading(place, place + 1, (meant,), True, _as_typo(word.key, meant, cost))
                if known and _is_slip(word.key, meant.text.lower()):
                    reading.slip = known
                readings.append(reading)
                floor = max(floor, meant.log_frequency - cost - MARGIN)
        if not word.has_apostrophe:
            for words in self.splits(word.key, floor):
                # Katakana words follow each other without spaces.
                is_change = not word.is_katakana
                readings.append(Reading(place, place + 1, words, is_change, _as_several(words)))
        return readings

    def _of_pair(self, joined: str, place: int, alone: list[list[Reading]]) -> list[Reading]:
        """Read two words as one, or with the space between them elsewhere."""
        found: list[tuple[Words, Evidence]] = []
        pair = alone[place], alone[place + 1]
        are_known = bool(pair[0][0].words and pair[1][0].words)
        if word := self._find(joined):
            found.append(((word,), {"frequency": word.log_frequency, "join_of_known": are_known}))
        elif not are_known:
            floor = sum(max([reading.score for reading in each]) for each in pair) - MARGIN
            for meant, cost in self._spellings(joined, 1, floor + SPACE_COST):
                found.append(((meant,), _as_typo(joined, meant, cost)))
            found += [(two, _as_several(two)) for two in self.splits(joined, floor, most=2)]
        return [Reading(place, place + 2, words, True, why | {"join": 1.0}) for words, why in found]

    def _spellings(self, key: str, edits: int, floor: float) -> list[tuple[Word, float]]:
        found = self._lexicon.spellings(key, edits, floor)
        if self._lexicon.is_cased:
            found += self._lexicon.spellings(key.capitalize(), edits, floor)
            found = list(dict(sorted(found, reverse=True)).items())  # The lower cost stays.
        return [each for each in found if is_word(each[0].text) and each[0].text.lower() != key]

    def splits(self, key: str, floor: float, most: int = LONGEST_WORD) -> list[Words]:
        """Cut `key` into words: for each last word the best start, if it reaches `floor`."""
        # The rough score and the words of the best way to cut `key[:position]`.
        best: dict[int, tuple[float, Words]] = {0: (0.0, ())}
        found = []
        for start in range(len(key)):
            if start not in best:
                continue
            score, words = best[start]
            if words and (last := self._find(key[start:])) and score + last.log_frequency >= floor:
                found.append((*words, last))
            if len(words) + 1 < most and score - SPACE_COST + 2 * _COMMONEST >= floor:
                for stop in range(start + 1, len(key)):
                    if word := self._find(key[start:stop]):
                        longer = score + word.log_frequency - SPACE_COST
                        if longer > best.get(stop, (floor,))[0]:
                            best[stop] = longer, (*words, word)
        return found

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
        if self._wider and (known := _recognize(self._wider, word)):
            kinds.append({"frequency": share + known.log_frequency, "wider": 1.0})
        return kinds


def _recognize(lexicon: Lexicon, word: TypedWord) -> Word | None:
    """Find a typed word under any key that a tokeniser may have given it."""
    find = lexicon.find_in_any_case if lexicon.is_cased else lexicon.find
    whole = find(fold(word.whole)) if word.has_apostrophe else None
    found = whole or find(word.key) or lexicon.find(word.whole)
    return found or lexicon.find(lexicon.key_of(word.whole))


def _as_typo(typed: str, meant: Word, cost: float) -> Evidence:
    return {
        "frequency": meant.log_frequency,
        "typo": 1.0,
        "typo_cost": cost,
        "typo_frequency": meant.log_frequency,
        "typo_extra_letters": max(len(typed) - len(meant.text), 0),
    }


def _as_several(words: Words) -> Evidence:
    # Most short, rare words of a corpus are initials and other scraps.
    scraps = sum([word.log_frequency for word in words if len(word.text) <= _SHORT_WORD])
    frequency = sum([word.log_frequency for word in words])
    return {"frequency": frequency, "split": len(words) - 1, "split_scraps": scraps}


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
