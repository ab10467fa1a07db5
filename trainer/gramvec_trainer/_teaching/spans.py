"""The short texts on which the teacher shows how words add up: from a corpus, or made up."""

import heapq
import itertools
import re

import numpy as np

from gramvec._toolkit.words import Vocabulary

# About the length of a title or a short sentence.
FEWEST_WORDS, MOST_WORDS = 6, 16

# A line up to this long, such as a title or a sentence, is a span as it stands. In a longer one a
# span may start at every stride.
_LONGEST_WHOLE_BYTES = 160
_STRIDE_BYTES = 64
_EXCERPT_BYTES = 400
# Where words have no spaces between them, two characters pass for one, or four in Thai and its kin.
_IDEOGRAPHS, _THAI = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef", "\u0e00-\u109f\u1780-\u17ff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]{{1,2}}|[{_THAI}]{{1,4}}|[^\s{_IDEOGRAPHS}{_THAI}]+")
# Made-up spans draw words by this power of their frequency, as word2vec draws its noise words.
_DRAWING_POWER = 0.75


class SpanSampler:
    """Keeps an even sample of at most `most` spans from text that passes by once.

    Each place where a span may start gets a random rank, and the highest are kept. So the same
    corpus always gives the same spans, and a smaller sample is part of a larger one.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._random = np.random.default_rng(0)
        # A heap of (rank, excerpt, the first of its words to take, how many or 0 for all).
        self._kept: list[tuple[float, bytes, int, int]] = []

    def add(self, block: str) -> None:
        """Sample from some lines."""
        if not self._most:
            return
        text = block.encode()
        ends = np.append(np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")), len(text))
        starts = np.append(0, ends[:-1] + 1)
        is_whole = ends - starts <= _LONGEST_WHOLE_BYTES
        places = np.where(is_whole, ends > starts, (ends - starts) // _STRIDE_BYTES)
        lines = np.repeat(np.arange(len(starts)), places)
        strides = np.arange(len(lines)) - (np.cumsum(places) - places)[lines]
        ranks, chances = self._random.random((len(lines), 2)).T
        sizes = (FEWEST_WORDS + chances * (MOST_WORDS - FEWEST_WORDS + 1)) * ~is_whole[lines]
        is_full = len(self._kept) == self._most
        for place in np.flatnonzero(ranks > (self._kept[0][0] if is_full else -1)).tolist():
            start = starts[lines[place]] + _STRIDE_BYTES * strides[place]
            excerpt = text[start : min(start + _EXCERPT_BYTES, ends[lines[place]])]
            # Inside a line, the excerpt may start in the middle of a word.
            entry = (float(ranks[place]), excerpt, int(strides[place] > 0), int(sizes[place]))
            keep = heapq.heappush if len(self._kept) < self._most else heapq.heappushpop
            keep(self._kept, entry)

    def spans(self) -> list[str]:
        """List the distinct spans."""
        cut = (_cut(*entry[1:]) for entry in sorted(self._kept, reverse=True))
        return list(dict.fromkeys(filter(None, cut)))


def _cut(excerpt: bytes, first: int, size: int) -> str:
    text = excerpt.decode(errors="ignore")
    words = list(itertools.islice(_WORD.finditer(text), first, first + size if size else None))
    return text[words[0].start() : words[-1].end()] if words else ""


def made_up_spans(vocabulary: Vocabulary, count: int) -> list[str]:
    """String words together at random. The teacher still shows how much each of them counts."""
    odds = np.cumsum(vocabulary.frequencies.astype(np.float64) ** _DRAWING_POWER)
    chances = np.random.default_rng(0).random((count, 1 + MOST_WORDS))
    sizes = (FEWEST_WORDS + chances[:, 0] * (MOST_WORDS - FEWEST_WORDS + 1)).astype(int)
    drawn = np.searchsorted(odds, chances[:, 1:] * odds[-1])
    gap = "" if re.match(f"[{_IDEOGRAPHS}{_THAI}]", vocabulary[0]) else " "
    spans = (
        gap.join(vocabulary.spell(ids[:size].tolist()))
        for ids, size in zip(drawn, sizes, strict=True)
    )
    return list(dict.fromkeys(spans))
