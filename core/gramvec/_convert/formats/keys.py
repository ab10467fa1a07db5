"""From a file's words, which are any bytes, to distinct UTF-8 keys."""

from collections.abc import Iterable


class Keys:
    """Collects up to `most` keys. Of equal words the first is kept, as gensim does."""

    def __init__(self, most: int | None, encoding: str) -> None:
        self.escaped = 0
        self.skipped = 0
        self._most = most
        self._encoding = encoding
        self._kept: dict[bytes, None] = {}

    @property
    def is_full(self) -> bool:
        return len(self._kept) == self._most

    def admit(self, words: Iterable[bytes]) -> list[int]:
        """Add `words`, and return the positions of those that were kept."""
        positions = []
        for position, word in enumerate(words):
            if self.is_full:
                break
            key, is_escaped = self._key_of(word)
            if not key or key in self._kept:
                self.skipped += 1
                continue
            self._kept[key] = None
            self.escaped += is_escaped
            positions.append(position)
        return positions

    def listed(self) -> list[bytes]:
        return list(self._kept)

    def _key_of(self, word: bytes) -> tuple[bytes, bool]:
        try:
            return word.decode(self._encoding).encode(), False
        except UnicodeError:
            escaped = word.decode(self._encoding, "backslashreplace")
            return escaped.encode(errors="backslashreplace"), True
