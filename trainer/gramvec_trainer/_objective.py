"""How near a model comes to the best possible value of the skip-gram objective.

With q(c | w) the weighted share of c among the contexts of w, and M_w their total weight:

    cross-entropy = -Σ M_w Σ q log p / Σ M_w
    floor         =  Σ M_w H(q)      / Σ M_w
    gap           =  Σ M_w KL(q ‖ p) / Σ M_w
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from gramvec import EncodingErrors, InputError, Model, Progress, ProgressEvent, available_cpus
from gramvec._toolkit.arrays import Doubles, Ids, Longs, frozen, spans
from gramvec._toolkit.kernels import kernel
from gramvec._toolkit.losses import offset_weights
from gramvec._toolkit.models import ContextModel, take
from gramvec._toolkit.reading import check_whole
from gramvec._toolkit.system import silent
from gramvec._toolkit.words import LINE_BREAK
from gramvec_trainer._training.corpus.encoding import IDS_FILE, encode_corpus
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.recipe.config import FullConfig, TokenizerName, TrainConfig

# A cell is one (word, context) pair. These bound the time, the counts' memory and the scores'.
_CELLS_IN_ALL = 1 << 27
_CELLS_COUNTED_AT_ONCE = 1 << 25
_CELLS_SCORED_AT_ONCE = 1 << 21
_LEAST_SAMPLE = 256
_TOKENS_AT_ONCE = 1 << 24
_NOT_COUNTED = -1


@dataclass(frozen=True)
class ObjectiveResult:
    """How near a model comes to the best value of the objective.

    In nats per unit of context weight; `gap` is `cross_entropy - floor`.

    `words` distinct words have contexts in the corpus, and `words_scored` of them were used.
    """

    cross_entropy: float
    floor: float
    gap: float
    sampled: bool
    words: int
    words_scored: int


def evaluate_objective(
    model: Model,
    corpus: Corpus,
    *,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    field: str | Sequence[str] | None = None,
    sheet: str | None = None,
    max_words: int | None = None,
    progress: Progress | None = None,
) -> ObjectiveResult:
    """Compare a model's p(context | word) with the contexts in a corpus.

    Args:
        model: The model to score.
        corpus: As for `train`.
        encoding: The corpus's encoding.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        field: The field of each record that holds its text, or several.
        sheet: The sheet to read, if several of a workbook have these fields.
        max_words: Past this many distinct words (by default as many as take some seconds), a fixed
            sample of them is scored, each against all of its contexts.
        progress: Called with `gramvec.ProgressEvent`s.

    Example:
        evaluate_objective(model, "held-out.txt").gap
    """
    report = progress or silent
    settings, vocabulary = model._folder.manifest.settings, model._folder.vocabulary
    context_model = ContextModel(model._folder)
    check_whole(1, max_words=max_words, optional=True)
    max_words = max_words or max(_CELLS_IN_ALL // len(vocabulary), _LEAST_SAMPLE)
    tokenizer = cast(TokenizerName, model._folder.manifest.tokenizer.name)
    config = TrainConfig(
        tokenizer=tokenizer,
        encoding=encoding,
        encoding_errors=encoding_errors,
        field=field,
        sheet=sheet,
    )
    weights = offset_weights(settings.context_weight, settings.window or FullConfig.window)

    with tempfile.TemporaryDirectory(prefix="gramvec-") as scratch:
        encode_corpus(
            corpus, config, Path(scratch), available_cpus(), report, base=vocabulary, grow=False
        )
        ids = frozen(np.memmap(Path(scratch, IDS_FILE), np.int32, "r"))
        all_words = np.arange(len(vocabulary))
        totals = _count_contexts(ids, weights, all_words, np.zeros_like(all_words))[:, 0]  # M_w
        if not totals.any():
            raise InputError(
                "no two words of the model's vocabulary stand near each other in the corpus; "
                "use text like that the model was trained on"
            )
        words, shares = sample_words(totals, max_words)
        scores = []
        for start, stop in spans(len(words), max(_CELLS_COUNTED_AT_ONCE // len(vocabulary), 1)):
            report(ProgressEvent("scoring contexts", start, len(words)))
            counts = _count_contexts(ids, weights, words[start:stop], all_words)
            scores.append(_score(model, context_model, words[start:stop], counts))

    cross_entropy, floor = (shares @ np.concatenate(scores)).tolist()
    present = int(np.count_nonzero(totals))
    return ObjectiveResult(
        cross_entropy, floor, cross_entropy - floor, len(words) < present, present, len(words)
    )


def sample_words(totals: Doubles, size: int, seed: int = 0) -> tuple[Longs, Doubles]:
    """Choose `size` words, and the share of the total weight that each one stands for.

    The heaviest words are certain to be chosen and stand for themselves. The others are drawn at
    even steps along their running weight, so that a mean by these shares is unbiased.
    """
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    shares = totals[order] / totals.sum()
    if len(order) <= size:
        return order, shares
    # steps[i] is the spacing of the draws if the i heaviest words are certain.
    steps = np.cumsum(shares[::-1])[::-1][:size] / np.arange(size, 0, -1)
    certain = int(np.argmax(shares[:size] < steps))
    points = (np.random.default_rng(seed).random() + np.arange(size - certain)) * steps[certain]
    drawn = certain + np.searchsorted(np.cumsum(shares[certain:-1]), points)
    return (
        np.concatenate([order[:certain], order[drawn]]),
        np.concatenate([shares[:certain], np.full(len(drawn), steps[certain])]),
    )


def _count_contexts(ids: Ids, weights: Doubles, words: Longs, columns: Longs) -> Doubles:
    """Make a row for each of `words`, in which a context c adds its weight at `columns[c]`.

    `weights` are those of the offsets from -reach to reach.
    """
    rows, table = np.full(len(columns), _NOT_COUNTED), np.zeros((len(words), columns.max() + 1))
    rows[words] = np.arange(len(words))
    # Ctrl-C takes effect between calls.
    for start, stop in spans(len(ids), _TOKENS_AT_ONCE):
        _add_contexts(ids, start, stop, weights, rows, columns, table)
    return table


@kernel
def _add_contexts(
    ids: Ids, start: int, stop: int, weights: Doubles, rows: Longs, columns: Longs, table: Doubles
) -> None:
    """Add each context's weight to `table[rows[word], columns[context]]`."""
    reach = len(weights) // 2
    for position in range(start, stop):
        if ids[position] == LINE_BREAK or rows[ids[position]] == _NOT_COUNTED:
            continue
        counts = table[rows[ids[position]]]
        for step in range(-1, 2, 2):
            for offset in range(step, step * (reach + 1), step):
                if not 0 <= position + offset < len(ids) or ids[position + offset] == LINE_BREAK:
                    break
                counts[columns[ids[position + offset]]] += weights[reach + offset]


def _score(model: Model, context_model: ContextModel, words: Longs, counts: Doubles) -> Doubles:
    """Work out a row of (cross-entropy, entropy) for each word, from its contexts' `counts`."""
    scores = np.empty((len(words), 2))
    for start, stop in spans(len(words), max(_CELLS_SCORED_AT_ONCE // counts.shape[1], 1)):
        vectors = take(model._folder.tables.vectors, words[start:stop])
        for row, log_p in enumerate(context_model.log_probabilities(vectors), start):
            met = np.flatnonzero(counts[row])
            q = counts[row, met] / counts[row, met].sum()
            scores[row] = -q @ log_p[met], -q @ np.log(q)
    return scores
