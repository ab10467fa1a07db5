"""Cutting a string of letters into known words."""

import itertools
import math
from collections.abc import Iterator

from gramvec._spelling.lexicon import SPACE_COST, Lexicon
from gramvec._spelling.readings import Words, log_frequency
from gramvec._spelling.spelling_index import LONGEST_WORD

# No word makes up more than a tenth of a text.
_COMMONEST = math.log(0.1)
# Single kana are words of every vocabulary, and longer compounds are rare and slow to search.
_SHORTEST_PART, _LONGEST_COMPOUND = 2, 24


def splits(
    lexicon: Lexicon, key: str, floor: float, most: int = LONGEST_WORD, shortest: int = 1
) -> list[Words]:
    """Cut `key` into several words: for each last word the best start, if it reaches `floor`."""
    if not lexicon.may_split(key, floor):
        return []
    # The rough score and the words of the best way to cut `key[:position]`, for those yet to do.
    waiting: dict[int, tuple[float, Words]] = {0: (0.0, ())}
    found, find = [], lexicon.find_folded
    while waiting and (start := min(waiting)) <= len(key) - shortest:
        (score, words), rest = waiting.pop(start), key[start:]
        if words and (last := find(rest)) and score + last.log_frequency >= floor:
            found.append((*words, last))
        least = floor - score + SPACE_COST - _COMMONEST
        if len(words) + 1 == most or least > _COMMONEST:
            continue
        lengths = lexicon.prefix_lengths(rest, least)
        for length in range(shortest, lengths.bit_length()):
            if lengths >> length & 1 and (word := find(rest[:length])):
                longer = score + word.log_frequency - SPACE_COST
                if longer > waiting.get(start + length, (floor,))[0]:
                    waiting[start + length] = longer, (*words, word)
    return found


def compound_parts(lexicon: Lexicon, key: str) -> Words | None:
    """Find the likeliest known words that make up `key`, if any do."""
    if len(key) < _SHORTEST_PART:
        return None if key else ()
    if word := lexicon.find(key):
        return (word,)
    ways = splits(lexicon, key, -math.inf, shortest=_SHORTEST_PART)
    return max(ways, key=log_frequency, default=None)


def unknown_parts(lexicon: Lexicon, key: str) -> Iterator[tuple[Words, str, Words]]:
    """Cut `key` in every way into known words, one unknown part, and more known words."""
    cuts = range(len(key) + 1 if len(key) <= _LONGEST_COMPOUND else 0)
    heads = [compound_parts(lexicon, key[:cut]) for cut in cuts]
    tails = [compound_parts(lexicon, key[cut:]) for cut in cuts]
    for start, stop in itertools.combinations(cuts, 2):
        head, part, tail = heads[start], key[start:stop], tails[stop]
        if head is not None and tail is not None and head + tail and not lexicon.find(part):
            yield head, part, tail
