"""Converting a fastText .bin or .ftz file in one pass."""

import itertools
from array import array
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from gramvec._base.arrays import Floats, Longs, row_spans
from gramvec._base.progress import ProgressEvent
from gramvec._convert.formats.conversion import Conversion
from gramvec._convert.formats.fasttext_header import ENTRY, NO_VERSION, read_header
from gramvec._convert.formats.matrices import ReadRows, open_matrix
from gramvec._convert.rewriting import tracked
from gramvec._model.manifest import Settings
from gramvec._tables.composing import add_ngram_rows
from gramvec._tables.ngram_index import NgramIndex, build_ngram_index
from gramvec._tables.storing import read_rows
from gramvec._tables.strings import pack
from gramvec._tables.subwords import Subwords

# No rows stand behind a pruned file's bucket count, yet our bitmap has a bit for each bucket.
_MAX_PRUNED_BUCKETS = 200_000_000
_WORDS_PER_REPORT = 1 << 16


class FastTextReader:
    """Converts one fastText file into a draft model.

    The file holds, in order: header, dictionary, kept buckets, input matrix, output matrix.
    """

    def __init__(self, job: Conversion) -> None:
        self._job, self._source, self._draft = job, job.source, job.draft
        job.source.kind = "fastText model"
        self._version, self._header, self._kept_buckets = read_header(job.source)
        self._settings = self._header.settings(self._version, self._kept_buckets is not None)
        self._subwords = Subwords(self._settings.minn, self._settings.maxn, self._settings.buckets)
        self._dim = self._header.dim

    def convert(self) -> Settings:
        job, header, dim = self._job, self._header, self._dim
        words, counts = self._read_dictionary()
        # gensim appends the words of later training, so counts do not always fall.
        ranked = np.argsort(-counts, kind="stable")
        order = ranked[job.admit(words[word] for word in ranked)]
        job.write_vocabulary(counts[order])

        pairs, is_quantised = self._read_kept_buckets(), self._read_flag()
        inputs = header.words + (header.buckets if pairs is None else len(pairs))
        outputs = header.labels if header.is_supervised else header.words
        if not is_quantised:  # This finds a cut-off end before gigabytes are copied.
            total = inputs + outputs
            self._source.expect(4 * total * dim, f"{total:,} rows of {dim} values")
        read = open_matrix(self._source, "its input matrix", inputs, dim, is_quantised)
        self._write_picked("vectors", self._blocks(read, 0, header.words, "words"), order)
        buckets = self._copy_ngram_rows(self._blocks(read, header.words, inputs, "n-grams"), pairs)
        is_output_quantised = self._read_flag() and is_quantised
        read = open_matrix(self._source, "its output matrix", outputs, dim, is_output_quantised)
        self._copy_contexts(self._blocks(read, 0, outputs, "contexts"), order)
        self._source.peek(1)  # A compressed stream checks its checksum on reaching the end.

        # Words that `max_words` leaves out have trained their n-grams too.
        job.progress(ProgressEvent("listing n-grams"))
        index = build_ngram_index(pack(words), self._subwords, buckets)
        self._draft.write_ngram_index(index)
        vectors = self._compose([words[word] for word in order], index)
        vectors = tracked(vectors, "composing words", len(order), job.progress)
        self._draft.write_table("vectors", dim, vectors)
        job.format = "ftz" if is_quantised else "fasttext"
        job.tokens = max(header.tokens, int(counts.sum()))
        return self._settings

    def _read_dictionary(self) -> tuple[list[bytes], Longs]:
        source, header = self._source, self._header
        source.expect(header.entries * (1 + ENTRY.size), f"{header.entries:,} words")
        words, listed_counts = [], array("q")
        for entry in range(header.entries):
            word = source.take_key(b"\0")
            count, is_label = source.unpack(ENTRY, "its list of words")
            if not 0 <= count < 2**48 or is_label != (entry >= header.words):
                raise source.damaged(f"entry {entry + 1:,} in its list of words is not valid")
            if not is_label:
                words.append(word)
                listed_counts.append(count)
            if entry % _WORDS_PER_REPORT == 0:
                self._job.progress(ProgressEvent("reading the vocabulary", entry, header.entries))
        counts = np.array(listed_counts, np.int64)
        # A model without counts is exported with ones, and with no tokens.
        has_counts = header.tokens > 0 or (counts > 1).any()
        return words, np.maximum(counts, 1) if has_counts else np.zeros_like(counts)

    def _read_kept_buckets(self) -> Longs | None:
        """A pruned file's (bucket, row) pairs, in bucket order."""
        source, count, buckets = self._source, self._kept_buckets, self._header.buckets
        if count is None:
            return None
        if not count <= buckets <= _MAX_PRUNED_BUCKETS:
            raise source.damaged(f"it claims to keep {count:,} of {buckets:,} buckets")
        pairs = source.take_array("<i4", count, 2, "its list of n-grams")
        ordered = pairs[np.argsort(pairs[:, 0])].astype(np.int64)
        in_range = (ordered >= 0) & (ordered < (buckets, count))
        if not in_range.all() or (np.diff(ordered[:, 0]) == 0).any():
            raise source.damaged("its list of n-grams is not valid")
        return ordered

    def _read_flag(self) -> bool:
        """Whether the matrix that follows is quantised."""
        return self._version != NO_VERSION and self._source.take(1, "its matrices") != b"\0"

    def _blocks(self, read: ReadRows, first: int, stop: int, what: str) -> Iterator[Floats]:
        blocks = (read(first + a, first + b) for a, b in row_spans(stop - first, self._dim))
        return tracked(blocks, f"reading {what}", stop - first, self._job.progress)

    def _copy_ngram_rows(self, blocks: Iterator[Floats], pairs: Longs | None) -> Longs:
        """Write the n-gram table, and return the buckets that have a row."""
        if not self._subwords.maxn:
            # A classifier's rows may all be for word n-grams, which word vectors do not use.
            pairs = np.empty((0, 2), np.int64)
        if pairs is None:
            self._draft.write_table("ngram_vectors", self._dim, blocks)
            return np.arange(self._header.buckets)
        self._write_picked("ngram_vectors", blocks, pairs[:, 1])
        return pairs[:, 0]

    def _copy_contexts(self, blocks: Iterator[Floats], order: Longs) -> None:
        loss = self._settings.loss
        # With hs the rows belong to the nodes of a tree over the whole vocabulary.
        is_cut_tree = loss == "hs" and not np.array_equal(order, np.arange(self._header.words))
        are_contexts = not (self._header.is_supervised or loss == "ova" or is_cut_tree)
        # A model without context vectors is exported with zeros in their place.
        if are_contexts and (first := next(blocks)).any():
            self._write_picked("context_vectors", itertools.chain([first], blocks), order)
        deque(blocks, maxlen=0)

    def _write_picked(self, name: str, blocks: Iterable[Floats], order: Longs) -> None:
        """Read all of `blocks`, and write the rows that `order` names, in its order."""
        wanted, places = np.unique(order, return_inverse=True)
        self._draft.write_table(name, self._dim, _picked(blocks, wanted))
        if not np.array_equal(wanted, order):
            rows = self._draft.arrays().get(name, np.float32, None, self._dim)
            moved = (rows[places[start:stop]] for start, stop in row_spans(len(order), self._dim))
            self._draft.write_table(name, self._dim, moved)

    def _compose(self, words: list[bytes], index: NgramIndex) -> Iterator[Floats]:
        """Average each word's own row, which `vectors` holds so far, with its n-gram rows.

        `words` are the original bytes: an escaped key has other n-grams.
        """
        arrays = self._draft.arrays()
        own_rows = arrays.get("vectors", np.float32, len(words), self._dim)
        rows = read_rows(arrays, "ngram_vectors", None, self._dim)
        for start, stop in row_spans(len(words), self._dim):
            totals = own_rows[start:stop].copy()
            _, added = add_ngram_rows(pack(words[start:stop]), self._subwords, index, rows, totals)
            totals /= (1 + added[:, None]).astype(np.float32)
            yield totals


def _picked(blocks: Iterable[Floats], wanted: Longs) -> Iterator[Floats]:
    """Keep the rows whose numbers are in the sorted array `wanted`."""
    passed = 0
    for block in blocks:
        first, last = np.searchsorted(wanted, [passed, passed + len(block)])
        yield block if last - first == len(block) else block[wanted[first:last] - passed]
        passed += len(block)
