"""The `words` tokeniser, put together from the kernel for plain text, the memo and ICU."""

import unicodedata
from collections.abc import Iterable

import icu4py

from gramvec._text.memo import ChunkMemo
from gramvec._text.pieces import short_pieces
from gramvec._text.splitting import END_OF_TEXT
from gramvec._text.words.boundaries import separate_words, written_words
from gramvec._text.words.folding import fold
from gramvec._text.words.plain_text import segment_plain


class WordsTokenizer:
    """Folds text, and cuts it at Unicode's word boundaries."""

    name = "words"
    normalizer = "folded"

    def __init__(self) -> None:
        self._memo = ChunkMemo(_segment_chunks)

    def versions(self) -> dict[str, str]:
        return {"unicode": unicodedata.unidata_version, "icu": icu4py.icu_version}

    def key(self, word: str) -> str:
        """Fold a query. Tokens that touch stay one key, since ICU may cut a lone word otherwise."""
        tokens = self.tokens(word)
        whole = "".join(tokens)
        return whole if len(tokens) < 2 or whole in fold(word) else " ".join(tokens)

    def tokens(self, text: str) -> list[str]:
        return self.segment(text).decode().split()

    def spellings(self, text: str) -> list[tuple[str, str]]:
        return [
            (word, self.key(word)) for piece in short_pieces(text) for word in written_words(piece)
        ]

    def segment(self, text: str) -> bytes:
        return self._segment(str.encode(text))

    def segment_all(self, texts: list[str]) -> list[bytes]:
        return self.segment_joined(texts)[0].split(END_OF_TEXT) if texts else []

    def segment_joined(self, texts: list[str]) -> list[bytes]:
        """As `segment_all`, but in one item, with `END_OF_TEXT` between the texts."""
        return [self._segment(END_OF_TEXT.join(map(str.encode, texts)))]

    def _segment(self, text: bytes) -> bytes:
        segmented, chunks = segment_plain(text)
        return segmented % tuple(self._memo.segment(chunks)) if chunks else segmented


def _segment_chunks(chunks: Iterable[bytes]) -> list[bytes]:
    pieces = (separate_words(fold(piece)) for piece in short_pieces(b"\n".join(chunks).decode()))
    return [line.strip(b" ") for line in " ".join(pieces).encode().split(b"\n")]
