"""Counts of strings, in a hash table of fixed size that keeps only a digest of each string."""

import numpy as np
from numpy.typing import NDArray

from gramvec._native.jit import inline
from gramvec._spelling.spelling_index import Characters
from gramvec._tables.vocabulary import mix, scale_hash

# A row holds a mark from the digest, which is 0 while it is free, and then its counts.
Tallies = NDArray[np.int32]

_PROBES = 16
_MOST_ROWS = 1 << 20
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def empty_tallies(strings: int, columns: int) -> Tallies:
    """Make room for about so many strings. Those that find none later are not counted."""
    return np.zeros((min(2 * strings, _MOST_ROWS) + _PROBES, 1 + columns), np.int32)


@inline
def digest(string: Characters, kind: int) -> np.uint64:
    """Hash a string. `kind` keeps apart the things that one table counts."""
    state = np.uint64(kind + 1)
    for character in string:
        state = state * _MULTIPLIER + np.uint64(character)
    return mix(state)


@inline
def tally(tallies: Tallies, string: np.uint64, column: int, add: int = 0) -> int:
    """Return a count, after raising it by `add`."""
    first, mark = scale_hash(string, len(tallies) - _PROBES), np.int32(string) | 1
    for row in range(first, first + _PROBES):
        if tallies[row, 0] == 0 or tallies[row, 0] == mark:
            if add:
                tallies[row, 0] = mark
                tallies[row, 1 + column] += add
            return int(tallies[row, 1 + column])
    return 0
