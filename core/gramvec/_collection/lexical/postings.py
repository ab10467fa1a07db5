"""Writing and opening a segment's inverted index: for each n-gram, the records that have it.

The lists are made for a block of the records at a time. So building takes bounded memory, a
record's number takes two bytes, and a query's running sums stay in the processor's cache.
"""

import contextlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Floats, Ids, Longs
from gramvec._collection.lexical.counting import NgramCounter, Postings
from gramvec._collection.records.stored import appending_strings
from gramvec._store.arrays import Arrays
from gramvec._store.draft import Draft
from gramvec._tables.strings import pack

# Listing the n-grams of this much text takes about 100 MB.
BLOCK_BYTES = 1 << 23


class InvertedIndex(NamedTuple):
    """The arrays that propose a segment's records. See docs/formats.md."""

    block_starts: Longs
    block_lists: NDArray[np.uint64]
    list_starts: Longs
    postings: Postings
    scales: Floats


def read_inverted(arrays: Arrays, rows: int, ngrams: int) -> InvertedIndex:
    starts = arrays.get("block_starts", np.int64, None)
    return InvertedIndex(
        starts,
        arrays.get("block_lists", np.uint64, len(starts) - 1, ngrams // 64 + 1, 2),
        arrays.get("list_starts", np.int64, None),
        arrays.get("postings", np.uint16, None),
        arrays.get("spelling_scales", np.float32, rows),
    )


class PostingsWriter:
    """Takes blocks of folded texts until `files` closes. Then `finish` writes the rest."""

    def __init__(self, draft: Draft, files: contextlib.ExitStack) -> None:
        self._draft, self.counter = draft, NgramCounter()
        self._append_texts = files.enter_context(appending_strings(draft, "spelling"))
        self._append_starts = files.enter_context(draft.appending("list_starts", np.int64))
        self._append_postings = files.enter_context(draft.appending("postings", np.uint16))
        self._append_starts([0])
        self._have_lists: list[Bytes] = []  # for each block, a bit for each n-gram
        self._lengths: list[Ids] = [np.empty(0, np.int32)]
        self._postings = 0

    def add(self, texts: list[bytes]) -> None:
        """Write at most `BLOCK_ROWS` texts, as one block unless they are very long."""
        if (half := len(texts) // 2) and sum(map(len, texts)) > BLOCK_BYTES:
            self.add(texts[:half])
            self.add(texts[half:])
            return
        self._append_texts(packed := pack(texts))
        block = self.counter.add(packed)
        self._append_starts(self._postings + block.starts[1:])
        self._append_postings(block.postings)
        self._postings += len(block.postings)
        has_list = np.zeros(len(self.counter.keys), np.bool_)
        has_list[block.ngrams] = True
        self._have_lists.append(np.packbits(has_list, bitorder="little"))
        self._lengths.append(block.lengths)

    def finish(self) -> Ids:
        """Write the dictionary and the directory, and return the number of n-grams in each text."""
        draft, (dictionary, frequencies) = self._draft, self.counter.finish()
        draft.write_arrays("ngram", dictionary)
        draft.write_array("ngram_frequencies", frequencies)
        draft.write_array("block_starts", np.cumsum(list(map(len, self._lengths)), dtype=np.int64))
        words, lists = len(frequencies) // 64 + 1, np.uint64(0)
        with draft.appending("block_lists", np.uint64, words, 2) as append:
            # For each 64 n-grams: a bit for those that have a list, and the first list's number.
            for has_list in self._have_lists:
                bits = np.pad(has_list, (0, 8 * words - len(has_list))).view(np.uint64)
                ends = lists + np.cumsum(counts := np.bitwise_count(bits), dtype=np.uint64)
                append([np.stack([bits, ends - counts], axis=1)])
                lists = ends[-1]
        lengths = np.concatenate(self._lengths)
        # Both parts of the score fall about as the root of the length.
        scales = np.where(lengths, lengths, np.inf) ** -0.5
        draft.write_array("spelling_scales", scales.astype(np.float32))
        return lengths
