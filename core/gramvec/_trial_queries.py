"""Queries with exact answers, on which an index is tuned and measured."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gramvec._arrays import Floats, Longs, spans, unit
from gramvec._composing import Tables, compose_unknown_keys
from gramvec._jit import kernel
from gramvec._rows import take
from gramvec._search import TUNED_K
from gramvec._vocabulary import ABSENT, Vocabulary, pack

# The vocabulary is dealt into this many samples, so that no two share a word.
SAMPLES = 4
_KNOWN_QUERIES = 300
_UNKNOWN_QUERIES = 600
_SCANNED_AT_ONCE = 2048


class Queries(NamedTuple):
    vectors: Floats
    own_ids: Longs  # a known word is not its own neighbour
    neighbors: Longs
    last_scores: Floats  # that of each query's farthest true neighbour


def draw_queries(vocabulary: Vocabulary, tables: Tables, sample: int) -> dict[str, Queries]:
    """Frequent words and unknown ones are harder than the average, so each is a kind of its own.

    A kind is left out if the model has no such queries.
    """
    ids = np.flatnonzero(tables.norms)[sample::SAMPLES]
    if not len(ids) or len(vocabulary) < 2:
        return {}
    shuffled = np.random.default_rng(sample).permutation(ids)
    kinds = {
        kind: _answered(tables, take(tables.vectors, chosen), chosen)
        for kind, chosen in (("frequent", ids[:_KNOWN_QUERIES]), ("any", shuffled[:_KNOWN_QUERIES]))
    }
    unknown = _unknown_vectors(vocabulary, tables, sample)
    if len(unknown):
        kinds["unknown"] = _answered(tables, unknown, np.full(len(unknown), ABSENT))
    return kinds


def _unknown_vectors(vocabulary: Vocabulary, tables: Tables, sample: int) -> Floats:
    invented = dict.fromkeys(invented_words(vocabulary, sample))
    keys = pack([word.encode() for word in invented])
    found = vocabulary.find(keys)
    vectors = np.zeros((len(found), tables.vectors.dim), np.float32)
    compose_unknown_keys(tables, keys, found, vectors, np.empty(len(found)))
    usable: Floats = vectors[(found == ABSENT) & vectors.any(axis=1)]
    return usable[:_UNKNOWN_QUERIES]


def invented_words(vocabulary: Vocabulary, sample: int = 0) -> Iterator[str]:
    """Typos and compounds of the model's own words, so that they suit any script."""
    chance, ids = random.Random(sample), range(sample % len(vocabulary), len(vocabulary), SAMPLES)
    for _ in range(2 * _UNKNOWN_QUERIES):
        # Squaring favours frequent words, as people's mistakes do.
        pair = [ids[int(chance.random() ** 2 * len(ids))] for _ in range(2)]
        word, other = (spelling or "?" for spelling in vocabulary.spell(pair))
        cut = chance.randrange(len(word))
        head, tail, letter = word[:cut], word[cut:], chance.choice(other)
        yield chance.choice(
            [
                head + tail[1:],
                head + letter + tail,
                head + letter + tail[1:],
                head + tail[:2][::-1] + tail[2:],
                word + other,
            ]
        )


def _answered(tables: Tables, vectors: Floats, own_ids: Longs) -> Queries:
    vectors, words = unit(vectors), len(tables.norms)
    shape = (len(vectors), min(TUNED_K, words - 1))
    best, scores = np.zeros(shape, np.int64), np.full(shape, -np.inf, np.float32)
    for start, stop in spans(words, _SCANNED_AT_ONCE):
        block = unit(take(tables.vectors, np.arange(start, stop)))
        _keep_best(vectors @ block.T, start, own_ids, best, scores)
    return Queries(vectors, own_ids, best, scores[:, -1])


@kernel
def _keep_best(cosines: Floats, start: int, own_ids: Longs, best: Longs, scores: Floats) -> None:
    """Merge the cosines of the words from `start` on into each query's sorted results."""
    last = best.shape[1] - 1
    for query in range(len(cosines)):
        lowest = scores[query, last]
        for column in range(cosines.shape[1]):
            cosine = cosines[query, column]
            if cosine > lowest and start + column != own_ids[query]:
                place = last
                while place > 0 and cosine > scores[query, place - 1]:
                    best[query, place] = best[query, place - 1]
                    scores[query, place] = scores[query, place - 1]
                    place -= 1
                best[query, place], scores[query, place] = start + column, cosine
                lowest = scores[query, last]
