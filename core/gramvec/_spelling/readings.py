"""A reading of typed words, and the evidence that each kind of reading has.

A reading's score is a log probability: the sum of its evidence, each piece times its weight.
"""

import math
from operator import attrgetter

from gramvec._spelling.lexicon import Lexicon, Word
from gramvec._spelling.weights import WEIGHTS

Evidence = dict[str, float]
Words = tuple[Word, ...]

SCORE = attrgetter("score")
_SHORT_WORD = 2


class Reading:
    """The typed words `start` to `stop` taken as the known `words`, or as a new word if none."""

    __slots__ = ("evidence", "is_change", "score", "slip", "start", "stop", "words")

    def __init__(self, start: int, stop: int, words: Words, is_change: bool, why: Evidence) -> None:
        self.start, self.stop, self.words, self.is_change = start, stop, words, is_change
        # The typed word, if it is known and yet looks like a slip for `words`.
        self.slip: Word | None = None
        self.evidence, self.score = why, _weigh(why)

    def add(self, evidence: Evidence) -> None:
        self.evidence |= evidence
        self.score += _weigh(evidence)


def _weigh(evidence: Evidence) -> float:
    score = 0.0
    for name, amount in evidence.items():
        score += WEIGHTS[name] * amount
    return score


def as_new_word(key: str, lexicon: Lexicon) -> list[Evidence]:
    """The evidence for each way in which an unknown word may be just what was meant."""
    spelt, inflected, compounded = lexicon.new_words.likelihoods(key)
    share = lexicon.log_unknown_share
    kinds = [
        {"frequency": share, "new": 1.0, "new_spelling": spelt, "new_length": len(key)},
        {"frequency": share, "code": 1.0, "code_length": len(key)},
    ]
    if inflected > -math.inf:
        kinds.append({"frequency": share, "inflection": 1.0, "inflection_support": inflected})
    if compounded > -math.inf:
        support = {"compound_support": compounded, "compound_spelling": spelt}
        kinds.append({"frequency": share, "compound": 1.0} | support)
    return kinds


def as_typo(typed: str, meant: Word, cost: float) -> Evidence:
    return {
        "frequency": meant.log_frequency,
        "typo": 1.0,
        "typo_cost": cost,
        "typo_frequency": meant.log_frequency,
        "typo_extra_letters": max(len(typed) - len(meant.text), 0),
    }


def as_several(words: Words) -> Evidence:
    """The evidence for words whose spaces were left out."""
    # Most short, rare words of a corpus are initials and other scraps.
    scraps = sum([word.log_frequency for word in words if len(word.text) <= _SHORT_WORD])
    return {"frequency": log_frequency(words), "split": len(words) - 1, "split_scraps": scraps}


def as_katakana(words: Words) -> Evidence:
    """The evidence for the words of a katakana compound, which has no spaces to leave out."""
    return {"frequency": log_frequency(words), "katakana": 1.0, "katakana_words": len(words)}


def log_frequency(words: Words) -> float:
    return sum([word.log_frequency for word in words])
