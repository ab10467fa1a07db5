"""What a tokeniser does, and tokenising queries with the vocabulary at hand."""

import functools
from collections.abc import Callable
from typing import Protocol

from gramvec._text.memo import ChunkMemo
from gramvec._text.splitting import split_tokens


class Tokenizer(Protocol):
    name: str
    normalizer: str

    def versions(self) -> dict[str, str]:
        """What the result depends on, such as Unicode tables or a dictionary."""

    def key(self, word: str) -> str:
        """The form in which a query word is looked up."""

    def segment(self, text: str) -> bytes:
        """UTF-8 in which `SEPARATORS` stand between the tokens. Line breaks are kept."""

    def segment_all(self, texts: list[str]) -> list[bytes]:
        """`segment` each text."""

    def spellings(self, text: str) -> list[tuple[str, str]]:
        """Each token as written, and folded."""


class QueryTokenizer:
    """Finds a query's key. The key of a text is its tokens, with spaces between them.

    A word of the vocabulary is always its own key, however the tokeniser would cut it alone.
    """

    def __init__(self, tokenizer: Tokenizer, is_known: Callable[[str], bool]) -> None:
        self._tokenizer, self._is_known = tokenizer, is_known

    def key(self, word: str) -> str:
        return word if self._is_known(word) else self._key_of_unknown(word)

    def segment(self, text: str) -> bytes:
        return self._tokenizer.segment(text)

    def segment_all(self, texts: list[str]) -> list[bytes]:
        return self._tokenizer.segment_all(texts)

    def _key_of_unknown(self, word: str) -> str:
        tokens = split_tokens(self.segment(word))
        is_unbroken = len(tokens) > 1 and len(word.split(maxsplit=1)) == 1
        if is_unbroken and self._is_known(whole := self._tokenizer.key(word)):
            return whole
        return " ".join(tokens)


class WordsQueryTokenizer(QueryTokenizer):
    """Takes a short cut for the commonest queries, which `words` only puts in lower case."""

    def key(self, word: str) -> str:
        if word.isascii() and word.isalnum():
            return word.lower()
        return word if self._is_known(word) else self._key_of_unknown(word)


class AsWrittenQueryTokenizer(QueryTokenizer):
    """Looks each token up as written, and then folded, for a vocabulary from another tool."""

    def __init__(self, tokenizer: Tokenizer, is_known: Callable[[str], bool]) -> None:
        super().__init__(tokenizer, is_known)

        # The memo must not hold `self`, since that cycle would keep the model's files mapped.
        read = functools.partial(self._read_chunk, tokenizer, is_known)
        self._memo = ChunkMemo(lambda chunks: [read(chunk.decode()).encode() for chunk in chunks])

    @staticmethod
    def _read_chunk(tokenizer: Tokenizer, is_known: Callable[[str], bool], chunk: str) -> str:
        """The keys of a run of text between spaces."""
        return " ".join(
            [word if is_known(word) else key for word, key in tokenizer.spellings(chunk)]
        )

    def segment(self, text: str) -> bytes:
        return b" ".join(self._memo.segment(str.encode(text).split()))

    def segment_all(self, texts: list[str]) -> list[bytes]:
        return list(map(self.segment, texts))

    def _key_of_unknown(self, word: str) -> str:
        # Such a vocabulary has keys that the tokeniser would cut, such as `e-mail` and `u.s.`.
        key = super()._key_of_unknown(word)
        if key.lower() != word.lower():
            for whole in (word.strip(), word.strip().lower()):
                if self._is_known(whole):
                    return whole
        return key
