"""Finding the vocabulary words that lie a few edits away from a typed one.

Each word is filed twice, under its first and under its last character, with its length. A search
reads the few groups that share an end with the typed word. A 64-bit summary of each word's
characters rules most of them out, and the rest get an exact edit distance.
"""

import bisect
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Array, Ids, Longs
from gramvec._native.intrinsics import count_bits
from gramvec._native.jit import inline, kernel
from gramvec._native.utf8 import decode
from gramvec._store.arrays import Arrays
from gramvec._tables.strings import Strings, string_at
from gramvec._tables.vocabulary import WordTable

Characters = NDArray[np.int32]  # code points

# The edit distance keeps one bit for each character. Longer words are neither filed nor repaired.
LONGEST_WORD = 63
# A rarer word is offered only if one edit away. Further off it seldom wins, and there are many.
COMMON_WORDS = 100_000
_SHORTEST_FOR_EDITS = (3, 5, 9)

_FIRST, _LAST = 0, 1
_ONE = np.uint64(1)


class SpellingIndex(NamedTuple):
    """Group i holds `words[starts[i]:starts[i + 1]]`, most frequent first."""

    groups: Ids  # sorted keys: the end character << 7 | the side << 6 | the length
    starts: Longs
    words: Ids
    summaries: NDArray[np.uint64]  # one for each entry of `words`; see `_summarize`


def edits_allowed(word: str) -> int:
    """How far from a typed word to search."""
    return bisect.bisect(_SHORTEST_FOR_EDITS, len(word)) if len(word) <= LONGEST_WORD else 0


def read_spelling_index(arrays: Arrays) -> SpellingIndex:
    groups = arrays.get("spelling_groups", np.int32, None)
    words = arrays.get("spelling_words", np.int32, None)
    return SpellingIndex(
        groups,
        arrays.get("spelling_starts", np.int64, len(groups) + 1),
        words,
        arrays.get("spelling_summaries", np.uint64, len(words)),
    )


def build_spelling_index(words: Strings) -> SpellingIndex:
    """File words by their ends and lengths. It uses NumPy, so writing a model compiles nothing."""
    characters = np.frombuffer(str(words.text.data, "utf-8").encode("utf-32-le"), np.int32)
    continuations = np.flatnonzero(words.text & 0xC0 == 0x80)
    offsets = words.offsets - np.searchsorted(continuations, words.offsets)
    lengths = np.diff(offsets)
    ids = np.flatnonzero((lengths > 0) & (lengths <= LONGEST_WORD))
    starts, lengths = offsets[ids], lengths[ids]

    summaries, unfinished = np.zeros(len(ids), np.uint64), np.arange(len(ids))
    for position in range(LONGEST_WORD):
        unfinished = unfinished[lengths[unfinished] > position]
        bits = _ONE << (characters[starts[unfinished] + position] & 31).astype(np.uint64)
        summaries[unfinished] |= bits | (summaries[unfinished] & bits) << np.uint64(32)

    ends = {_FIRST: characters[starts], _LAST: characters[starts + lengths - 1]}
    keys = np.concatenate([end << 7 | side << 6 | lengths for side, end in ends.items()])
    order = np.argsort(keys, kind="stable")
    groups, firsts = np.unique(keys[order], return_index=True)
    return SpellingIndex(
        groups.astype(np.int32),
        np.append(firsts, len(order)),
        np.tile(ids.astype(np.int32), 2)[order],
        np.tile(summaries, 2)[order],
    )


@inline
def _summarize(word: Characters) -> np.uint64:
    """Sum up a word's characters in 64 bits.

    Characters fall in 32 classes, each with one bit for "occurs" and one for "occurs again".

    An edit sets at most one bit and clears at most one.
    """
    summary = np.uint64(0)
    for character in word:
        bit = _ONE << np.uint64(character & 31)
        summary |= bit | (summary & bit) << np.uint64(32)
    return summary


@inline
def edit_distance(typed: Characters, word: Characters) -> int:
    """Insertions, deletions, substitutions and swaps of neighbours, by Hyyrö's bit vectors.

    Bit i of `rises` and `falls` says how the usual table's current column changes at row i.
    """
    distance, last_row = len(typed), _ONE << np.uint64(len(typed) - 1)
    rises = ~np.uint64(0)
    falls = level = previous_matches = np.uint64(0)
    for character in word:
        matches = np.uint64(0)
        for position in range(len(typed)):
            matches |= np.uint64(typed[position] == character) << np.uint64(position)
        swaps = (~level & matches) << _ONE & previous_matches
        level = ((matches & rises) + rises) ^ rises | matches | falls | swaps
        gains, losses = falls | ~(level | rises), level & rises
        distance += count_bits(gains & last_row) - count_bits(losses & last_row)
        gains, losses = gains << _ONE | _ONE, losses << _ONE
        rises, falls, previous_matches = losses | ~(level | gains), level & gains, matches
    return distance


@inline
def bisect_left(values: Array, value: float) -> int:
    """`np.searchsorted`, which in a kernel would import SciPy and take 16 MB."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return low


@inline
def _entries(index: SpellingIndex, group: int, among: int) -> tuple[int, int]:
    """Where a group keeps the words whose ids are below `among`."""
    place = bisect_left(index.groups, group)
    if place == len(index.groups) or index.groups[place] != group:
        return 0, 0
    start = index.starts[place]
    return start, start + bisect_left(index.words[start : index.starts[place + 1]], among)


@kernel
def find_close_words(
    index: SpellingIndex,
    table: WordTable,
    typed: Characters,
    edits: int,
    among: int,
    room: Characters,
    found: Ids,
) -> int:
    """Fill `found` with the words `edits` away that start or end as `typed` does; count them.

    Only the `among` most frequent words are considered.
    """
    summary = _summarize(typed)
    count = 0
    for side in range(2):
        end = typed[0] if side == _FIRST else typed[-1]
        for length in range(max(len(typed) - edits, 1), min(len(typed) + edits, LONGEST_WORD) + 1):
            # Edits that make up the difference in length can only add, or only take away.
            most_gained = edits - max(len(typed) - length, 0)
            most_lost = edits - max(length - len(typed), 0)
            start, stop = _entries(index, end << 7 | side << 6 | length, among)
            summaries, words = index.summaries[start:stop], index.words[start:stop]
            for entry in range(len(summaries)):
                gained, lost = summaries[entry] & ~summary, summary & ~summaries[entry]
                if (count_bits(gained) > most_gained) | (count_bits(lost) > most_lost):
                    continue
                if count == len(found) or not 0 <= words[entry] < len(table.offsets) - 1:
                    return count
                word = room[: decode(string_at(table, words[entry]), room)]
                met_before = side == _LAST and room[0] == typed[0]
                if not met_before and edit_distance(typed, word) == edits:
                    found[count] = words[entry]
                    count += 1
    return count
