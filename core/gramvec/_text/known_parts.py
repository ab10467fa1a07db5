"""Reading an unknown token as known words, for a model whose words came from a list."""

import re
from collections.abc import Callable, Iterator

from gramvec._text.memo import ChunkMemo
from gramvec._text.queries import Tokenizer, WordsQueryTokenizer

# The `normalizer` of a model that does this.
KNOWN_PARTS = "folded-then-known-parts"

# In UTF-8: an apostrophe, ß, or the first byte of a Hangul syllable.
_MAY_HAVE_PARTS = re.compile(rb"['\xea-\xed]|\xc3\x9f")
_HANGUL = re.compile("[가-힣]+")
_MOST_SYLLABLES = 8


class KnownPartsQueryTokenizer(WordsQueryTokenizer):
    """Reads `l'eau` as `l eau`, `daß` as `dass` and `사람은` as `사람 은`."""

    def __init__(self, tokenizer: Tokenizer, is_known: Callable[[str], bool]) -> None:
        super().__init__(tokenizer, is_known)
        self._memo = ChunkMemo(
            lambda tokens: [_known_parts(token.decode(), is_known).encode() for token in tokens]
        )

    def segment(self, text: str) -> bytes:
        return self._cut(super().segment(text))

    def segment_all(self, texts: list[str]) -> list[bytes]:
        return list(map(self._cut, super().segment_all(texts)))

    def _cut(self, segmented: bytes) -> bytes:
        if not _MAY_HAVE_PARTS.search(segmented):
            return segmented
        return b" ".join(self._memo.segment(segmented.split()))


def _known_parts(token: str, is_known: Callable[[str], bool]) -> str:
    if is_known(token):
        return token
    if _HANGUL.fullmatch(token):
        return " ".join(_longest_matches(token, is_known))
    parts = token.replace("ß", "ss").split("'")
    return " ".join(parts) if any(map(is_known, parts)) else token


def _longest_matches(token: str, is_known: Callable[[str], bool]) -> Iterator[str]:
    start = 0
    while start < len(token):
        starts = (token[start : start + size] for size in range(_MOST_SYLLABLES, 1, -1))
        yield (part := next(filter(is_known, starts), token[start]))
        start += len(part)
