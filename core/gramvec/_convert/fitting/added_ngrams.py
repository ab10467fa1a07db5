"""Giving imported vectors n-grams, and measuring how well those foretell an unknown word."""

import numpy as np

from gramvec._base.arrays import unit
from gramvec._base.progress import Progress
from gramvec._convert.fitting.ngrams import fit_ngrams, usual_subwords
from gramvec._model.manifest import Settings
from gramvec._model.writer import ModelDraft
from gramvec._tables.composing import add_ngram_rows
from gramvec._tables.rows import take
from gramvec._tables.storing import read_rows, read_vocabulary
from gramvec._tables.strings import pack

_TABLES = ("vectors", "ngram_vectors")
_MOST_LEFT_OUT = 1000
_WORDS_FOR_EACH_LEFT_OUT = 50


def add_ngrams(
    draft: ModelDraft, settings: Settings, progress: Progress
) -> tuple[Settings, float | None]:
    """Fit n-gram rows to a draft's words, and return its new settings.

    Also returns the mean cosine of composed and true vectors, over words left out of the fit. A
    very small vocabulary has none to spare.
    """
    vocabulary = read_vocabulary(draft.arrays())
    count = min(len(vocabulary) // _WORDS_FOR_EACH_LEFT_OUT, _MOST_LEFT_OUT)
    left_out = np.random.default_rng(0).choice(len(vocabulary), count, replace=False)
    subwords = usual_subwords(vocabulary)
    index = fit_ngrams(draft, subwords, settings.dim, progress, left_out)
    settings = settings.model_copy(update={**subwords._asdict(), "pruned": False})
    if not count:
        return settings, None
    vectors, rows = (read_rows(draft.arrays(), name, None, settings.dim) for name in _TABLES)
    words = pack([word.encode() for word in vocabulary.spell(left_out.tolist())])
    composed = np.zeros((count, settings.dim), np.float32)
    add_ngram_rows(words, subwords, index, rows, composed)
    cosines = np.einsum("ij,ij->i", unit(composed), unit(take(vectors, left_out)))
    return settings, round(float(cosines.mean()), 4)
