"""Choosing how much meaning counts against spelling, from the records and the model alone.

The constants were chosen on the sets of benchmarks/search_quality.py.
"""

import numpy as np

from gramvec._base.arrays import ABSENT, Doubles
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
# The weights in names, sentences and passages of a model that was tuned on enough examples.
_WEIGHTS_IF_TUNED, _EXAMPLES = (0.15, 0.95, 0.2), (30, 2000)
# Spelling cannot find answers that hold as few of their questions' words as its pairs' did.
_WEIGHT_IF_UNLIKE, _OVERLAPS = 0.8, (0.15, 0.35)


def choose_weight(texts: list[str], model: ModelFolder, resolver: Resolver, teacher: bool) -> float:
    """Choose the weight of meaning for a collection, given some of its texts."""
    tokens = [token for text in texts for token in resolver.tokenize(text)]
    if not (resolver.keeps_lengths and tokens):
        return _LEAST_WEIGHT
    # Such a model gives a function word under half of a usual word's length.
    ids, norms = model.vocabulary.find(pack_words(tokens)), model.tables.norms
    share = np.mean((ids != ABSENT) & (norms[ids] < np.median(norms) / 2))
    of_names, *others = _weights(model, teacher)
    of_prose = np.interp(len(tokens) / len(texts), _TOKENS, others)
    return round(float(np.interp(share, _FUNCTION_WORD_SHARES, (of_names, of_prose))), 2)


def _weights(model: ModelFolder, teacher: bool) -> Doubles:
    """The weights in names, sentences and passages that the model's history has earned."""
    weights = np.full(3, _LEAST_WEIGHT)
    for step in model.manifest.history:
        if step["step"] == "tune" and step["epochs"]:
            earned = np.interp(np.log(step["examples"]), np.log(_EXAMPLES), (0, 1))
            weights += earned * (_WEIGHTS_IF_TUNED - weights).clip(min=0)
            if (overlap := step.get("overlap")) is not None:
                weights = weights.clip(min=np.interp(overlap, _OVERLAPS, (_WEIGHT_IF_UNLIKE, 0)))
        elif step["step"] == "teach":
            of_passages = _WEIGHT_OF_TEACHERS_PASSAGES if teacher else _WEIGHT_OF_PASSAGES
            weights[:] = _LEAST_WEIGHT, _WEIGHT_IN_SENTENCES, of_passages
    return weights
