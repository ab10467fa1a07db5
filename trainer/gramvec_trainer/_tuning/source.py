"""The model that tuning starts from, as word vectors that add up to a text's."""

from collections.abc import Iterator

import numpy as np

from gramvec import unit
from gramvec._toolkit.arrays import ABSENT, Array, Floats, row_spans
from gramvec._toolkit.fitting import Sums, add_up, usual_subwords
from gramvec._toolkit.models import ModelFolder, composed_vectors, take, weighting_of
from gramvec._toolkit.text import get_tokenizer, query_tokenizer, tokenizer_of_model
from gramvec._toolkit.words import Counts, Subwords, Vocabulary, list_buckets
from gramvec_trainer._training.corpus.vocabulary import unpack

_DIM_WITHOUT_MODEL = 256
_RANDOM_ROWS = 1 << 14
# The length of a random vector, which is halved for a word with this share of the tokens.
_RANDOM_LENGTH, _FREQUENT = 0.5, 0.01
_WORDS_SURVEYED = 2000


class Source:
    """A model, or none. A usual word's vector here has a length of 1.

    A model that pools unit vectors has its weights multiplied in, and its centre projected out.

    Attributes:
        ngram_map: Takes the model's n-gram rows into the same space.
    """

    _scales: Array

    def __init__(self, model: ModelFolder | None) -> None:
        self.model, self.tokenizer = model, get_tokenizer("words")
        self.vocabulary = model.vocabulary if model else Vocabulary.build([], np.empty(0, np.int64))
        self.dim = model.manifest.settings.dim if model else _DIM_WITHOUT_MODEL
        self._word_map = self.ngram_map = np.eye(self.dim, dtype=np.float32)
        if model:
            self._take_after(model)
        known = self.vocabulary.__contains__
        self.segment_all = query_tokenizer(self.tokenizer, known).segment_all

    def _take_after(self, model: ModelFolder) -> None:
        own, norms = model.manifest.tokenizer, model.tables.norms
        self.tokenizer = tokenizer_of_model(own.name, own.normalizer, own.versions, own.probes)
        if own.name == "whitespace":
            # Examples are written with capitals and punctuation.
            self.tokenizer = get_tokenizer(own.name, as_written=True)
        if model.manifest.settings.pooling == "weighted":
            self.ngram_map = self._word_map / _usual(norms)
            self._scales = np.full(len(norms), 1 / _usual(norms), np.float32)
            return
        weighting = weighting_of(model, "centered")
        centre = unit(weighting.centre)
        self._word_map = self._word_map - centre[:, None] * centre
        self._scales = weighting.weights / np.where(norms > 0, norms, np.float32(1))
        composed = composed_vectors(model.tables, self.vocabulary[-_WORDS_SURVEYED:])
        self.ngram_map = self._word_map / _usual(np.linalg.norm(composed, axis=1))

    def subwords(self, words: Counts) -> Subwords:
        if self.model:
            return self.model.tables.subwords
        return usual_subwords(as_vocabulary(words))

    def blocks(self) -> Iterator[tuple[int, Floats]]:
        """Yield all the model's words as (start, vectors), a few MB at a time."""
        for start, stop in row_spans(len(self.vocabulary), self.dim):
            yield start, self._known(np.arange(start, stop))

    def vectors(self, words: Counts) -> Floats:
        """Give each word its vector. One that has none gets the sum of random n-gram rows."""
        vectors, own = np.zeros((len(words.counts), self.dim), np.float32), as_vocabulary(words)
        if self.model:
            ids = self.vocabulary.find(words.words)
            vectors[ids != ABSENT] = self._known(ids[ids != ABSENT])
            unknown = own.spell(np.flatnonzero(ids == ABSENT).tolist())
            vectors[ids == ABSENT] = composed_vectors(self.model.tables, unknown) @ self.ngram_map
        empty = np.flatnonzero(~vectors.any(axis=1))
        subwords = usual_subwords(own)._replace(buckets=_RANDOM_ROWS)
        ngrams = Sums(*list_buckets(words.select(empty).words, subwords), np.ones(len(empty), "f4"))
        rows = np.random.default_rng(0).standard_normal((_RANDOM_ROWS, self.dim), np.float32)
        weights = _RANDOM_LENGTH / (1 + words.counts[empty] / words.counts.sum() / _FREQUENT)
        vectors[empty] = unit(add_up(ngrams, rows)) * weights[:, None]
        return vectors

    def _known(self, ids: Array) -> Floats:
        assert self.model is not None
        return (take(self.model.tables.vectors, ids) * self._scales[ids, None]) @ self._word_map


def as_vocabulary(words: Counts) -> Vocabulary:
    return Vocabulary.build(unpack(words.words), words.counts)


def _usual(lengths: Floats) -> float:
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
