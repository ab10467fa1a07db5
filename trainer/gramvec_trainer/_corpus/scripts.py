"""Choosing the lengths of n-grams by the script that a corpus is written in."""

import dataclasses

from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.scripts import is_syllabic
from gramvec_trainer._config.choices import FIXED_NGRAM_LENGTHS, SYLLABLE_NGRAMS
from gramvec_trainer._config.config import TrainConfig, lengths_near

_WORDS_INSPECTED = 10_000


def with_ngram_lengths(config: TrainConfig, vocabulary: Vocabulary) -> TrainConfig:
    """Shorten the default n-grams if most of the text is in a script of whole syllables."""
    if config.tokenizer in FIXED_NGRAM_LENGTHS or _syllabic_share(vocabulary) <= 0.5:
        return config
    minn, maxn = lengths_near(config, SYLLABLE_NGRAMS)
    return dataclasses.replace(config, minn=minn, maxn=maxn)


def _syllabic_share(vocabulary: Vocabulary) -> float:
    syllabic = list(map(is_syllabic, vocabulary[:_WORDS_INSPECTED]))
    counts = vocabulary.counts[:_WORDS_INSPECTED]
    return float(counts[syllabic].sum() / max(counts.sum(), 1))
