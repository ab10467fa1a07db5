"""The default tokeniser of imported vectors: the file's own keys first, and then `words`."""

from collections.abc import Callable

import regex

from gramvec._text.queries import AsWrittenQueryTokenizer, Tokenizer

# The sign of C# is punctuation to Unicode.
_OUTER_PUNCTUATION = regex.compile(r"(?V1)^\p{P}+|(?<![\p{P}--#])[\p{P}--#]+$")
_APOSTROPHE = regex.compile("['’]")


class ImportedQueryTokenizer(AsWrittenQueryTokenizer):
    """Splits at spaces as fastText does, and cuts further only what the vocabulary lacks."""

    def key(self, word: str) -> str:
        # Neither cutting nor folding would change the commonest queries.
        if word.isascii() and word.isalpha() and word.islower():
            return word
        return super().key(word)

    @staticmethod
    def _read_chunk(tokenizer: Tokenizer, is_known: Callable[[str], bool], chunk: str) -> str:
        if is_known(chunk):
            return chunk
        bare = _OUTER_PUNCTUATION.sub("", chunk)
        if whole := next(filter(is_known, (bare, chunk.lower(), bare.lower())), None):
            return whole
        keys = AsWrittenQueryTokenizer._read_chunk(tokenizer, is_known, chunk)
        if not all(map(is_known, keys.split())) and _APOSTROPHE.search(bare):
            apart = _APOSTROPHE.sub(" ", chunk)
            keys = AsWrittenQueryTokenizer._read_chunk(tokenizer, is_known, apart)
        # With no known part, a word is composed as fastText would compose it.
        return keys if any(map(is_known, keys.split())) else bare
