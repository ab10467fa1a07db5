"""Counting words, and listing them and their n-grams."""

from gramvec._tables.counting import (
    LINE_BREAK,
    MAX_TOKEN_CHARACTERS,
    TOO_LONG,
    Counts,
    HashedWords,
    WordCounter,
    hash_tokens,
    merge_counts,
)
from gramvec._tables.strings import Strings, pack_words
from gramvec._tables.subwords import Subwords, list_buckets
from gramvec._tables.vocabulary import Vocabulary, mix, scale_hash
