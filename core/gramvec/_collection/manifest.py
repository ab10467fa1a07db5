"""The contents of a collection's `manifest.json`."""

import json
import os
from pathlib import Path
from typing import Literal

import xxhash
from pydantic import Field

from gramvec._ann.index_info import INDEX_FILE, IndexInfo
from gramvec._io.textfiles import FilePath
from gramvec._model import manifest as models
from gramvec._model.folder import MODEL
from gramvec._store.folder import MANIFEST, FolderManifest, Kind, ManifestPart

FORMAT_VERSION = 1
MODEL_PREFIX = "model."

_ARRAYS = (
    *("record_text", "record_offsets", "filter_keys", "filter_blocks"),
    *("spelling_text", "spelling_offsets", "spelling_norms", "spelling_scales"),
    *("ngram_keys", "ngram_slots", "ngram_frequencies"),
    *("segment_starts", "segment_lists", "list_starts", "postings"),
    *("word_text", "word_offsets", "word_slots", "word_counts"),
    *("spelling_groups", "spelling_starts", "spelling_words", "spelling_summaries"),
)
_OPTIONAL_ARRAYS = ("vectors", "vector_scales", "vector_norms", "vector_centre", "word_weights")


class MeaningInfo(ManifestPart):
    """How much meaning counts: `weight` if the user set it, and otherwise `chosen_weight`."""

    weight: float | None = Field(ge=0, le=1)
    chosen_weight: float = Field(ge=0, le=1)
    index: IndexInfo


class CollectionManifest(FolderManifest):
    format: Literal["gramvec-collection"] = "gramvec-collection"
    size: int = Field(ge=1)
    fields: list[str]
    columns: list[str]
    id: str | None  # None if the ids are row numbers
    without_text: int
    largest_record: int  # in bytes of JSON
    ngrams: int  # in all records, repeats included
    model: models.Manifest | None
    meaning: MeaningInfo | None

    def fault(self) -> str | None:
        if self.fingerprint != self.digest():
            return f"{MANIFEST} does not match its fingerprint"
        if self.model is None:
            return None
        if self.model.format_version > models.FORMAT_VERSION:
            return "its model is from a newer release of gramvec"
        held = {INDEX_FILE, *(MODEL_PREFIX + name for name in self.model.files)}
        if unlisted := held - self.files.keys():
            return f"{MANIFEST} does not list {min(unlisted)}"
        return self.model.fault()

    def digest(self) -> str:
        """Work out the fingerprint. Equal ones mean the same records with the same scores."""
        arrays = {name: file.xxh128 for name, file in self.files.items() if name.endswith(".npy")}
        parts = [
            [self.size, self.fields, self.columns, self.id, self.ngrams],
            self.model and self.model.fingerprint,
            self.meaning and [self.meaning.weight, self.meaning.chosen_weight],
            sorted(arrays.items()),
        ]
        return xxhash.xxh3_64_hexdigest(json.dumps(parts).encode())


def _is_whole_collection(names: set[str]) -> bool:
    required = {f"{name}.npy" for name in _ARRAYS}
    optional = {INDEX_FILE, *(f"{name}.npy" for name in _OPTIONAL_ARRAYS)}
    held = {name.removeprefix(MODEL_PREFIX) for name in names - required - optional}
    return required <= names and (not held or MODEL.is_unmistakable(held))


COLLECTION = Kind(
    noun="collection",
    manifest=CollectionManifest,
    newest_version=FORMAT_VERSION,
    made_by="`gramvec index`",
    advice_for_file="if it holds records, make one with `gramvec index {path} -o COLLECTION`",
    is_unmistakable=_is_whole_collection,
    mistaken_for={"gramvec": MODEL.noun},
)


def is_collection(path: FilePath) -> bool:
    """Tell whether a folder is a collection, even a damaged one, as opposed to a model.

    Args:
        path: Any path.

    Example:
        load = gramvec.load_collection if gramvec.is_collection(path) else gramvec.load
    """
    try:
        found = json.loads(Path(path, MANIFEST).read_bytes())["format"]
    except (OSError, ValueError, RecursionError, LookupError, TypeError):
        return os.path.exists(Path(path, "record_offsets.npy"))  # noqa: PTH110 - never raises
    return bool(found == CollectionManifest.model_fields["format"].default)
