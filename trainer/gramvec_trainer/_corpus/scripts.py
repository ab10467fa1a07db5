"""Choosing the lengths of n-grams by the script that a corpus is written in."""

import dataclasses
import re

from gramvec._tables.vocabulary import Vocabulary
from gramvec_trainer._config.choices import FIXED_NGRAM_LENGTHS, SYLLABLE_NGRAMS
from gramvec_trainer._config.config import TrainConfig, lengths_near

# Kana, ideographs, Yi and Hangul. One of these says as much as two or three letters.
_SYLLABLE = re.compile("[\u3040-\u30ff\u3400-\ua48f\uac00-\ud7a3\U00020000-\U0003ffff]")
_WORDS_INSPECTED = 10_000


def with_ngram_lengths(config: TrainConfig, vocabulary: Vocabulary) -> TrainConfig:
    """Shorten the default n-grams if most of the text is in a script of whole syllables."""
    if config.tokenizer in FIXED_NGRAM_LENGTHS or _syllabic_share(vocabulary) <= 0.5:
        return config
    minn, maxn = lengths_near(config, SYLLABLE_NGRAMS)
    return dataclasses.replace(config, minn=minn, maxn=maxn)


def _syllabic_share(vocabulary: Vocabulary) -> float:
    is_syllabic = [bool(_SYLLABLE.search(word)) for word in vocabulary[:_WORDS_INSPECTED]]
    counts = vocabulary.counts[:_WORDS_INSPECTED]
    return float(counts[is_syllabic].sum() / max(counts.sum(), 1))
