"""The vectors that a collection's model gives to texts."""

import numpy as np

from gramvec._base.arrays import Floats, frozen, unit
from gramvec._model.folder import ModelFolder
from gramvec._model.pooling import Pooler, weighting_of
from gramvec._model.resolver import Resolver
from gramvec._tables.pooling import Weighting

# An unknown word with fewer of its n-grams in the vocabulary gets a vector that is mostly noise.
_LEAST_COVERAGE = 0.6
# Random letters seldom reach this, and compounds and inflections of known words mostly do.
_COVERAGE_OF_REAL_WORDS = 0.9


class Embedder:
    """Turns texts into unit vectors, or zeros. Only format 1 has `word_weights` of its own."""

    def __init__(self, model: ModelFolder, word_weights: Floats | None = None) -> None:
        self.resolver = resolver = Resolver(model)
        # A plain mean is mostly function words.
        weighting = weighting_of(model, "sif" if resolver.pooling == "mean" else resolver.pooling)
        if word_weights is not None:
            known, unknown = frozen(word_weights[:-1]), float(word_weights[-1])
            weighting = Weighting(known, unknown, resolver.keeps_lengths)
        self._pooler = Pooler(model.tables, weighting._replace(least_coverage=_LEAST_COVERAGE))

    def vectors(self, texts: list[str]) -> Floats:
        return unit(self._pooler.embed(texts, self.resolver.tokenizer.segment_all).vectors)

    def understood(self, text: str) -> float:
        """The share of a text's tokens that have a meaning. Numbers and codes have none."""
        tokens = self.resolver.tokenize(text)
        words = [token for token in tokens if not any(map(str.isdigit, token))]
        coverages = self.resolver.resolve_all(words).coverages
        return np.count_nonzero(coverages >= _COVERAGE_OF_REAL_WORDS) / max(len(tokens), 1)
