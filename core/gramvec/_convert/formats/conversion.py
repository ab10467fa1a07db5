"""What the readers of all formats share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gramvec._base.arrays import Longs
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress
from gramvec._convert.formats.source import Source
from gramvec._model.manifest import Settings
from gramvec._model.writer import ModelDraft
from gramvec._tables.vocabulary import Vocabulary


class Keys:
    """Turns a file's words into up to `most` UTF-8 keys. Like gensim, it keeps the first of two."""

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


class Converted(NamedTuple):
    """What a reader found out while it filled the draft."""

    format: str
    settings: Settings
    tokens: int = 0


@dataclass(frozen=True)
class Conversion:
    source: Source
    keys: Keys
    draft: ModelDraft
    progress: Progress

    def write_vocabulary(self, counts: Longs) -> None:
        if not len(counts):
            raise InputError(f"{self.source.name} holds no words; import another file")
        self.draft.write_vocabulary(Vocabulary.build(self.keys.listed(), counts))
