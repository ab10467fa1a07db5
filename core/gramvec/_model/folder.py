"""A model as a stored folder: which arrays hold its words and tables."""

import os
import re
from collections.abc import Collection

import numpy as np

from gramvec._ann.index_info import INDEX_FILE
from gramvec._base.arrays import Floats
from gramvec._model.manifest import FORMAT_VERSION, Manifest, Settings
from gramvec._store.arrays import Arrays
from gramvec._store.folder import Folder, Kind
from gramvec._tables.composing import Tables
from gramvec._tables.ngram_index import NgramIndex
from gramvec._tables.rows import Rows
from gramvec._tables.storing import read_rows, read_vocabulary
from gramvec._tables.subwords import Subwords
from gramvec._tables.vocabulary import Vocabulary

_ARRAYS = (
    *("word_text", "word_offsets", "word_slots", "word_counts", "vectors", "norms"),
    *("ngram_vectors", "ngram_bitmap", "ngram_rows_before", "ngram_seen"),
    *("spelling_groups", "spelling_starts", "spelling_words", "spelling_summaries"),
)
# The tables of rows, and what messages call them.
TABLES = {
    "vectors": "vectors",
    "ngram_vectors": "n-gram vectors",
    "context_vectors": "context vectors",
}
# Optional float32 matrices whose rows lie in the model's space. Conversions carry them over, and
# `align` rotates them.
LABEL_VECTORS = "label_vectors"
EXTRA_ROWS = ("teacher_map", LABEL_VECTORS)
_OPTIONAL_FILE = re.compile(
    rf"((ngram_|context_)?vectors(_scales|_codebook)?|centre|{'|'.join(EXTRA_ROWS)})\.npy"
)


def _is_whole_model(names: set[str]) -> bool:
    required = {INDEX_FILE, *(f"{name}.npy" for name in _ARRAYS)}
    return required <= names and all(map(_OPTIONAL_FILE.fullmatch, names - required))


MODEL = Kind(
    noun="model",
    manifest=Manifest,
    newest_version=FORMAT_VERSION,
    made_by="`gramvec train`, `gramvec teach` or `gramvec import`",
    advice_for_file="if it is a fastText .bin, .ftz or .vec, word2vec or GloVe file, convert it "
    "with `gramvec import {path} -o MODEL`",
    is_unmistakable=_is_whole_model,
    mistaken_for={"gramvec-collection": "collection"},
)


class ModelFolder(Folder[Manifest]):
    """An open model, with its vocabulary and the tables that lookups read."""

    def __init__(self, path: str | os.PathLike[str], skip: Collection[str] = ()) -> None:
        super().__init__(path, MODEL, skip)
        # That of a pruned model in version 1 is not the stored one.
        current = self.manifest.fingerprints()[0]
        self.manifest = self.manifest.model_copy(update={"fingerprint": current})
        self.vocabulary = read_vocabulary(self.arrays)
        self.tables = read_tables(self.arrays, self.vocabulary, self.manifest.settings)

    def extra_rows(self) -> dict[str, Floats]:
        """Each of `EXTRA_ROWS` that the model has."""
        names, dim = filter(self.arrays.__contains__, EXTRA_ROWS), self.manifest.settings.dim
        return {name: self.arrays.get(name, np.float32, None, dim) for name in names}

    def all_rows(self) -> dict[str, Rows]:
        """Each of `TABLES` that the model has."""
        found = self.tables.vectors, self.tables.ngram_vectors, self.context_rows()
        return {name: rows for name, rows in zip(TABLES, found, strict=True) if rows}

    def context_rows(self) -> Rows | None:
        if "context_vectors" not in self.arrays:
            return None
        return read_rows(
            self.arrays, "context_vectors", len(self.vocabulary), self.tables.vectors.dim
        )


def held_files(manifest: Manifest) -> list[str]:
    """The files that a collection keeps of its model, which then finds neighbours by a scan."""
    return [name for name in manifest.files if name != INDEX_FILE and "context_" not in name]


def read_tables(arrays: Arrays, vocabulary: Vocabulary, settings: Settings) -> Tables:
    bitmap_words = settings.buckets // 64 + 1
    maxn = settings.maxn if settings.buckets else 0
    return Tables(
        vocabulary.table,
        read_rows(arrays, "vectors", len(vocabulary), settings.dim),
        arrays.get("norms", np.float32, len(vocabulary)),
        Subwords(settings.minn, maxn, settings.buckets),
        NgramIndex(
            arrays.get("ngram_bitmap", np.uint64, bitmap_words),
            arrays.get("ngram_rows_before", np.int32, bitmap_words),
            arrays.get("ngram_seen", np.uint32, None),
        ),
        read_rows(arrays, "ngram_vectors", None, settings.dim),
        settings.pruned,
    )
