"""The words to teach: those of the model, of the corpus and of the language."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gramvec import Progress, available_cpus
from gramvec._toolkit.arrays import ABSENT, Floats, Longs, frozen
from gramvec._toolkit.models import ModelFolder
from gramvec._toolkit.text import get_tokenizer
from gramvec._toolkit.words import Counts, Vocabulary, merge_counts
from gramvec_trainer._teaching.languages import listed_frequencies, recognize_language
from gramvec_trainer._teaching.spans import SpanSampler
from gramvec_trainer._training.corpus.checks import check_usable
from gramvec_trainer._training.corpus.encoding import counting
from gramvec_trainer._training.corpus.segmenting import text_blocks
from gramvec_trainer._training.corpus.sources import Corpus, read_corpus
from gramvec_trainer._training.corpus.vocabulary import choose_vocabulary, in_order
from gramvec_trainer._training.recipe.config import TrainConfig
from gramvec_trainer._training.recipe.rules import TOKENS_IF_UNCOUNTED, min_count_for

# Where the training recipe's rules for a small corpus end too; see `min_count_for`.
_SMALL_CORPUS_TOKENS = 1_000_000
# In a language without a list, this leaves the commonest word a third of its weight.
_MOST_FREQUENT_IF_TOPICAL = 0.002


def corpus_words(
    corpus: Corpus,
    config: TrainConfig,
    model: ModelFolder | None,
    sampler: SpanSampler,
    scratch: Path,
    progress: Progress,
) -> Vocabulary:
    """Read the corpus once: count its words, and let `sampler` take its spans."""
    tokenizer = get_tokenizer(config.with_defaults().tokenizer)

    def sampled() -> Iterator[str]:
        for block in text_blocks(read_corpus(corpus, config, progress), tokenizer):
            sampler.add(block)
            yield block

    with counting(sampled(), config, scratch, available_cpus()) as counted:
        check_usable([counted.stats], config.tokenizer)
        # A teacher needs no examples of a word, so a small corpus has all its words taught.
        least = 1
        if counted.tokens > _SMALL_CORPUS_TOKENS:
            trained_with = model.manifest.settings.min_count if model else None
            least = max(min_count_for(config, counted.tokens), trained_with or 0)
        return choose_vocabulary(counted.counts(), least)


def merge_vocabularies(sources: list[Vocabulary]) -> Vocabulary:
    """Unite the words. A word's share of the counts is the mean of its shares in the sources.

    So a small corpus says as much about what is frequent as a whole language does. The counts add
    up to those of the largest source.
    """
    if len(sources) == 1:
        return sources[0]
    total = max(map(_tokens, sources))
    merged = merge_counts(Counts(each.strings, _scaled_counts(each, total)) for each in sources)
    return in_order(Counts(merged.words, frozen(-(-merged.counts // len(sources)))))


def general_frequencies(words: Vocabulary, sources: list[Vocabulary]) -> Floats:
    """Find how frequent the words are in general, which tells how little each one says.

    The commonest words of a small corpus name its topics, as `card` does in a bank's questions.
    So only large sources count, and without one, the list of the words' language does.
    """
    if (most := max(map(_tokens, sources))) > _SMALL_CORPUS_TOKENS:
        general = merge_vocabularies([each for each in sources if _tokens(each) > most / 10])
        ids = general.find(words.strings)
        return np.where(ids == ABSENT, general.frequencies.min(), general.frequencies[ids])
    if importlib.util.find_spec("wordfreq") and (code := recognize_language(words)):
        return listed_frequencies(code, list(words))
    return words.frequencies.clip(max=_MOST_FREQUENT_IF_TOPICAL)


def _tokens(vocabulary: Vocabulary) -> int:
    return int(vocabulary.counts.sum()) or TOKENS_IF_UNCOUNTED


def _scaled_counts(vocabulary: Vocabulary, total: int) -> Longs:
    weights = vocabulary.counts if vocabulary.has_counts else vocabulary.frequencies
    scaled = np.rint(weights * (total / weights.sum(dtype=np.float64)))
    return frozen(scaled.clip(min=1).astype(np.int64))
