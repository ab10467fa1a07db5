"""Records as sets of hashed n-grams, with a cosine, and the pairs that are worth comparing."""

import array
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Floats, Ids, Longs
from gramvec._collection.lexical.ngrams import Keys, cut, most_ngrams
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.strings import Strings, string_at

Features = NDArray[np.uint32]

# A feature holds an n-gram's hash, above one byte for the logarithm of how many records have it.
_HASH_BITS, _LEVEL_BITS, _LEVELS_TO_A_NAT = 24, 8, 12
_LEVEL = (1 << _LEVEL_BITS) - 1
_FREQUENCIES = np.exp(np.arange(_LEVEL + 1) / _LEVELS_TO_A_NAT)
# Rarer n-grams all weigh the same, or a typo would count for more than what a few copies share.
_RARE = 5
# A record is compared with this many that follow it in the order of a pass.
_WINDOW = 2
# A draw's odds are the n-gram's frequency to this power. On the benchmark's people, -1 mostly drew
# typos that strangers shared, and 0 found no more pairs in a sixth more time.
_PREFERENCE = -0.25
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Sketches(NamedTuple):
    """Record i has the sorted `features[offsets[i]:offsets[i + 1]]`."""

    features: Features
    offsets: Longs
    squared_weights: Floats  # by level
    squared_norms: Floats


def sketch(batches: Iterable[Strings]) -> Sketches:
    """Sketch folded texts. That takes 4 bytes for each distinct n-gram of each."""
    # These grow in place, where a list of arrays would have to be joined into a copy.
    all_features, sizes = array.array("I"), array.array("q", [0])
    frequencies = np.zeros(1 << _HASH_BITS, np.int32)
    for texts in batches:
        features, counts = _features(texts, frequencies)
        all_features.frombytes(features.tobytes())
        sizes.frombytes(counts.tobytes())
    idf = np.log(len(sizes) / (np.clip(_FREQUENCIES, _RARE, None).clip(0, len(sizes) - 1) + 1)) + 1
    features, norms = np.frombuffer(all_features, np.uint32), np.zeros(len(sizes) - 1, np.float32)
    sketches = Sketches(features, np.cumsum(sizes), (idf**2).astype(np.float32), norms)
    _weigh(sketches, frequencies)
    return sketches


def candidates(sketches: Sketches, seed: int) -> tuple[Ids, Ids]:
    """Pair records that drew the same n-gram, each with only a few others.

    This is weighted MinHash: each record draws one of its n-grams, rare ones more often, in such a
    way that records tend to draw alike as far as they are alike. A second draw orders those
    that share the first.
    """
    odds = (_FREQUENCIES**_PREFERENCE).astype(np.float32)
    draws = _draw(sketches, odds, seed)
    order = np.argsort(draws, kind="stable").astype(np.int32)[np.count_nonzero(draws == 0) :]
    first_draws = draws[order] >> np.uint64(32)
    alike = [np.flatnonzero(first_draws[:-x] == first_draws[x:]) for x in range(1, _WINDOW + 1)]
    following = [places + gap for gap, places in enumerate(alike, 1)]
    return order[np.concatenate(alike)], order[np.concatenate(following)]


@inline
def cosine(sketches: Sketches, first: int, second: int) -> float:
    """The cosine of two records' sets of n-grams, each weighted by its IDF."""
    features, offsets, weights = sketches.features, sketches.offsets, sketches.squared_weights
    a, a_end, b, b_end = offsets[first], offsets[first + 1], offsets[second], offsets[second + 1]
    shared = 0.0
    while a < a_end and b < b_end:
        x, y = features[a], features[b]
        shared += weights[x & _LEVEL] * (x == y)
        a, b = a + (x <= y), b + (y <= x)
    norms = sketches.squared_norms
    return shared / math.sqrt(norms[first] * norms[second]) if shared else 0.0


@allocating_kernel
def cosines(sketches: Sketches, firsts: Ids, seconds: Ids) -> Floats:
    scores = np.empty(len(firsts), np.float32)
    for pair in range(len(firsts)):
        scores[pair] = cosine(sketches, firsts[pair], seconds[pair])
    return scores


@allocating_kernel
def _features(texts: Strings, frequencies: Ids) -> tuple[Features, Longs]:
    """Each text's distinct features end to end, and how many each has. Also count them."""
    sizes = np.zeros(len(texts.offsets) - 1, np.int64)
    keys: Keys = np.empty(most_ngrams(len(texts.text)), np.uint64)
    features, filled = np.empty(len(keys), np.uint32), 0
    for text in range(len(sizes)):
        hashes = keys[: cut(string_at(texts, text), keys)] * _ODD >> np.uint64(64 - _HASH_BITS)
        hashes.sort()
        for at in range(len(hashes)):
            if at == 0 or hashes[at] != hashes[at - 1]:
                frequencies[hashes[at]] += 1
                features[filled] = hashes[at] << np.uint64(_LEVEL_BITS)
                filled += 1
                sizes[text] += 1
    return features[:filled], sizes


@allocating_kernel
def _weigh(sketches: Sketches, frequencies: Ids) -> None:
    """Fill in each feature's level, and each record's norm."""
    features, offsets = sketches.features, sketches.offsets
    for record in range(len(offsets) - 1):
        for at in range(offsets[record], offsets[record + 1]):
            frequency = frequencies[features[at] >> _LEVEL_BITS]
            level = min(round(_LEVELS_TO_A_NAT * math.log(frequency)), _LEVEL)
            features[at] |= level
            sketches.squared_norms[record] += sketches.squared_weights[level]


@allocating_kernel
def _draw(sketches: Sketches, odds: Floats, seed: int) -> Keys:
    """Two of each record's features that another record has too, or 0 if there are none."""
    features, offsets = sketches.features, sketches.offsets
    draws = np.zeros(len(offsets) - 1, np.uint64)
    for record in range(len(draws)):
        first_time = second_time = np.inf
        first = second = np.uint64(0)
        for at in range(offsets[record], offsets[record + 1]):
            feature, level = np.uint64(features[at]), features[at] & _LEVEL
            if level:
                mixed = (feature ^ np.uint64(seed) << np.uint64(32)) * _ODD
                mixed = (mixed ^ mixed >> np.uint64(29)) * _ODD
                time = np.int64(mixed >> np.uint64(40)) / odds[level]
                if time < first_time:
                    second_time, second = first_time, first
                    first_time, first = time, feature
                elif time < second_time:
                    second_time, second = time, feature
        draws[record] = first << np.uint64(32) | second
    return draws
