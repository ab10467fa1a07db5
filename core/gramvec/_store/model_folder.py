"""A model as a stored folder: which arrays hold its words and tables."""

import os
from collections.abc import Collection

import numpy as np

from gramvec._store.arrays import Arrays
from gramvec._store.folder import Folder, Kind
from gramvec._store.index_info import INDEX_FILE
from gramvec._store.manifest import FORMAT_VERSION, Manifest, Settings
from gramvec._tables.composing import Tables
from gramvec._tables.ngram_index import NgramIndex
from gramvec._tables.subwords import Subwords
from gramvec._tables.vocabulary import Vocabulary, WordTable

_OWN_ARRAYS = ("word_", "vectors", "norms", "ngram_", "context_vectors", "spelling_")


def _belongs_to_model(name: str) -> bool:
    return name == INDEX_FILE or (name.endswith(".npy") and name.startswith(_OWN_ARRAYS))


MODEL = Kind(
    noun="model",
    manifest=Manifest,
    newest_version=FORMAT_VERSION,
    made_by="`gramvec train` or `gramvec import`",
    advice_for_file="if it is a fastText .bin, .ftz or .vec, word2vec or GloVe file, convert it "
    "with `gramvec import {path} -o MODEL`",
    owns=_belongs_to_model,
)


class ModelFolder(Folder[Manifest]):
    """An open model, with its vocabulary and the tables that lookups read."""

    def __init__(self, path: str | os.PathLike[str], skip: Collection[str] = ()) -> None:
        super().__init__(path, MODEL, skip)
        self.vocabulary = read_vocabulary(self.arrays)
        self.tables = read_tables(self.arrays, self.vocabulary, self.manifest.settings)


def read_vocabulary(arrays: Arrays) -> Vocabulary:
    counts = arrays.get("word_counts", np.int64, None)
    table = WordTable(
        arrays.get("word_text", np.uint8, None),
        arrays.get("word_offsets", np.int64, len(counts) + 1),
        arrays.get("word_slots", np.int32, 2 * len(counts) + 1),
    )
    return Vocabulary(table, counts)


def read_tables(arrays: Arrays, vocabulary: Vocabulary, settings: Settings) -> Tables:
    bitmap_words = settings.buckets // 64 + 1
    maxn = settings.maxn if settings.buckets else 0
    return Tables(
        vocabulary.table,
        arrays.rows("vectors", len(vocabulary), settings.dim),
        arrays.get("norms", np.float32, len(vocabulary)),
        Subwords(settings.minn, maxn, settings.buckets),
        NgramIndex(
            arrays.get("ngram_bitmap", np.uint64, bitmap_words),
            arrays.get("ngram_rows_before", np.int32, bitmap_words),
            arrays.get("ngram_seen", np.uint32, None),
        ),
        arrays.rows("ngram_vectors", None, settings.dim),
        settings.pruned,
    )
