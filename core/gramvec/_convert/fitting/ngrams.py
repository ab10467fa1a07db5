"""Fitting n-gram rows to a model's word vectors, so that unknown words get vectors too."""

import contextlib
import math

import numpy as np

from gramvec._base.arrays import Floats, Longs, row_spans, spans, unit
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._convert.fitting.ridge import COLUMNS, Sums, solve_ridge
from gramvec._convert.fitting.spool import Spool
from gramvec._model.manifest import Settings
from gramvec._model.writer import ModelDraft
from gramvec._store.arrays import release_pages
from gramvec._store.atomic import explain_write_errors
from gramvec._tables.composing import add_ngram_rows
from gramvec._tables.ngram_index import NgramIndex, build_ngram_index
from gramvec._tables.rows import take
from gramvec._tables.storing import read_rows, read_vocabulary
from gramvec._tables.strings import Strings, pack
from gramvec._tables.subwords import Subwords, list_buckets
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.scripts import syllabic_share

MOST_BUCKETS = 2_000_000

# On English words left out of a taught model's fit, these give a cosine of 0.667. A quarter of the
# penalty, or thrice the steps, adds 0.005. Four times the penalty, or half the steps, loses 0.04.
_PENALTY, _STEPS = 0.02, 10
# An n-gram of many words says little about any one of them, so it is held nearer to zero. This
# power of its uses did better there than 0 or 0.5.
_PENALTY_POWER = 0.25
_TERMS_AT_ONCE = 1 << 22
_TABLES = ("vectors", "ngram_vectors")
_MOST_LEFT_OUT = 1000
_WORDS_FOR_EACH_LEFT_OUT = 50


def usual_subwords(vocabulary: Vocabulary) -> Subwords:
    """Choose the n-grams that training would, by the script of the words."""
    is_syllabic = syllabic_share(vocabulary, vocabulary.frequencies) > 0.5
    return Subwords(1, 3, MOST_BUCKETS) if is_syllabic else Subwords(3, 6, MOST_BUCKETS)


def ngram_penalties(uses: Longs) -> Floats:
    return _PENALTY * uses.astype(np.float32) ** _PENALTY_POWER


def fit_ngrams(
    draft: ModelDraft,
    subwords: Subwords,
    dim: int,
    progress: Progress,
    left_out: Longs | None = None,
) -> NgramIndex:
    """Give a draft the n-gram rows whose means come nearest to the `vectors` that it holds.

    The words `left_out` have no say in the fit, so that it can be measured on them.
    """
    progress(ProgressEvent("fitting n-grams", 0, dim, "dimensions"))
    arrays = draft.arrays()
    words = read_vocabulary(arrays).strings
    vectors = arrays.get("vectors", np.float32, None, dim)
    means, buckets, uses = _means_of_ngrams(words, subwords)
    if left_out is not None:
        means.scales[left_out] = 0

    def targets(start: int, stop: int) -> Floats:
        columns = vectors[:, start:stop].copy()
        release_pages(arrays.maps["vectors.npy"])
        return columns

    penalties = ngram_penalties(uses)
    with (
        explain_write_errors(draft.target),
        contextlib.closing(Spool(draft.folder.parent, COLUMNS)) as solved,
    ):
        for part, columns in enumerate(solve_ridge(means, penalties, targets, dim, _STEPS), 1):
            solved.append(columns)
            progress(ProgressEvent("fitting n-grams", min(COLUMNS * part, dim), dim, "dimensions"))
        places = [part * len(buckets) for part in range(math.ceil(dim / COLUMNS))]
        rows = (
            np.hstack([solved.read(place + start, place + stop) for place in places])[:, :dim]
            for start, stop in row_spans(len(buckets), dim)
        )
        draft.write_table("ngram_vectors", dim, rows)
    index = build_ngram_index(words, subwords, buckets)
    draft.write_ngram_index(index)
    return index


def _means_of_ngrams(words: Strings, subwords: Subwords) -> tuple[Sums, Longs, Longs]:
    """Describe each word as the mean of its rows. Also return each row's bucket and its uses."""
    starts, terms = list_buckets(words, subwords)
    parts = [terms[start:stop] for start, stop in spans(len(terms), _TERMS_AT_ONCE)]
    uses = np.zeros(subwords.buckets, np.int64)
    for part in parts:
        uses += np.bincount(part, minlength=len(uses))
    rows = np.cumsum(uses > 0) - 1
    for part in parts:
        part[:] = rows[part]
    scales = (1 / np.diff(starts).clip(min=1)).astype(np.float32)
    return Sums(starts, terms, scales), np.flatnonzero(uses), uses[uses > 0]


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
