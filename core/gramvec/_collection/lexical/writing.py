"""Writing the spelling index, in two passes over the records' folded texts."""

import contextlib

from gramvec._base.progress import Progress
from gramvec._collection.lexical.counting import NgramCounter
from gramvec._collection.lexical.index import read_statistics
from gramvec._collection.lexical.ngrams import fold_spelling, has_ngrams
from gramvec._collection.lexical.postings import write_postings
from gramvec._collection.records.stored import appending_strings, read_strings
from gramvec._store.draft import Draft
from gramvec._tables.strings import pack


class SpellingWriter:
    """Takes texts until `files` closes. Then `write_index` makes the second pass."""

    def __init__(self, draft: Draft, files: contextlib.ExitStack) -> None:
        self._draft, self._counter = draft, NgramCounter()
        self._append = files.enter_context(appending_strings(draft, "spelling"))

    def add(self, texts: list[str]) -> list[bool]:
        """Store and count a batch of texts, and tell which of them a search can find."""
        folded = list(map(fold_spelling, texts))
        self._append(packed := pack(folded))
        self._counter.add(packed)
        return list(map(has_ngrams, folded))

    def write_index(self, threads: int, progress: Progress) -> int:
        """Return the number of n-grams in all texts, repeats included."""
        self._counter.write(self._draft)
        arrays, size, ngrams = self._draft.arrays(), self._counter.texts, self._counter.total
        texts = read_strings(arrays, "spelling", size)
        write_postings(self._draft, texts, read_statistics(arrays, size, ngrams), threads, progress)
        return ngrams
