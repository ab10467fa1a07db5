"""Writing a model folder. Training, import and every transform end here."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gramvec._ann.building import build_index
from gramvec._ann.index_info import INDEX_FILE
from gramvec._base.arrays import Floats
from gramvec._base.progress import Progress, silent
from gramvec._base.resources import available_cpus
from gramvec._model.folder import MODEL, TABLES, read_tables
from gramvec._model.invented_words import unknown_vectors
from gramvec._model.manifest import (
    FORMAT_VERSION,
    Description,
    Manifest,
    TokenizerInfo,
    fingerprint,
)
from gramvec._model.neighbors import word_table
from gramvec._model.pooling import word_centre
from gramvec._spelling.spelling_index import build_spelling_index
from gramvec._store.atomic import explain_write_errors, flush, scratch_beside
from gramvec._store.draft import FolderDraft
from gramvec._store.replacing import check_output
from gramvec._tables.encoders import FLOAT32, Encoder
from gramvec._tables.ngram_index import NgramIndex, build_ngram_index
from gramvec._tables.rows import blocks, encoding_of
from gramvec._tables.storing import finite, read_rows, read_vocabulary, write_rows, write_vocabulary
from gramvec._tables.strings import pack
from gramvec._tables.subwords import NO_SUBWORDS
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.tokenizers import Tokenizer, probe


def describe_tokenizer(tokenizer: Tokenizer) -> TokenizerInfo:
    return TokenizerInfo(
        name=tokenizer.name,
        normalizer=tokenizer.normalizer,
        versions=tokenizer.versions(),
        probes=probe(tokenizer),
    )


@contextlib.contextmanager
def draft_model(path: str | os.PathLike[str], force: bool = False) -> Iterator["ModelDraft"]:
    """Start a model. Nothing appears at `path` unless `ModelDraft.publish` succeeds."""
    check_output(Path(path), MODEL, force)
    target = Path(path).resolve()
    with scratch_beside(target) as scratch:
        yield ModelDraft(scratch, target, MODEL, force)


class ModelDraft(FolderDraft):
    """A model in the making.

    It needs a vocabulary and the table `vectors`. N-grams take an index and `ngram_vectors`.
    """

    def write_vocabulary(self, vocabulary: Vocabulary) -> None:
        write_vocabulary(self, vocabulary)

    def write_ngram_index(self, index: NgramIndex) -> None:
        self.write_arrays("ngram", index)

    def write_table(
        self, name: str, dim: int, rows: Iterable[Floats], encoder: Encoder = FLOAT32
    ) -> None:
        with explain_write_errors(self.target):
            write_rows(self, name, dim, rows, encoder)

    def publish(
        self,
        description: Description,
        progress: Progress = silent,
        threads: int | None = None,
        compact_index: bool = False,
    ) -> None:
        """Add what is derived from the words and vectors, and move the folder into place."""
        self._derive_missing_arrays(description.settings.dim)
        arrays = self.arrays()
        vocabulary = read_vocabulary(arrays)
        tables = read_tables(arrays, vocabulary, description.settings)
        if description.settings.pooling == "centered" and "centre" not in arrays:
            self.write_array("centre", word_centre(vocabulary, tables.vectors))
        with explain_write_errors(self.target), _flushing(self.folder):
            index = build_index(
                word_table(tables),
                self.folder / INDEX_FILE,
                threads or available_cpus(),
                progress,
                compact=compact_index,
                outside_queries=functools.partial(unknown_vectors, vocabulary, tables),
            )
        listing = self.listing()
        manifest = Manifest(
            **dict(description),
            **listing,
            format_version=FORMAT_VERSION,
            fingerprint=fingerprint(description, listing["files"]),
            words=len(vocabulary),
            ngram_rows=len(tables.ngram_vectors.codes),
            encodings={
                name: encoding_of(read_rows(arrays, name, None, description.settings.dim))
                for name in TABLES
                if name in arrays
            },
            index=index,
        )
        self.commit(manifest)

    def _derive_missing_arrays(self, dim: int) -> None:
        arrays = self.arrays()
        if "ngram_vectors" not in arrays:
            self.write_ngram_index(build_ngram_index(pack([]), NO_SUBWORDS, np.empty(0, np.int64)))
            self.write_table("ngram_vectors", dim, [])
        if "norms" not in arrays:
            vectors = read_rows(arrays, "vectors", None, dim)
            norms = [np.linalg.norm(block, axis=1) for _, block in blocks(vectors)]
            self.write_array("norms", finite(np.concatenate(norms)))
        if "spelling_words" not in arrays:
            self.write_arrays("spelling", build_spelling_index(read_vocabulary(arrays).strings))


@contextlib.contextmanager
def _flushing(folder: Path) -> Iterator[None]:
    """Send a folder's files to the disk during the block, so that a commit need not wait."""
    flusher = ThreadPoolExecutor(1)
    try:
        flushes = [flusher.submit(flush, path) for path in folder.iterdir()]
        yield
        # The system reports a failed write only once, so the commit would not learn of it.
        for each in flushes:
            each.result()
    finally:
        flusher.shutdown(cancel_futures=True)
