"""Choosing how much meaning counts against spelling."""

import itertools

import numpy as np

from gramvec._collections.meaning.pooling import Pooler
from gramvec._collections.spelling.index import SpellingIndex

_TRIAL_RECORDS = 2000
_TRIAL_QUERIES = 300


def measure_worth(sample: dict[int, str], pooler: Pooler, spelling: SpellingIndex) -> float:
    """Measure how well half of a record's words find it by meaning, as a share of by spelling."""
    trial = dict(itertools.islice(sample.items(), _TRIAL_RECORDS))
    rows, texts = np.array(list(trial)), list(trial.values())
    queries = [" ".join(text.split()[::2]) for text in texts[:_TRIAL_QUERIES]]
    cosines = pooler.vectors(queries) @ pooler.vectors(texts).T
    scores = np.array([spelling.scores(spelling.query(query), rows) for query in queries])
    found = [np.sum(each.argmax(axis=1) == np.arange(len(queries))) for each in (cosines, scores)]
    return round(min(float(found[0] / max(found[1], 1)), 1.0), 3)
