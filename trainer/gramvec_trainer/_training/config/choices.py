"""The settings that are a choice of names, and what follows from the choice of tokeniser."""

from typing import Literal

Recipe = Literal["balanced", "fasttext"]
ModelKind = Literal["skipgram", "cbow"]
Loss = Literal["ns", "hs", "nce", "sampled-softmax", "softmax"]
ContextWeight = Literal["linear", "uniform", "harmonic"]
TokenizerName = Literal["words", "unicode", "whitespace", "sudachi", "sudachi-normalized"]

DEFAULT_TOKENIZER: TokenizerName = "words"

ALPHABET_NGRAMS, SYLLABLE_NGRAMS = (3, 6), (1, 3)
# With any other tokeniser, the corpus's script decides.
FIXED_NGRAM_LENGTHS = {
    "unicode": ALPHABET_NGRAMS,
    "whitespace": ALPHABET_NGRAMS,
    "sudachi": SYLLABLE_NGRAMS,
    "sudachi-normalized": SYLLABLE_NGRAMS,
}
