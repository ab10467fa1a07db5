"""Converting a fastText .bin or .ftz file in one pass."""

import itertools
from array import array
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from gramvec._base.arrays import Floats, Longs, row_spans
from gramvec._base.progress import ProgressEvent
from gramvec._convert.formats.conversion import Conversion, Converted
from gramvec._convert.formats.fasttext_header import (
    ENTRY,
    NO_VERSION,
    NOT_PRUNED,
    PRUNE_SIZE,
    read_header,
)
from gramvec._convert.formats.matrices import DenseMatrix, Matrix, QuantisedMatrix, pick_rows, spool
from gramvec._convert.rewriting import tracked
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

    def __init__(self, conversion: Conversion) -> None:
        self._job = conversion
        self._source = source = conversion.source
        source.kind = "fastText model"
        self._version, self._header = read_header(source)
        self._prune_size = NOT_PRUNED
        if self._version != NO_VERSION:
            (self._prune_size,) = source.unpack(PRUNE_SIZE, "its header")
        self._is_pruned = self._prune_size >= 0
        self._bucket_rows = self._prune_size if self._is_pruned else self._header.buckets
        self._settings = self._header.settings(self._version, self._is_pruned)
        self._subwords = Subwords(self._settings.minn, self._settings.maxn, self._settings.buckets)
        self._dim = self._header.dim
        self._scratch = conversion.draft.folder

    def convert(self) -> Converted:
        header = self._header
        words, counts = self._read_dictionary()
        # gensim appends the words of later training, so counts do not always fall.
        ranked = np.argsort(-counts, kind="stable")
        order = ranked[self._job.keys.admit(words[word] for word in ranked)]
        self._job.write_vocabulary(counts[order])

        pairs = self._read_kept_buckets()
        is_quantised = self._read_flag()
        matrix = self._open_input(is_quantised)
        stored = self._tracked(matrix.read(header.words), "reading words", header.words)
        own_rows = spool(self._pick(stored, order), self._dim, self._scratch)
        buckets = self._copy_ngram_rows(matrix, pairs)
        self._copy_output(is_quantised, order)
        self._source.peek(1)  # A compressed stream checks its checksum on reaching the end.

        # Words that `max_words` leaves out have trained their n-grams too.
        self._job.progress(ProgressEvent("listing n-grams"))
        index = build_ngram_index(pack(words), self._subwords, buckets)
        self._job.draft.write_ngram_index(index)
        vectors = self._compose([words[word] for word in order], own_rows, index)
        self._write("vectors", self._tracked(vectors, "composing words", len(order)))
        tokens = max(header.tokens, int(counts.sum()))
        return Converted("ftz" if is_quantised else "fasttext", self._settings, tokens)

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
        # This is how a model without counts is exported.
        has_counts = header.tokens > 0 or (counts > 1).any()
        return words, np.maximum(counts, 1) if has_counts else np.zeros_like(counts)

    def _read_kept_buckets(self) -> Longs:
        """A pruned file's (bucket, row) pairs, in bucket order."""
        source, count = self._source, max(self._prune_size, 0)
        if self._is_pruned and not count <= self._header.buckets <= _MAX_PRUNED_BUCKETS:
            raise source.damaged(f"it claims to keep {count:,} of {self._header.buckets:,} buckets")
        source.expect(8 * count, f"{count:,} kept n-grams")
        pairs = np.frombuffer(source.take(8 * count, "its list of n-grams"), "<i4").reshape(-1, 2)
        ordered = pairs[np.argsort(pairs[:, 0])].astype(np.int64)
        in_range = (ordered >= 0) & (ordered < (self._header.buckets, count))
        if not in_range.all() or (np.diff(ordered[:, 0]) == 0).any():
            raise source.damaged("its list of n-grams is not valid")
        return ordered

    def _read_flag(self) -> bool:
        """Whether the matrix that follows is quantised."""
        return self._version != NO_VERSION and self._source.take(1, "its matrices") != b"\0"

    def _open_input(self, is_quantised: bool) -> Matrix:
        rows = self._header.words + self._bucket_rows
        if is_quantised:
            return QuantisedMatrix(self._source, "its input matrix", rows, self._dim)
        # Counting the output matrix in finds a cut-off end before gigabytes are copied.
        total = rows + self._output_rows
        self._source.expect(4 * total * self._dim, f"{total:,} rows of {self._dim} values")
        return DenseMatrix(self._source, "its input matrix", rows, self._dim)

    @property
    def _output_rows(self) -> int:
        return self._header.labels if self._header.is_supervised else self._header.words

    def _copy_ngram_rows(self, matrix: Matrix, pairs: Longs) -> Longs:
        """Write the n-gram table, and return the buckets that have a row."""
        blocks = self._tracked(matrix.read(self._bucket_rows), "reading n-grams", self._bucket_rows)
        if not self._subwords.maxn:
            # A classifier's rows may all be for word n-grams, which word vectors do not use.
            pairs = pairs[:0]
        elif not self._is_pruned:
            self._write("ngram_vectors", blocks)
            return np.arange(self._bucket_rows)
        self._write("ngram_vectors", self._pick(blocks, pairs[:, 1]))
        return pairs[:, 0]

    def _copy_output(self, input_is_quantised: bool, order: Longs) -> None:
        kind = QuantisedMatrix if self._read_flag() and input_is_quantised else DenseMatrix
        count = self._output_rows
        matrix = kind(self._source, "its output matrix", count, self._dim)
        blocks = self._tracked(matrix.read(count), "reading contexts", count)
        # A model without context vectors is exported with zeros in their place.
        if self._contexts_survive(order) and (first := next(blocks)).any():
            self._write("context_vectors", self._pick(itertools.chain([first], blocks), order))
        deque(blocks, maxlen=0)

    def _contexts_survive(self, order: Longs) -> bool:
        if self._header.is_supervised or self._settings.loss == "ova":
            return False
        # With hs the rows belong to the nodes of a tree over the whole vocabulary.
        return self._settings.loss != "hs" or np.array_equal(order, np.arange(self._header.words))

    def _compose(self, words: list[bytes], own_rows: Floats, index: NgramIndex) -> Iterator[Floats]:
        """Average each word's own row with its n-gram rows.

        `words` are the original bytes: an escaped key has other n-grams.
        """
        rows = read_rows(self._job.draft.arrays(), "ngram_vectors", None, self._dim)
        for start, stop in row_spans(len(words), self._dim):
            totals = own_rows[start:stop].copy()
            _, added = add_ngram_rows(pack(words[start:stop]), self._subwords, index, rows, totals)
            totals /= (1 + added[:, None]).astype(np.float32)
            yield totals

    def _pick(self, blocks: Iterable[Floats], order: Longs) -> Iterator[Floats]:
        return pick_rows(blocks, order, self._dim, self._scratch)

    def _tracked(self, blocks: Iterable[Floats], stage: str, total: int) -> Iterator[Floats]:
        return tracked(blocks, stage, total, self._job.progress)

    def _write(self, name: str, blocks: Iterable[Floats]) -> None:
        self._job.draft.write_table(name, self._dim, blocks)
