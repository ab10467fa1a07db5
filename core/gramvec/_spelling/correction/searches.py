"""Kernels that find what a string of letters may stand for: one close word, or several words."""

import math
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids
from gramvec._native.jit import brief_kernel, inline
from gramvec._spelling.spelling_index import (
    COMMON_WORDS,
    LONGEST_WORD,
    SpellingIndex,
    decode,
    decode_word,
    find_close_words,
)
from gramvec._spelling.typo_costs import CharacterCosts, typo_cost
from gramvec._tables.vocabulary import WordTable, find_word

# The searches go by a rough score: log frequency, less the costs of typos and of missing spaces.
SPACE_COST = 6.0
# Neither context nor the exact weights make up for a rough score this far behind the best.
MARGIN = 6.0
# What a typo is taken to cost at least: the cheapest edit, and then ordinary ones.
FIRST_EDIT_COST, FURTHER_EDIT_COST = 3.5, 6.5
_MOST_CLOSE_WORDS = 1024


class Words(NamedTuple):
    """Words in order of falling frequency."""

    table: WordTable
    spellings: SpellingIndex
    log_frequencies: Floats


@inline
def _count_at_least(falling: Floats, least: float) -> int:
    low, high = 0, len(falling)
    while low < high:
        middle = (low + high) // 2
        if falling[middle] >= least:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _holds(ids: Ids, word: int) -> bool:
    position = 0
    while position < len(ids) and ids[position] != word:
        position += 1
    return position < len(ids)


@brief_kernel
def close_words(
    words: Words, characters: CharacterCosts, key: bytes, most_edits: int, floor: float
) -> list[tuple[int, float]]:
    """List the words near `key` that score at least `floor`, each with the cost of the typo.

    Each further edit searches only the words that are frequent enough to make up for it.
    """
    typed, room = np.empty(LONGEST_WORD, np.int32), np.empty(LONGEST_WORD, np.int32)
    typed = typed[: decode(np.frombuffer(key, np.uint8), typed)]
    table = np.empty((len(typed) + 1, LONGEST_WORD + 1), np.float32)
    found = np.empty(_MOST_CLOSE_WORDS, np.int32)
    kept, costs = np.empty(_MOST_CLOSE_WORDS, np.int32), np.empty(_MOST_CLOSE_WORDS)
    count = 0
    for edits in range(1, most_edits + 1):
        least_cost = FIRST_EDIT_COST + (edits - 1) * FURTHER_EDIT_COST
        frequent = _count_at_least(words.log_frequencies, floor + least_cost)
        if frequent == 0:
            break
        among = 0, frequent if edits == 1 else min(frequent, COMMON_WORDS)
        close = find_close_words(words.spellings, words.table, typed, edits, among, room, found)
        for word in found[:close]:
            frequency = words.log_frequencies[word]
            if frequency - least_cost < floor or count == len(kept) or _holds(kept[:count], word):
                continue
            meant = room[: decode_word(words.table, word, room)]
            kept[count], costs[count] = word, typo_cost(characters, typed, meant, table)
            if costs[count] > 0:
                floor = max(floor, frequency - costs[count] - MARGIN)
            count += 1
    return [
        (int(kept[index]), costs[index])
        for index in range(count)
        if costs[index] > 0 and words.log_frequencies[kept[index]] - costs[index] >= floor
    ]


@inline
def _starts_character(text: Bytes, position: int) -> bool:
    return bool(position == len(text) or text[position] & 0xC0 != 0x80)


@inline
def _find_piece(table: WordTable, text: Bytes, capitalized: Bytes, start: int, stop: int) -> int:
    word = find_word(table, text[start:stop])
    other = find_word(table, capitalized[start:stop]) if len(capitalized) else ABSENT
    return other if word == ABSENT or ABSENT < other < word else word


@brief_kernel
def segmentations(words: Words, key: bytes, capitals: bytes, floor: float) -> Ids:
    """Cut `key` into several words: for each first word the best rest, if it reaches `floor`.

    `ABSENT` follows the words of each. `capitals` is `key` in upper case, or else empty. With it, a
    word may start with a capital.
    """
    text, upper = np.frombuffer(key, np.uint8), np.frombuffer(capitals, np.uint8)
    size = len(text)
    capitalized = np.empty(len(upper), np.uint8)
    # The best way to cut `text[start:]` has this score and first word, and goes on at `stops`.
    scores, firsts, stops = np.empty(size + 1), np.empty(size, np.int32), np.empty(size, np.int32)
    scores[size] = SPACE_COST
    pieces, count = np.empty(size * (size + 1), np.int32), 0
    for start in range(size - 1, -1, -1):
        scores[start] = -math.inf
        if not _starts_character(text, start):
            continue
        is_first = True
        for position in range(start, len(upper)):
            is_first &= position == start or not _starts_character(text, position)
            capitalized[position] = upper[position] if is_first else text[position]
        for stop in range(start + 1, size + 1 if start else size):
            if scores[stop] - SPACE_COST < floor:
                continue
            word = _find_piece(words.table, text, capitalized, start, stop)
            if word == ABSENT:
                continue
            score = words.log_frequencies[word] - SPACE_COST + scores[stop]
            if score > scores[start]:
                scores[start], firsts[start], stops[start] = score, word, stop
            if start == 0 and score >= floor:
                pieces[count] = word
                count += 1 + _trace(firsts, stops, stop, pieces[count + 1 :])
    return pieces[:count]


@inline
def _trace(firsts: Ids, stops: Ids, position: int, pieces: Ids) -> int:
    """Write the best words from `position` on, and then `ABSENT`. Return how many that makes."""
    count = 0
    while position < len(firsts):
        pieces[count], position = firsts[position], stops[position]
        count += 1
    pieces[count] = ABSENT
    return count + 1
