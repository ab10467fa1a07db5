"""Choosing how much meaning counts against spelling, from the records and the model alone.

The constants were chosen on the sets of benchmarks/search_quality.py.
"""

import numpy as np

from gramvec._base.arrays import ABSENT
from gramvec._model.folder import ModelFolder
from gramvec._model.resolver import Resolver
from gramvec._tables.strings import pack_words

# In names and codes meaning only decides close calls, and finds records that share no word. So
# it is with vectors that were not fitted to add up to a text's meaning.
_LEAST_WEIGHT, _WEIGHT_IN_SENTENCES = 0.02, 0.55
# Function words are about a tenth of names and titles, and half of sentences.
_FUNCTION_WORD_SHARES = 0.15, 0.45
# The vector of a long record blurs its topics, and more so if it is a sum of its words' vectors.
_TOKENS, _WEIGHT_OF_PASSAGES, _WEIGHT_OF_TEACHERS_PASSAGES = (20, 100), 0.15, 0.35


def choose_weight(texts: list[str], model: ModelFolder, resolver: Resolver, teacher: bool) -> float:
    """Choose the weight of meaning for a collection, given some of its texts."""
    tokens = [token for text in texts for token in resolver.tokenize(text)]
    if not (resolver.keeps_lengths and tokens):
        return _LEAST_WEIGHT
    # A taught model gives a function word under half of a usual word's length.
    ids, norms = model.vocabulary.find(pack_words(tokens)), model.tables.norms
    share = np.mean((ids != ABSENT) & (norms[ids] < np.median(norms) / 2))
    of_passages = _WEIGHT_OF_TEACHERS_PASSAGES if teacher else _WEIGHT_OF_PASSAGES
    of_prose = np.interp(len(tokens) / len(texts), _TOKENS, (_WEIGHT_IN_SENTENCES, of_passages))
    return round(float(np.interp(share, _FUNCTION_WORD_SHARES, (_LEAST_WEIGHT, of_prose))), 2)
