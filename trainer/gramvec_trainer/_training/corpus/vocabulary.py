"""Choosing the vocabulary from word counts."""

import itertools
from collections.abc import Iterable

import numpy as np

from gramvec import InputError
from gramvec._toolkit.arrays import ABSENT
from gramvec._toolkit.words import Counts, Strings, Vocabulary, WordCounter


def choose_vocabulary(
    parts: Iterable[Counts], min_count: int, base: Vocabulary | None = None
) -> Vocabulary:
    """All words of `base` and those that reach `min_count`, from parts that share no word."""
    kept = WordCounter()
    highest_count = 0
    for part in parts:
        highest_count = max(highest_count, int(part.counts.max(initial=0)))
        kept.add_counts(without_rare(part, min_count, base))
    if base is not None:
        kept.add_counts(Counts(base.strings, base.counts))
    if not len(kept):
        raise InputError(
            f"no word reaches `min_count={min_count}`: the highest count in the corpus is "
            f"{highest_count:,}; lower `min_count` or add text"
        )
    vocabulary = in_order(kept.counts())
    if len(vocabulary) == 1:
        raise InputError(
            f"the vocabulary would hold only one word, {vocabulary[0]!r}, and training needs at "
            f"least two; add text{' or lower `min_count`' if min_count > 1 else ''}"
        )
    return vocabulary


def without_rare(part: Counts, min_count: int, base: Vocabulary | None) -> Counts:
    """Keep the words that reach `min_count`, and those of `base`."""
    is_kept = part.counts >= min_count
    if base is not None:
        is_kept |= base.find(part.words) != ABSENT
    return part.select(np.flatnonzero(is_kept))


def unpack(strings: Strings) -> list[bytes]:
    text = strings.text.tobytes()
    return [text[start:end] for start, end in itertools.pairwise(strings.offsets.tolist())]


def in_order(counted: Counts) -> Vocabulary:
    """Sort words by falling count, and then by bytes."""
    words = unpack(counted.words)
    order = np.array(sorted(range(len(words)), key=words.__getitem__))
    order = order[np.argsort(-counted.counts[order], kind="stable")]
    return Vocabulary.build([words[index] for index in order.tolist()], counted.counts[order])
