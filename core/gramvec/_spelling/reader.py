"""Listing what typed words may stand for: themselves, other spellings, or other spacings."""

import itertools
import unicodedata
from collections.abc import Callable

from gramvec._spelling.lexicon import MARGIN, SPACE_COST, Lexicon, Word
from gramvec._spelling.readings import (
    SCORE,
    Evidence,
    Reading,
    Words,
    as_katakana,
    as_new_word,
    as_several,
    as_typo,
    log_frequency,
)
from gramvec._spelling.spelling_index import LONGEST_WORD, edits_allowed
from gramvec._spelling.splits import compound_parts, splits, unknown_parts
from gramvec._spelling.typed_words import TypedWord, is_word
from gramvec._spelling.typo_costs import OMISSION, VOWEL_FOR_VOWEL
from gramvec._text.words.folding import fold

# A known word is doubted only if it is rare, and only for a reading that comes close. Both limits
# are reasoned, and are there to save time.
_DOUBTED_BELOW, _MARGIN_IF_KNOWN = -9.0, 2.0
# Read off wordfreq's English list. A shorter word that lies one slip from a common one is mostly a
# name, and the commonest misspellings are some fifty times rarer than their words.
_SHORTEST_WITH_SLIP, _SHORTEST_WITH_WRONG_VOWEL = 5, 7
_MISSPELLINGS_RARER_BY = 4.0
# The `katakana` weights add this much to a compound of two words, so its floor is lower by it.
_KATAKANA_MARGIN = 10.0


class Reader:
    """Lists the readings of typed words. Those of a `wider` lexicon are taken to be real."""

    def __init__(self, lexicon: Lexicon, wider: Lexicon | None) -> None:
        self._lexicon, self._real_words, self._wider = lexicon, lexicon.real_words, wider
        self._find = lexicon.find_folded
        lexicon.new_words.likelihoods("")  # It learns now, and not during some later query.

    def read(self, text: str, typed: list[TypedWord]) -> list[list[Reading]]:
        """For each typed word, the readings that start with it."""
        readings = [self._of_word(text, word, place) for place, word in enumerate(typed)]
        for place, (first, second) in enumerate(itertools.pairwise(typed)):
            if _may_join(text, first, second):
                readings[place] += self._of_pair(first.key + second.key, place, readings)
        is_alone = len(typed) == 1 and not readings[0][0].words
        if is_alone or (len(typed) > 1 and self._real_words.language != "en"):
            evidence = {"alone" if is_alone else "caution": 1.0}
            for reading in itertools.chain(*readings):
                if reading.is_change:
                    reading.add(evidence)
        return readings

    def _of_word(self, text: str, word: TypedWord, place: int) -> list[Reading]:
        """Read one word as it stands, as a typo, and as several words."""
        key, name = word.key, {"name": 1.0} if word.is_name else {}
        if known := _recognize(self._lexicon, self._find, word):
            frequency = known.log_frequency
            readings = [Reading(place, place + 1, (known,), False, {"frequency": frequency} | name)]
            if frequency > _DOUBTED_BELOW or word.has_apostrophe or word.is_katakana:
                return readings
            if key in self._real_words:
                readings[0].add({"listed": 1.0})
            floor = readings[0].score - _MARGIN_IF_KNOWN
            spellings = self._spellings(key, min(edits_allowed(key), 1), floor)
            # Nobody types the accent of `méxico` by mistake.
            spellings = [x for x in spellings if x[0].text.lower() != _without_accents(key)]
        else:
            kinds = as_new_word(key, self._lexicon)
            readings = [Reading(place, place + 1, (), False, kind | name) for kind in kinds]
            floor = max(map(SCORE, readings)) - MARGIN
            spellings = self._spellings(key, edits_allowed(key), floor)
            if self._is_real(word, [meant.text for meant, _ in spellings]):
                # It may still lack its accents, as `cafe` does.
                spellings = [each for each in spellings if _without_accents(each[0].text) == key]
                if not spellings:
                    real = {"frequency": self._lexicon.log_unknown_share, "real": 1.0}
                    return [*readings, Reading(place, place + 1, (), False, real | name)]
        if word.has_apostrophe:
            spellings = [x for x in spellings if _keeps_apostrophe(text, word, x[0].text.lower())]
        for meant, cost in spellings:
            readings.append(Reading(place, place + 1, (meant,), True, as_typo(key, meant, cost)))
            if known and self._is_slip(key, meant.text.lower(), cost):
                readings[-1].slip = known
                readings[-1].add({"unlisted": self._real_words.is_complete})
            floor = max(floor, meant.log_frequency - cost - MARGIN)
        if word.is_katakana:
            readings += self._of_katakana(key, place, floor - _KATAKANA_MARGIN)
        elif not word.has_apostrophe and (ways := splits(self._lexicon, key, floor)):
            readings += [Reading(place, place + 1, way, True, as_several(way)) for way in ways]
        return readings

    def _of_katakana(self, key: str, place: int, floor: float) -> list[Reading]:
        """Read a run of katakana as several words, of which one may be misspelt."""
        words = compound_parts(self._lexicon, key)
        found = [Reading(place, place + 1, words, False, as_katakana(words))] if words else []
        for head, part, tail in unknown_parts(self._lexicon, key):
            edits, least = min(edits_allowed(part), 1), floor - log_frequency(head + tail)
            for meant, cost in self._spellings(part, edits, least):
                words = (*head, meant, *tail)
                evidence = as_typo(part, meant, cost) | as_katakana(words)
                found.append(Reading(place, place + 1, words, True, evidence))
        return found

    def _of_pair(self, joined: str, place: int, alone: list[list[Reading]]) -> list[Reading]:
        """Read two words as one, or with the space between them elsewhere."""
        first, second = alone[place], alone[place + 1]
        are_words = _is_known_or_real(first) and _is_known_or_real(second)
        found: list[tuple[Words, Evidence]] = []
        if word := self._find(joined):
            found.append(((word,), {"frequency": word.log_frequency, "join_of_known": are_words}))
        elif are_words:
            return []
        else:
            floor = max(map(SCORE, first)) + max(map(SCORE, second)) - MARGIN
            for meant, cost in self._spellings(joined, 1, floor + SPACE_COST):
                found.append(((meant,), as_typo(joined, meant, cost)))
            for two in splits(self._lexicon, joined, floor, most=2):
                found.append((two, as_several(two)))
        return [Reading(place, place + 2, words, True, why | {"join": 1.0}) for words, why in found]

    def _spellings(self, key: str, edits: int, floor: float) -> list[tuple[Word, float]]:
        found = self._lexicon.spellings(key, edits, floor)
        if self._lexicon.is_cased:
            found += self._lexicon.spellings(key.capitalize(), edits, floor)
            costs = dict(sorted(found, reverse=True))  # The lower cost stays.
            found = [(word, cost) for word, cost in costs.items() if word.text.lower() != key]
        return found and [each for each in found if is_word(each[0].text)]

    def _is_real(self, word: TypedWord, rivals: list[str]) -> bool:
        """Tell whether a word that the lexicon lacks is a real one, and no typo of its `rivals`."""
        real = self._real_words
        if word.key in real or any(map(real.is_form_of, itertools.repeat(word.key), rivals)):
            return True
        if not (self._wider and (known := _recognize(self._wider, self._wider.find_folded, word))):
            return False
        most = known.log_frequency + _MISSPELLINGS_RARER_BY
        found = filter(None, map(self._wider.find_in_any_case, rivals))
        return all(rival.log_frequency < most for rival in found)

    def _is_slip(self, typed: str, meant: str, cost: float) -> bool:
        """Tell whether a known word is a usual kind of misspelling of another.

        Another ending tends to make another form of the word. So does another vowel, as in sang and
        sung, so that counts only where the dictionary would have listed the form.
        """
        real, has_same_ends = self._real_words, (typed[0], typed[-1]) == (meant[0], meant[-1])
        if len(typed) < _SHORTEST_WITH_SLIP or not has_same_ends or typed in real:
            return False
        if real.is_complete:
            most = VOWEL_FOR_VOWEL if len(typed) >= _SHORTEST_WITH_WRONG_VOWEL else OMISSION
            return cost <= most and meant in real
        is_substitution = len(typed) == len(meant) and sorted(typed) != sorted(meant)
        return len(typed) > _SHORTEST_WITH_SLIP and typed[-2] == meant[-2] and not is_substitution


def _recognize(
    lexicon: Lexicon, find: Callable[[str], Word | None], word: TypedWord
) -> Word | None:
    """Find a typed word under any key that a tokeniser may have given it."""
    found = find(fold(word.whole)) if word.has_apostrophe else None
    if found := found or find(word.key):
        return found
    for key in (word.whole, lexicon.key_of(word.whole)):
        if key != word.key and (found := lexicon.find(key)):
            break
    return found


def _is_known_or_real(readings: list[Reading]) -> bool:
    return bool(readings[0].words) or "real" in readings[-1].evidence


def _without_accents(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.lower())
    return "".join([letter for letter in letters if not "\u0300" <= letter <= "\u036f"])


def _keeps_apostrophe(text: str, word: TypedWord, meant: str) -> bool:
    """Whether the letter before an apostrophe stays, as the n of `doesn't` must."""
    is_last_part = word.whole.endswith(text[word.start : word.end])
    return "'" not in meant and (is_last_part or meant[-1] == word.key[-1])


def _may_join(text: str, first: TypedWord, second: TypedWord) -> bool:
    return (
        not text[first.end : second.start].strip(" ")
        and first.end < second.start
        and not (first.is_katakana or second.is_katakana or first.has_apostrophe)
        and len(first.key) + len(second.key) <= LONGEST_WORD
    )
