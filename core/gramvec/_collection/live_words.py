"""The words of a collection's live records, as one lexicon over its segments.

Nothing is merged: a word's count is the sum of its counts in the segments, each less those of its
deleted records. So a write costs the next query only the words that it changed.
"""

import math

import numpy as np

from gramvec._base.arrays import ABSENT, Longs, spans
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._collection.words import TOKENIZER, WordWriter
from gramvec._spelling.lexicon import Lexicon, Word, read_lexicon
from gramvec._text.tokenizers import get_tokenizer

# Searches correct words too, and this keeps what they learn of spelling to a few MB.
_WORDS_TO_LEARN_FROM = 5000
_RECORDS_AT_ONCE = 10_000


class _SegmentWords:
    """A segment's lexicon, and the counts that were left when deletions were last looked at."""

    def __init__(self, segment: Segment) -> None:
        self.lexicon = read_lexicon(segment.arrays, get_tokenizer(TOKENIZER).key)
        self.lexicon.words_to_learn_from = _WORDS_TO_LEARN_FROM
        self._stored = self._latest = np.empty(0, np.int64), self.lexicon.vocabulary.counts
        self.total = int(self.lexicon.vocabulary.counts.sum())

    def live_counts(self, snapshot: Snapshot, segment: Segment) -> Longs:
        deleted, latest = snapshot.deleted_in(segment), self._latest
        # Deletions mostly add up. But another thread may still be on an older snapshot, and a
        # collection that is built again from the same records has the same first segment.
        goes_on = np.isin(latest[0], deleted, assume_unique=True).all()
        counted, counts = latest if goes_on else self._stored
        if len(counted) < len(deleted):
            rows, gone = segment.start + np.setdiff1d(deleted, counted, True), WordWriter()
            for start, stop in spans(len(rows), _RECORDS_AT_ONCE):
                gone.add(snapshot.texts(rows[start:stop].tolist()))
            words, its_counts = gone.counts()
            ids, counts = self.lexicon.vocabulary.find(words), counts.copy()
            counts[ids[ids != ABSENT]] -= its_counts[ids != ABSENT]
            self._latest = deleted, counts
        return counts


class LiveLexicon(Lexicon):
    """Finds words in every segment. What words are like is learnt from the first and largest."""

    def __init__(self, snapshot: Snapshot) -> None:
        found = [(segment.cached(_SegmentWords), segment) for segment in snapshot.segments]
        self._parts = [(words, words.live_counts(snapshot, segment)) for words, segment in found]
        self._total = sum(int(counts.sum()) for _, counts in self._parts)
        # A word that reaches a floor has at least an even share of its count in some segment.
        self._searched = [
            (words.lexicon, math.log(max(self._total, 1) / words.total / len(found)))
            for words, _ in found
        ]
        first = found[0][0].lexicon
        self.vocabulary, self.key_of, self.is_cased = first.vocabulary, first.key_of, False
        self.log_unknown_share = first.log_unknown_share
        self.new_words, self.real_words = first.new_words, first.real_words

    def find(self, text: str) -> Word | None:
        count = 0
        for words, counts in self._parts:
            if word := words.lexicon.find(text):
                count += counts.item(word.id)
        return Word(ABSENT, text, math.log(count / self._total)) if count > 0 else None

    def may_split(self, text: str, floor: float) -> bool:
        return True  # The words may lie in different segments.

    def prefix_lengths(self, text: str, floor: float) -> int:
        lengths = 0
        for lexicon, allowance in self._searched:
            lengths |= lexicon.prefix_lengths(text, floor + allowance)
        return lengths

    def spellings(self, typed: str, edits: int, floor: float) -> list[tuple[Word, float]]:
        costs = {
            word.text: cost
            for lexicon, allowance in self._searched
            for word, cost in lexicon.spellings(typed, edits, floor + allowance)
        }
        found = filter(None, map(self.find, costs))
        return [(w, costs[w.text]) for w in found if w.log_frequency - costs[w.text] >= floor]
