"""Starting from an existing model in place of random weights."""

import warnings

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Floats, Ids, Longs
from gramvec._toolkit.models import ModelFolder, Rows, blocks
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.recipe.config import FullConfig
from gramvec_trainer._training.table.layout import Layout
from gramvec_trainer._training.table.weights import word_vectors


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
            f"{base.path} {lack}, so the output layer is learnt afresh and vectors may move more",
            stacklevel=2,
        )


def trained_rows(base: ModelFolder, vocabulary: Vocabulary, layout: Layout) -> NDArray[np.bool_]:
    """Mark the rows that belong to the words and n-grams of `base`."""
    ids, is_trained = vocabulary.find(base.vocabulary.strings), np.zeros(layout.all_rows, np.bool_)
    bucket_places = np.searchsorted(layout.buckets, base.tables.ngram_index.buckets())
    for rows in (layout.bucket_rows[bucket_places], layout.own_rows[ids], layout.input_rows + ids):
        is_trained[rows] = True
    return is_trained


def _copy_rows(weights: Floats, places: Ids | Longs, rows: Rows) -> None:
    for start, block in blocks(rows):
        weights[places[start : start + len(block)], : rows.dim] = block
