"""What the readers of all formats share."""

from dataclasses import dataclass
from typing import NamedTuple

from gramvec._base.arrays import Longs
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress
from gramvec._convert.formats.keys import Keys
from gramvec._convert.formats.source import Source
from gramvec._model.manifest import Settings
from gramvec._model.writer import ModelDraft
from gramvec._tables.vocabulary import Vocabulary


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
