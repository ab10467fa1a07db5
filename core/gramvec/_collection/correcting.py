"""Correcting queries to a collection's words, with its records as the judge of context."""

import math
from collections import Counter

import numpy as np

from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.live_words import LiveLexicon
from gramvec._collection.snapshot import Snapshot
from gramvec._collection.words import TOKENIZER, split_words
from gramvec._model.model import Model
from gramvec._spelling.context import Surroundings
from gramvec._spelling.corrector import Corrector
from gramvec._spelling.readings import Reading
from gramvec._text.tokenizers import get_tokenizer

_RECORDS, _CANDIDATES = 20, 200
_CHARACTERS_OF_A_RECORD = 1000


def collection_corrector(snapshot: Snapshot, model: Model | None) -> Corrector:
    """Make a corrector of a collection's words. Those of its model are known to be real."""
    wider = None if model is None else model._lexicon
    return Corrector(LiveLexicon(snapshot), RecordJudge(snapshot), wider)


class RecordJudge:
    """Favours the readings whose words occur in the records that the rest of the query finds.

    A word's probability is the mean of its share in those records and in the whole collection.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._index, self._records = LexicalIndex(snapshot), snapshot
        self._tokenizer = get_tokenizer(TOKENIZER)

    def __call__(self, stretch: list[Reading], around: Surroundings) -> None:
        if not around.text.strip() or not (found := self._words_found_by(around.text)):
            return
        total = found.total()
        for reading in stretch:
            gains = [
                found[word.text.encode()] / total / math.exp(word.log_frequency)
                for word in reading.words
            ]
            # A new word is in no record.
            reading.add({"records": sum(math.log((1 + gain) / 2) for gain in gains or [0])})

    def _words_found_by(self, text: str) -> Counter[bytes]:
        """Count the words of the records most like a text, but for the text's own."""
        index, snapshot = self._index, self._records
        query = index.query(index.folding.fold(text))
        rows = np.sort(index.candidates(query, [], _CANDIDATES, snapshot.live))
        scores = index.scores(query, snapshot.folded(rows))[0]
        best = np.lexsort((rows, -scores))[: min(_RECORDS, np.count_nonzero(scores))]
        texts = [
            each[:_CHARACTERS_OF_A_RECORD] for each in self._records.texts(rows[best].tolist())
        ]
        found = Counter(split_words(self._tokenizer, texts).split())
        for word in split_words(self._tokenizer, [text]).split():
            del found[word]
        return found
