"""Correcting queries to a collection's words, with its records as the judge of context."""

import math
from collections import Counter

import numpy as np

from gramvec._collection.folder import CollectionFolder
from gramvec._collection.words import TOKENIZER, split_words
from gramvec._model.model import Model
from gramvec._spelling.correction.context import Surroundings
from gramvec._spelling.correction.corrector import Corrector
from gramvec._spelling.correction.lexicon import Lexicon
from gramvec._spelling.correction.readings import Reading
from gramvec._text.tokenizers import get_tokenizer

_RECORDS = 20
_CHARACTERS_OF_A_RECORD = 1000


def collection_corrector(folder: CollectionFolder, model: Model | None) -> Corrector:
    """Make a corrector of a collection's words. Those of its model are known to be real."""
    lexicon = Lexicon(folder.arrays, get_tokenizer(TOKENIZER).key)
    wider = None if model is None else Lexicon(model._folder.arrays, model._resolver.tokenizer.key)
    return Corrector(lexicon, RecordJudge(folder, lexicon), wider)


class RecordJudge:
    """Expects half of a query's words to be drawn from the records that its other words find."""

    def __init__(self, folder: CollectionFolder, lexicon: Lexicon) -> None:
        self._index, self._records, self._lexicon = folder.spelling, folder.records, lexicon
        self._tokenizer = get_tokenizer(TOKENIZER)

    def add_evidence(self, stretch: list[Reading], around: Surroundings) -> None:
        if not around.text.strip() or not (found := self._words_found_by(around.text)):
            return
        total, frequencies = found.total(), self._lexicon.log_frequencies
        for reading in stretch:
            gains = [
                found[spelt.encode()] / total / math.exp(frequencies[word])
                for word, spelt in zip(
                    reading.words, self._lexicon.spell(reading.words), strict=True
                )
            ]
            # A new word is in no record.
            reading.add({"records": sum(math.log((1 + gain) / 2) for gain in gains or [0])})

    def _words_found_by(self, text: str) -> Counter[bytes]:
        """Count the words of the records most like a text, but for the text's own."""
        query = self._index.query(text)
        rows = self._index.candidates(query, _RECORDS)
        scores = self._index.scores(query, rows)
        best = np.lexsort((rows, -scores))[: min(_RECORDS, np.count_nonzero(scores))]
        texts = [
            each[:_CHARACTERS_OF_A_RECORD] for each in self._records.texts(rows[best].tolist())
        ]
        found = Counter(split_words(self._tokenizer, texts).split())
        for word in split_words(self._tokenizer, [text]).split():
            del found[word]
        return found
