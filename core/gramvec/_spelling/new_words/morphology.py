"""New words that are made from known ones: by another ending, or by adding a part at either end.

If half the words in `-ted` have a partner in `-ting`, then `abdicated` speaks for `abdicating`.
Each word has a line break at either end, as in `letters`.
"""

import numpy as np

from gramvec._native.jit import inline, kernel
from gramvec._spelling.new_words.letters import Sample, word_at
from gramvec._spelling.new_words.tallies import Tallies, digest, tally
from gramvec._spelling.spelling_index import Characters

# Reasoned: shorter stems and parts meet by chance too often to count, or to learn from.
SHORTEST_STEM, SHORTEST_STEM_TO_LEARN, LONGEST_ENDING = 3, 4, 5
# Words with one stem are close together in sorted order.
_NEIGHBORS = 12
# What is counted: words, endings, pairs of endings on one stem, and parts added to a word.
_WORD, _ENDING, _ENDINGS, _PART = range(4)


@inline
def _stem_end(first: Characters, second: Characters, shortest: int) -> int:
    """Where the stem of two words has its last letter, or 0 if they are not forms of one stem."""
    stem = 0  # Both start with a line break.
    while stem + 1 < min(len(first), len(second)) and first[stem + 1] == second[stem + 1]:
        stem += 1
    ending = max(len(first), len(second)) - 2 - stem
    return stem if stem >= shortest and 0 < ending <= LONGEST_ENDING else 0


@inline
def _endings(first: Characters, second: Characters, stem_end: int) -> np.uint64:
    """Hash two endings, in either order. They include the stem's last letter, as in y/ys."""
    return digest(first[stem_end:], _ENDINGS) + digest(second[stem_end:], _ENDINGS)


@inline
def _is_known(parts: Tallies, letters: Characters, shortest: int) -> bool:
    return len(letters) >= shortest and tally(parts, digest(letters, _WORD), 0) > 0


@inline
def _count_endings(sample: Sample, parts: Tallies, word: Characters, later: range) -> None:
    shortest = max(SHORTEST_STEM_TO_LEARN, len(word) - 2 - LONGEST_ENDING)
    for last in range(shortest, len(word) - 1):
        tally(parts, digest(word[last:], _ENDING), 0, add=1)
    for index in later:
        other = word_at(sample, index)
        stem_end = _stem_end(word, other, SHORTEST_STEM_TO_LEARN)
        if stem_end:
            tally(parts, _endings(word, other, stem_end), 0, add=1)


@inline
def _count_parts(parts: Tallies, word: Characters) -> int:
    """Count what stands before or after a known word within `word`, and return how often."""
    compounds = 0
    for cut in range(2, len(word) - 1):
        has_head = _is_known(parts, word[1:cut], SHORTEST_STEM_TO_LEARN)
        has_tail = _is_known(parts, word[cut:-1], SHORTEST_STEM_TO_LEARN)
        if has_tail:
            tally(parts, digest(word[:cut], _PART), 0, add=1)
        if has_head:
            tally(parts, digest(word[cut:], _PART), 0, add=1)
        compounds += has_head | has_tail
    return compounds


@kernel
def learn(sample: Sample, parts: Tallies) -> int:
    """Count words, endings and parts, and return the number of compounds."""
    size = len(sample.breaks) - 1
    for index in range(size):
        word = word_at(sample, index)
        tally(parts, digest(word[1:-1], _WORD), 0, add=1)
    compounds = 0
    for index in range(size):
        word = word_at(sample, index)
        _count_endings(sample, parts, word, range(index + 1, min(index + 1 + _NEIGHBORS, size)))
        compounds += _count_parts(parts, word)
    return compounds


@inline
def as_inflection(sample: Sample, parts: Tallies, word: Characters, place: int) -> float:
    """The chance of getting `word`, which sorts at `place`, by giving a word another ending."""
    size = len(sample.breaks) - 1
    support = 0.0
    for index in range(max(place - _NEIGHBORS, 0), min(place + _NEIGHBORS, size)):
        other = word_at(sample, index)
        stem_end = _stem_end(word, other, SHORTEST_STEM)
        if stem_end:
            # One pair may be chance.
            partners = max(tally(parts, _endings(word, other, stem_end), 0) - 1, 0)
            support += partners / (tally(parts, digest(other[stem_end:], _ENDING), 0) + 2)
    return support / max(size, 1)


@inline
def as_compound(sample: Sample, parts: Tallies, compounds: int, word: Characters) -> float:
    """The chance of getting `word` from two parts, of which at least one is a known word."""
    size = max(len(sample.breaks) - 1, 1)
    unused = compounds / size  # what a known word counts for that was never seen as a part
    support = 0.0
    for cut in range(2, len(word) - 1):
        has_head = _is_known(parts, word[1:cut], SHORTEST_STEM)
        has_tail = _is_known(parts, word[cut:-1], SHORTEST_STEM)
        if has_head or has_tail:
            heads = max(tally(parts, digest(word[:cut], _PART), 0) - 1, 0) + unused * has_head
            tails = max(tally(parts, digest(word[cut:], _PART), 0) - 1, 0) + unused * has_tail
            support += heads * tails
    return support / max(compounds, 1) / size
