"""What the readers of all formats share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gramvec._base.arrays import Longs
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress
from gramvec._convert.formats.source import Source
from gramvec._model.writer import ModelDraft
from gramvec._tables.vocabulary import Vocabulary


@dataclass
class Conversion:
    """One file on its way into a draft model. Its reader fills in the fields from `format` on."""

    source: Source
    draft: ModelDraft
    progress: Progress
    most_words: int | None
    encoding: str
    format: str = ""
    tokens: int = 0
    keys: dict[bytes, None] = field(default_factory=dict)  # the words kept so far, in UTF-8
    escaped: int = 0
    skipped: int = 0

    @property
    def is_full(self) -> bool:
        return len(self.keys) == self.most_words

    def admit(self, words: Iterable[bytes]) -> list[int]:
        """Add `words`, and return the positions of those kept. As in gensim, a repeat is not."""
        positions = []
        for position, word in enumerate(words):
            if self.is_full:
                break
            try:
                key, is_escaped = word.decode(self.encoding).encode(), False
            except UnicodeError:
                escaped = word.decode(self.encoding, "backslashreplace")
                key, is_escaped = escaped.encode(errors="backslashreplace"), True
            if not key or key in self.keys:
                self.skipped += 1
                continue
            self.keys[key] = None
            self.escaped += is_escaped
            positions.append(position)
        return positions

    def write_vocabulary(self, counts: Longs) -> None:
        if not self.keys:
            raise InputError(f"{self.source.name} holds no words; import another file")
        self.draft.write_vocabulary(Vocabulary.build(list(self.keys), counts))
