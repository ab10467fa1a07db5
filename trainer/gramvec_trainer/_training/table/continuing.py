"""Starting from an existing model in place of random weights."""

import warnings
from typing import NamedTuple

import numpy as np

from gramvec._toolkit.arrays import Doubles, Floats, Ids, Longs
from gramvec._toolkit.models import ModelFolder, Rows, blocks
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.recipe.config import FullConfig
from gramvec_trainer._training.recipe.rules import TOKENS_IF_UNCOUNTED
from gramvec_trainer._training.table.layout import Layout
from gramvec_trainer._training.table.weights import word_vectors

# The share of noise words that follow the new text. The others tell a new word which topics it
# does not belong to. Shares from 0.5 to 0.9 did about equally well.
_NEW_NOISE = 0.75


class EarlierText(NamedTuple):
    """Each word's count in the text that a model was trained on, and in the new text."""

    old_counts: Doubles
    new_counts: Longs
    keeps_contexts: bool

    @classmethod
    def of(cls, base: ModelFolder, vocabulary: Vocabulary, loss: str) -> "EarlierText":
        """Split the counts of `vocabulary`, which has those of `base` added in."""
        old, ids = base.vocabulary, vocabulary.find(base.vocabulary.strings)
        old_counts, new_counts = np.zeros(len(vocabulary)), vocabulary.counts.copy()
        old_counts[ids] = old.counts if old.has_counts else old.frequencies * TOKENS_IF_UNCOUNTED
        new_counts[ids] -= old.counts
        return cls(old_counts, new_counts, loss != "hs" and base.context_rows() is not None)

    def shifted(self, noise: Doubles) -> Doubles:
        """Draw more of the noise from the words that are frequent in the new text.

        Otherwise all its words would move towards each other, only because they share its style.
        """
        weights = self.new_counts / np.sqrt(np.maximum(self.old_counts + self.new_counts, 1))
        mixed: Doubles = (1 - _NEW_NOISE) * noise + _NEW_NOISE * weights / weights.sum()
        return mixed


def inherit_weights(
    weights: Floats, base: ModelFolder, vocabulary: Vocabulary, layout: Layout, config: FullConfig
) -> None:
    """Overwrite what `base` has learnt, so that all its words start with the vectors they had."""
    dim, tables = config.dim, base.tables
    bucket_places = np.searchsorted(layout.buckets, tables.ngram_index.buckets())
    _copy_rows(weights, layout.bucket_rows[bucket_places], tables.ngram_vectors)

    # A model stores composed vectors: a word's own term is whatever its n-grams leave over.
    ids = vocabulary.find(base.vocabulary.strings)
    weights[layout.own_rows[ids]] = 0
    from_ngrams = np.concatenate(list(word_vectors(weights, layout, dim)))
    for start, vectors in blocks(tables.vectors):
        words = ids[start : start + len(vectors)]
        left_over = (vectors - from_ngrams[words]) * layout.word_rows.terms[words, None]
        weights[layout.own_rows[words], :dim] = left_over

    if (contexts := base.context_rows()) and config.loss != "hs":
        _copy_rows(weights, layout.input_rows + ids, contexts)
    else:
        lack = "gets a new Huffman tree" if config.loss == "hs" else "has no context vectors"
        warnings.warn(
            f"{base.path} {lack}, so `contexts` will reflect the new text only", stacklevel=2
        )


def _copy_rows(weights: Floats, places: Ids | Longs, rows: Rows) -> None:
    for start, block in blocks(rows):
        weights[places[start : start + len(block)], : rows.dim] = block
