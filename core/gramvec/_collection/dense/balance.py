"""Choosing how much meaning counts against spelling, from the records and the model alone."""

import itertools

import numpy as np

from gramvec._base.arrays import ABSENT
from gramvec._collection.dense.pooling import Pooler
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._model.folder import ModelFolder
from gramvec._model.resolver import Resolver
from gramvec._tables.strings import pack_words
from gramvec._text.splitting import split_tokens

_TRIAL_RECORDS = 2000
_TRIAL_QUERIES = 300

# Function words are under a tenth of names and titles, and about half of sentences.
_FUNCTION_WORD_SHARES, _WEIGHTS = (0.1, 0.5), (0.25, 0.6)
# Vectors that were not fitted to add up to a text's meaning are good only for close calls.
_WEIGHT_IF_UNTAUGHT = 0.05
# Between these results of `_recall`, a model goes from no say to its full weight.
_RECALLS = (0.3, 0.8)


def choose_weight(
    sample: dict[int, str], model: ModelFolder, pooler: Pooler, spelling: LexicalIndex
) -> float:
    """Choose the weight of meaning for a collection, given some of its texts by row."""
    trial = dict(itertools.islice(sample.items(), _TRIAL_RECORDS))
    resolver = Resolver(model)
    tokens = list(map(split_tokens, resolver.tokenizer.segment_all(list(trial.values()))))
    weight = _WEIGHT_IF_UNTAUGHT
    if resolver.keeps_lengths:
        share = _function_word_share(list(itertools.chain(*tokens)), model)
        weight = float(np.interp(share, _FUNCTION_WORD_SHARES, _WEIGHTS))
    halves = [" ".join(each[::2]) for each in tokens[:_TRIAL_QUERIES]]
    recall = _recall(halves, trial, pooler, spelling)
    return round(weight * float(np.interp(recall, _RECALLS, (0, 1))), 2)


def _function_word_share(tokens: list[str], model: ModelFolder) -> float:
    """The share of tokens to which a taught model gives under half of a usual word's length."""
    ids = model.vocabulary.find(pack_words(tokens))
    norms = model.tables.norms
    is_short = (ids != ABSENT) & (norms[ids] < np.median(norms) / 2)
    return int(is_short.sum()) / max(len(ids), 1)


def _recall(
    queries: list[str], trial: dict[int, str], pooler: Pooler, spelling: LexicalIndex
) -> float:
    """How often the nth query finds the nth record by meaning, as a share of by spelling."""
    rows, texts = np.array(list(trial)), list(trial.values())
    cosines = pooler.vectors(queries) @ pooler.vectors(texts).T
    scores = np.array([spelling.scores(spelling.query(query), rows) for query in queries])
    found = [np.sum(each.argmax(axis=1) == np.arange(len(queries))) for each in (cosines, scores)]
    return float(found[0] / max(found[1], 1))
