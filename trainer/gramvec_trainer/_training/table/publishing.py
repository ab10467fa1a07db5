"""From trained weights to the tables of a model."""

import dataclasses
from collections.abc import Mapping

from gramvec._toolkit.arrays import Floats, row_spans
from gramvec._toolkit.models import ModelDraft, Settings, build_ngram_index
from gramvec._toolkit.words import Subwords, Vocabulary
from gramvec_trainer._training.config.config import RUNNING_SETTINGS, TrainConfig
from gramvec_trainer._training.table.layout import Layout, words_with_ngrams
from gramvec_trainer._training.table.weights import word_vectors

_NOT_SETTINGS = ("tokenizer", *RUNNING_SETTINGS)


def subwords_of(config: TrainConfig) -> Subwords:
    minn, maxn = config.ngram_lengths
    return Subwords(minn, maxn, int(config.buckets) if maxn else 0)


def stored_settings(config: TrainConfig) -> Settings:
    fields = dataclasses.asdict(config) | subwords_of(config)._asdict()
    if isinstance(config.context_weight, Mapping):
        fields["context_weight"] = list(config.context_weight.items())
        fields["window"] = max(map(abs, config.context_weight))
    return Settings(**{name: value for name, value in fields.items() if name not in _NOT_SETTINGS})


def write_tables(
    draft: ModelDraft,
    config: TrainConfig,
    vocabulary: Vocabulary,
    layout: Layout,
    weights: Floats,
    scale: float,
) -> None:
    """Write the tables, with every value multiplied by `scale`."""
    dim = config.dim
    draft.write_vocabulary(vocabulary)
    with_ngrams = words_with_ngrams(vocabulary, config.whole_words)
    draft.write_ngram_index(build_ngram_index(with_ngrams, subwords_of(config), layout.buckets))
    draft.write_table("vectors", dim, (scale * some for some in word_vectors(weights, layout, dim)))

    rows = (layout.bucket_rows[start:stop] for start, stop in row_spans(len(layout.buckets), dim))
    draft.write_table("ngram_vectors", dim, (scale * weights[some, :dim] for some in rows))
    contexts = weights[layout.input_rows :, :dim]
    spans = row_spans(len(contexts), dim)
    draft.write_table(
        "context_vectors", dim, (scale * contexts[start:stop] for start, stop in spans)
    )
