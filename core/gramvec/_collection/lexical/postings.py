"""Writing and opening a segment's inverted index: for each n-gram, the records that have it.

The lists are made for a block of the records at a time. So building takes bounded memory, a
record's number takes two bytes, and a query's running sums stay in the processor's cache.
"""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Floats, Ids, Longs
from gramvec._collection.lexical.counting import (
    Block,
    NgramCounter,
    Postings,
    tf_idf_norms,
)
from gramvec._collection.lexical.ngrams import Keys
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


class _WrittenBlock(NamedTuple):
    has_list: Bytes  # a bit for each n-gram
    repeats: int
    lengths: Ids


class PostingsWriter:
    """Takes blocks of folded texts until `files` closes. Then `finish` writes the rest."""

    def __init__(self, draft: Draft, files: contextlib.ExitStack) -> None:
        self._draft, self.counter = draft, NgramCounter()
        self._append_texts = files.enter_context(appending_strings(draft, "spelling"))
        self._append_starts = files.enter_context(draft.appending("list_starts", np.int64))
        self._append_postings = files.enter_context(draft.appending("postings", np.uint16))
        self._append_repeats = files.enter_context(draft.appending("repeats", np.int32, 3))
        self._append_starts([0])
        self._blocks: list[_WrittenBlock] = []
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
        self._append_repeats(block.repeats)
        self._postings += len(block.postings)
        has_list = np.zeros(len(self.counter.keys), np.bool_)
        has_list[block.ngrams] = True
        bits = np.packbits(has_list, bitorder="little")
        self._blocks.append(_WrittenBlock(bits, len(block.repeats), block.lengths))

    def finish(self, earlier: Callable[[Keys], Ids], others: int) -> Ids:
        """Write the dictionary and the norms, and return the number of n-grams in each text.

        `earlier` gives the frequencies in the segments before, which have `others` live records.
        """
        draft, (dictionary, own) = self._draft, self.counter.finish()
        draft.write_arrays("ngram", dictionary)
        draft.write_array("ngram_frequencies", own)
        sizes = [len(block.lengths) for block in self._blocks]
        draft.write_array("block_starts", np.cumsum([0, *sizes], dtype=np.int64))
        arrays, frequencies = draft.arrays(), own + earlier(dictionary.keys)
        starts = arrays.get("list_starts", np.int64, None)
        postings = arrays.get("postings", np.uint16, None)
        repeats = arrays.get("repeats", np.int32, None, 3)
        (draft.folder / "repeats.npy").unlink()
        words, lists, records = len(own) // 64 + 1, 0, others + sum(sizes)
        with (
            draft.appending("block_lists", np.uint64, words, 2) as append_directory,
            draft.appending("spelling_norms", np.float32) as append_norms,
            draft.appending("spelling_scales", np.float32) as append_scales,
        ):
            for has_list, repeated, lengths in self._blocks:
                append_directory([_directory(has_list, words, lists)])
                ngrams = np.flatnonzero(np.unpackbits(has_list, bitorder="little").view(np.bool_))
                block = Block(ngrams, starts[lists:], postings, repeats[:repeated], lengths)
                append_norms(norms := tf_idf_norms(block, frequencies, records))
                # The cosine falls with the norm, and BM25 about as the root of the length.
                append_scales(np.where(lengths, norms * np.sqrt(lengths), np.inf) ** -0.5)
                lists, repeats = lists + len(ngrams), repeats[repeated:]
        return np.concatenate([np.empty(0, np.int32), *(block.lengths for block in self._blocks)])


def _directory(has_list: Bytes, words: int, first_list: int) -> NDArray[np.uint64]:
    """For each 64 n-grams: a bit for those that have a list, and the number of the first list."""
    bits = np.pad(has_list, (0, 8 * words - len(has_list))).view(np.uint64)
    counts = np.bitwise_count(bits).astype(np.uint64)
    return np.stack([bits, np.cumsum(counts) - counts + np.uint64(first_list)], axis=1)
