"""From trained weights to the tables of a model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gramvec._toolkit.arrays import Floats, Ids, Longs, row_spans
from gramvec._toolkit.models import ModelDraft, Settings, build_ngram_index
from gramvec._toolkit.words import Subwords, Vocabulary
from gramvec_trainer._training.recipe.config import RUNNING_SETTINGS, FullConfig
from gramvec_trainer._training.table.layout import Layout, words_with_ngrams
from gramvec_trainer._training.table.weights import word_vectors

_NOT_SETTINGS = ("tokenizer", *RUNNING_SETTINGS)


def subwords_of(config: FullConfig) -> Subwords:
    return Subwords(config.minn, config.maxn, config.buckets if config.maxn else 0)


def stored_settings(config: FullConfig) -> Settings:
    fields = vars(config) | subwords_of(config)._asdict()
    if not isinstance(config.context_weight, str):
        fields["window"] = max(map(abs, dict(config.context_weight)))
    return Settings(**{name: value for name, value in fields.items() if name not in _NOT_SETTINGS})


def write_tables(
    draft: ModelDraft,
    vocabulary: Vocabulary,
    config: FullConfig,
    layout: Layout,
    weights: Floats,
    scale: float,
) -> None:
    """Write the tables, with every value multiplied by `scale`."""
    dim = config.dim

    def write_rows(name: str, rows: Ids | Longs) -> None:
        parts = (rows[start:stop] for start, stop in row_spans(len(rows), dim))
        draft.write_table(name, dim, (scale * weights[part, :dim] for part in parts))

    def write_words() -> None:
        draft.write_vocabulary(vocabulary)
        with_ngrams = words_with_ngrams(vocabulary, config.whole_words)
        draft.write_ngram_index(build_ngram_index(with_ngrams, subwords_of(config), layout.buckets))
        vectors = word_vectors(weights, layout, dim)
        draft.write_table("vectors", dim, (scale * some for some in vectors))
        write_rows("context_vectors", np.arange(layout.input_rows, layout.all_rows))

    # The n-grams are about half of the work.
    with ThreadPoolExecutor(1) as pool:
        words = pool.submit(write_words)
        write_rows("ngram_vectors", layout.bucket_rows)
        words.result()
