"""Readings as the edges of a lattice, in which a path reads every typed word once."""

import math
from collections.abc import Iterator

from gramvec._spelling.readings import SCORE, Reading


def stretches(readings: list[list[Reading]]) -> Iterator[list[Reading]]:
    """Cut each word's readings into runs that no reading crosses, and so are settled apart."""
    stretch: list[Reading] = []
    for place, starting in enumerate(readings):
        stretch += starting
        # The readings of a pair come after those of its first word alone.
        if starting[-1].stop == place + 1:
            yield stretch
            stretch = []


def probabilities(stretch: list[Reading]) -> list[float]:
    """Each reading's share of all paths through a stretch, by the forward-backward algorithm."""
    first, last = stretch[0].start, stretch[-1].stop
    if last == first + 1:  # Each path is one reading.
        best = max(map(SCORE, stretch))
        odds = [math.exp(each.score - best) for each in stretch]
        total = sum(odds)
        return [odd / total for odd in odds]
    before, after = {first: 0.0}, {last: 0.0}
    for each in stretch:
        _add_path(before, each.stop, before[each.start] + each.score)
    for each in reversed(stretch):
        _add_path(after, each.start, after[each.stop] + each.score)
    return [
        math.exp(before[each.start] + each.score + after[each.stop] - before[last])
        for each in stretch
    ]


def _add_path(log_sums: dict[int, float], place: int, score: float) -> None:
    if (so_far := log_sums.get(place)) is not None:
        score = max(so_far, score) + math.log1p(math.exp(-abs(so_far - score)))
    log_sums[place] = score
