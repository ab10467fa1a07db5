"""Typo repair: moving an unknown word's vector towards the word that was probably meant."""

import math
import re
from collections.abc import Callable, Iterator
from operator import itemgetter

from gramvec._base.results import Lookup
from gramvec._spelling.lexicon import MARGIN, Lexicon
from gramvec._spelling.spelling_index import LONGEST_WORD, edits_allowed
from gramvec._spelling.typo_costs import OMISSION

# "How a spelling is chosen" in docs/models.md says where these come from.
# A candidate's score is a log probability: these two terms, less the cost of the typo.
FREQUENCY_WEIGHT, COSINE_WEIGHT = 0.75, 3.0
# Those of a typical typo. They stand in where there are no n-grams to go by.
USUAL_COSINE, USUAL_COVERAGE = 0.7, 0.7
# The rival explanation, that the word is real and merely rare, is less likely the longer the word
# is and the fewer of its n-grams were seen.
RARE_WORD_COST, COST_PER_CHARACTER, COST_IF_UNSEEN = 2.5, 1.6, 15.0
# Whoever asks for repair expects typos, so a spelling may trail that rival by a little. Its share
# of the vector is then just enough to make it the nearest word, and rises as it takes the lead.
LEAST_LEAD = -3.5
LEAST_SHARE, MOST_SHARE, SHARE_PER_LEAD = 0.5, 0.9, 0.04

# Nearly every string of one or two letters is a word of some corpus.
_SHORTEST_PART = 3
_numbers = re.compile(r"\d+(?:[.,]\d+)*").findall


class Repairer:
    """Repairs a model's lookups. `look_up` answers for a key, without normalising it."""

    def __init__(
        self, lexicon: Lexicon, look_up: Callable[[str], Lookup], has_ngrams: bool
    ) -> None:
        self._lexicon, self._look_up, self._has_ngrams = lexicon, look_up, has_ngrams

    def repair(self, lookup: Lookup) -> Lookup:
        """Repair a lookup, unless its word is known or no spelling is likely enough."""
        key = lookup.key
        if lookup.status == "known" or not any(map(str.isalpha, key[:LONGEST_WORD])):
            return lookup
        word = self._lexicon.find_in_any_case(key)
        if word and (meant := self._look_up(word.text)).vector.any():
            return Lookup(lookup.word, key, "repaired", lookup.coverage, meant.vector, meant.key)
        forms = [lookup]
        if key != key.lower() and edits_allowed(key):
            forms += map(self._look_up, sorted({key.lower(), key.capitalize()} - {key}))
        if not (choices := [choice for form in forms for choice in self._choices(form)]):
            return lookup
        score, form, meant = max(choices, key=itemgetter(0))
        lead = score + self._rare_word_cost(form)
        if lead < LEAST_LEAD or self._is_likelier_two_words(form.key, score):
            return lookup
        vector = meant.vector
        if squared := form.vector.dot(form.vector):
            share = min(LEAST_SHARE + SHARE_PER_LEAD * max(lead, 0), MOST_SHARE)
            rest = (1 - share) * math.sqrt(vector.dot(vector) / squared)
            vector = share * vector + rest * form.vector
        return Lookup(lookup.word, key, "repaired", lookup.coverage, vector, meant.key)

    def _choices(self, form: Lookup) -> Iterator[tuple[float, Lookup, Lookup]]:
        """Score the spellings of one form of a word. Yield each score, `form` and the spelling."""
        floor, best = LEAST_LEAD - self._rare_word_cost(form) - MARGIN, -math.inf
        squared, numbers = float(form.vector.dot(form.vector)), _numbers(form.key)
        for word, cost in self._lexicon.spellings(form.key, edits_allowed(form.key), floor):
            score = FREQUENCY_WEIGHT * word.log_frequency - cost
            # Another number is another thing, not another spelling.
            if score + COSINE_WEIGHT * (1 - USUAL_COSINE) <= best or _numbers(word.text) != numbers:
                continue
            meant = self._look_up(word.text)
            if its_squared := float(meant.vector.dot(meant.vector)):
                if squared:
                    cosine = float(meant.vector.dot(form.vector)) / math.sqrt(squared * its_squared)
                    score += COSINE_WEIGHT * (cosine - USUAL_COSINE)
                best = max(best, score)
                yield score, form, meant

    def _rare_word_cost(self, form: Lookup) -> float:
        unseen = 1 - (form.coverage if self._has_ngrams else USUAL_COVERAGE)
        return RARE_WORD_COST + COST_PER_CHARACTER * len(form.key) + COST_IF_UNSEEN * unseen

    def _is_likelier_two_words(self, key: str, score: float) -> bool:
        """Tell whether `key` is two words run together, as `newyork` is, rather than a typo."""
        return any(
            FREQUENCY_WEIGHT * (first.log_frequency + second.log_frequency) - OMISSION >= score
            for cut in range(_SHORTEST_PART, len(key) - _SHORTEST_PART + 1)
            if (first := self._lexicon.find(key[:cut]))
            and (second := self._lexicon.find(key[cut:]))
        )
