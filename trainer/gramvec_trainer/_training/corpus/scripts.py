"""Choosing the lengths of n-grams by the script that a corpus is written in."""

import dataclasses

from gramvec._toolkit.text import syllabic_share
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.config.choices import FIXED_NGRAM_LENGTHS, SYLLABLE_NGRAMS
from gramvec_trainer._training.config.config import TrainConfig, lengths_near


def with_ngram_lengths(config: TrainConfig, vocabulary: Vocabulary) -> TrainConfig:
    """Shorten the default n-grams if most of the text is in a script of whole syllables."""
    if (
        config.tokenizer in FIXED_NGRAM_LENGTHS
        or syllabic_share(vocabulary, vocabulary.counts) <= 0.5
    ):
        return config
    minn, maxn = lengths_near(config, SYLLABLE_NGRAMS)
    return dataclasses.replace(config, minn=minn, maxn=maxn)
