"""A collection's own words with their counts, which queries are corrected to."""

import numpy as np

from gramvec._spelling.spelling_index import LONGEST_WORD, build_spelling_index
from gramvec._spelling.typed_words import katakana_compounds, without_unspaced
from gramvec._store.draft import Draft
from gramvec._tables.counting import Counts, WordCounter, hash_tokens
from gramvec._tables.storing import write_vocabulary
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.tokenizers import Tokenizer, get_tokenizer

TOKENIZER = "words"
_ZERO, _NINE = b"09"


def split_words(tokenizer: Tokenizer, texts: list[str]) -> bytes:
    """Fold texts, and put spaces between the words. Scripts that are not corrected are dropped."""
    if (text := " ".join(texts)).isascii():
        return tokenizer.segment(text)
    texts = list(map(without_unspaced, texts))
    # A query's run of katakana is corrected as one word, so the records' runs count whole too.
    compounds = [run.encode() for text in texts for run in katakana_compounds(text)]
    return b" ".join([tokenizer.segment(" ".join(texts)), *compounds])


class WordWriter:
    """Counts the words of records. Memory grows with the number of distinct ones."""

    def __init__(self) -> None:
        self._tokenizer, self._counter = get_tokenizer(TOKENIZER), WordCounter()

    def add(self, texts: list[str]) -> None:
        self._counter.add_tokens(hash_tokens(split_words(self._tokenizer, texts)))

    def counts(self) -> Counts:
        return self._counter.counts()

    def vocabulary(self) -> Vocabulary:
        """The words without digits."""
        found = self.counts()
        text, offsets = found.words
        digits = np.flatnonzero((text >= _ZERO) & (text <= _NINE))
        is_word = np.diff(offsets) <= 4 * LONGEST_WORD
        is_word[offsets.searchsorted(digits, "right") - 1] = False
        ids = np.flatnonzero(is_word)
        ids = ids[np.argsort(-found.counts[ids], kind="stable")]
        joined = text.tobytes()
        spans = zip(offsets[ids].tolist(), offsets[ids + 1].tolist(), strict=True)
        if words := [joined[start:end] for start, end in spans]:
            return Vocabulary.build(words, found.counts[ids])
        # A vocabulary is never empty, and nothing is corrected to the empty word.
        return Vocabulary.build([b""], np.ones(1, np.int64))

    def write(self, draft: Draft) -> None:
        """Write the words in the arrays that a model has for its own."""
        write_vocabulary(draft, vocabulary := self.vocabulary())
        draft.write_arrays("spelling", build_spelling_index(vocabulary.strings))
