"""Cutting a string of letters into known words."""

import itertools
import math
from collections.abc import Callable, Iterator

from gramvec._spelling.lexicon import SPACE_COST, Word
from gramvec._spelling.readings import Words, log_frequency
from gramvec._spelling.spelling_index import LONGEST_WORD

Find = Callable[[str], Word | None]

# No word makes up more than a tenth of a text.
_COMMONEST = math.log(0.1)
# Single kana are words of every vocabulary, and longer compounds are rare and slow to search.
_SHORTEST_PART, _LONGEST_COMPOUND = 2, 24


def splits(find: Find, key: str, floor: float, most: int = LONGEST_WORD) -> list[Words]:
    """Cut `key` into several words: for each last word the best start, if it reaches `floor`."""
    # The rough score and the words of the best way to cut `key[:position]`.
    best: dict[int, tuple[float, Words]] = {0: (0.0, ())}
    found = []
    for start in range(len(key)):
        if start not in best:
            continue
        score, words = best[start]
        if words and (last := find(key[start:])) and score + last.log_frequency >= floor:
            found.append((*words, last))
        if len(words) + 1 < most and score - SPACE_COST + 2 * _COMMONEST >= floor:
            for stop in range(start + 1, len(key)):
                if word := find(key[start:stop]):
                    longer = score + word.log_frequency - SPACE_COST
                    if longer > best.get(stop, (floor,))[0]:
                        best[stop] = longer, (*words, word)
    return found


def compound_parts(find: Find, key: str) -> Words | None:
    """Find the likeliest known words that make up `key`, if any do."""

    def find_part(part: str) -> Word | None:
        return find(part) if len(part) >= _SHORTEST_PART else None

    if not key:
        return ()
    ways = [(word,)] if (word := find_part(key)) else splits(find_part, key, -math.inf)
    return max(ways, key=log_frequency, default=None)


def unknown_parts(find: Find, key: str) -> Iterator[tuple[Words, str, Words]]:
    """Cut `key` in every way into known words, one unknown part, and more known words."""
    cuts = range(len(key) + 1 if len(key) <= _LONGEST_COMPOUND else 0)
    heads = [compound_parts(find, key[:cut]) for cut in cuts]
    tails = [compound_parts(find, key[cut:]) for cut in cuts]
    for start, stop in itertools.combinations(cuts, 2):
        head, part, tail = heads[start], key[start:stop], tails[stop]
        if head is not None and tail is not None and head + tail and not find(part):
            yield head, part, tail
