"""A character n-gram model of words, with Kneser-Ney smoothing.

Each word has a line break at either end, which the model reads as a character.
"""

import math
from typing import NamedTuple

from gramvec._base.arrays import Longs
from gramvec._native.jit import inline, kernel, pasted
from gramvec._spelling.new_words.tallies import Tallies, digest, tally
from gramvec._spelling.spelling_index import Characters

# Usual values for a model of characters, and not tuned.
ORDER, DISCOUNT, ALPHABET = 6, 0.85, 100
COLUMNS = 3
# A string's count as an n-gram; and as a context, all that followed it, and how many kinds.
_COUNT, _FOLLOWERS, _KINDS = range(COLUMNS)


class Sample(NamedTuple):
    """Sorted words, a line each, and where the line breaks are."""

    characters: Characters
    breaks: Longs


@pasted
def word_at(sample: Sample, index: int) -> Characters:
    return sample.characters[sample.breaks[index] : sample.breaks[index + 1] + 1]


@kernel
def learn(sample: Sample, ngrams: Tallies) -> None:
    """Count n-grams. A shorter one is counted once for each longer one that ends with it."""
    for index in range(len(sample.breaks) - 1):
        word = word_at(sample, index)
        for last in range(1, len(word)):
            for start in range(max(last + 1 - ORDER, 0), last + 1):
                context = digest(word[start:last], 0)
                tally(ngrams, context, _FOLLOWERS, add=1)
                if tally(ngrams, digest(word[start : last + 1], 0), _COUNT, add=1) > 1:
                    break
                tally(ngrams, context, _KINDS, add=1)


@inline
def log_probability(ngrams: Tallies, word: Characters) -> float:
    total = 0.0
    for last in range(1, len(word)):
        probability = 1 / ALPHABET
        for start in range(last, max(last - ORDER, -1), -1):
            context = digest(word[start:last], 0)
            followers = tally(ngrams, context, _FOLLOWERS)
            if followers == 0:
                break
            count = tally(ngrams, digest(word[start : last + 1], 0), _COUNT)
            unseen = DISCOUNT * max(tally(ngrams, context, _KINDS), 1)
            probability = (max(count - DISCOUNT, 0.0) + unseen * probability) / followers
        total += math.log(probability)
    return total
