"""The vectors of records and queries: sums of word vectors, weighed for one collection."""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, Ids, frozen, unit
from gramvec._model import pooling
from gramvec._model.folder import ModelFolder
from gramvec._model.resolver import Resolver
from gramvec._native.jit import allocating_kernel
from gramvec._tables import pooling as kernel
from gramvec._tables.strings import Strings, pack, string_at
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
        known, unknown = frozen(weighting.word_weights[:-1]), float(weighting.word_weights[-1])
        words = kernel.Weighting(known, unknown, resolver.keeps_lengths, _LEAST_COVERAGE)
        self._pooler = pooling.Pooler(model.tables, words)

    def vectors(self, texts: list[str]) -> Floats:
        sums = self._pooler.embed(texts, self._tokenizer.segment_all).vectors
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
