"""The vectors of records and queries: sums of word vectors, weighed for one collection."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, Ids, frozen, unit
from gramvec._model.folder import ModelFolder
from gramvec._model.resolver import Resolver
from gramvec._native.jit import allocating_kernel, bind
from gramvec._tables.composing import STRETCH_BYTES, Tables, compose
from gramvec._tables.rows import add_row, dot
from gramvec._tables.strings import Strings, longest, pack, string_at
from gramvec._tables.subwords import ngram_lengths
from gramvec._tables.vocabulary import WordTable, find_word
from gramvec._text.splitting import next_token

# An unknown word with fewer of its n-grams in the vocabulary gets a vector that is mostly noise.
_LEAST_COVERAGE = 0.6
# The mean of a few records says little about what they have in common.
_RECORDS_FOR_HALF_CENTRING = 10


class Weighting(NamedTuple):
    """How a collection pools words."""

    word_weights: Floats  # for each word of the vocabulary, and last for all unknown ones
    centre: Floats


class Pooler:
    """Turns texts into unit vectors. A text without any usable word gets zeros."""

    def __init__(self, model: ModelFolder, weighting: Weighting) -> None:
        resolver = Resolver(model)
        self._tokenizer, self._centre = resolver.tokenizer, weighting.centre
        self._pool: Callable[[Strings, Floats], None] = bind(
            _pool_texts,
            model.tables,
            frozen(weighting.word_weights),
            resolver.keeps_lengths,
            example=(pack([]), np.empty((0, 0), np.float32)),
        )

    def vectors(self, texts: list[str]) -> Floats:
        sums = np.zeros((len(texts), len(self._centre)), np.float32)
        self._pool(pack(self._tokenizer.segment_all(texts)), sums)
        return unit(unit(sums) - self._centre * sums.any(axis=1, keepdims=True))


def fit_weighting(model: ModelFolder, texts: list[str]) -> Weighting:
    """Weigh words by the root of their IDF in `texts`, and find what all of those share."""
    frequencies = np.zeros(len(model.vocabulary) + 1, np.int32)
    _count_words(
        model.tables.words, pack(Resolver(model).tokenizer.segment_all(texts)), frequencies
    )
    weights = np.sqrt(np.log((len(texts) + 1) / (frequencies + 1)) + 1).astype(np.float32)
    uncentred = Weighting(weights, np.zeros(model.manifest.settings.dim, np.float32))
    total = Pooler(model, uncentred).vectors(texts).sum(axis=0)
    return Weighting(weights, total / np.float32(len(texts) + _RECORDS_FOR_HALF_CENTRING))


@allocating_kernel
def _count_words(words: WordTable, texts: Strings, frequencies: Ids) -> None:
    """Count the texts that have each known word."""
    last_texts = np.full(len(frequencies), ABSENT, np.int32)
    for index in range(len(texts.offsets) - 1):
        text = string_at(texts, index)
        start, end = next_token(text, 0)
        while start < end:
            word = find_word(words, text[start:end])
            if word != ABSENT and last_texts[word] != index:
                frequencies[word] += 1
                last_texts[word] = index
            start, end = next_token(text, end)


@allocating_kernel
def _pool_texts(
    tables: Tables, weights: Floats, keep_lengths: bool, texts: Strings, sums: Floats
) -> None:
    """Add each text's weighted words to its row. They have length 1, unless `keep_lengths`."""
    lengths = ngram_lengths(longest(texts), tables.subwords)
    hashes = np.empty((STRETCH_BYTES * lengths, 2), np.uint64)
    composed = np.empty(sums.shape[1], np.float32)
    for index in range(len(sums)):
        text, total = string_at(texts, index), sums[index]
        start, end = next_token(text, 0)
        while start < end:
            word = find_word(tables.words, text[start:end])
            if word != ABSENT and tables.norms[word] > 0:
                weight = weights[word] / (np.float32(1) if keep_lengths else tables.norms[word])
                add_row(tables.vectors, word, weight, total)
            elif word == ABSENT and (
                compose(tables, text[start:end], hashes, composed) >= _LEAST_COVERAGE
            ):
                length = 1.0 if keep_lengths else max(math.sqrt(dot(composed, composed)), 1e-20)
                for column in range(len(total)):
                    total[column] += np.float32(weights[-1] / length) * composed[column]
            start, end = next_token(text, end)
