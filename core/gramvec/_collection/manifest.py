"""The contents of a collection's `manifest.json`."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal, Self

import xxhash
from pydantic import Field, model_validator

from gramvec._ann.index_info import IndexInfo
from gramvec._collection import format_1
from gramvec._io.textfiles import FilePath
from gramvec._model import manifest as models
from gramvec._model.folder import MODEL
from gramvec._store.folder import MANIFEST, FolderManifest, Kind, ManifestPart

FORMAT_VERSION = 2
MODEL_PREFIX = "model."

_SEGMENT_FILE = re.compile(r"segment-\d+\.npy\.tar")


class MeaningInfo(ManifestPart):
    """How much meaning counts: `weight` if the user set it, and otherwise `chosen_weight`."""

    weight: float | None = Field(ge=0, le=1)
    chosen_weight: float = Field(ge=0, le=1)
    teacher: bool = False  # whether the model's teacher encodes the records


class SegmentInfo(ManifestPart):
    """A segment's sizes. `ngrams` and `without_text` are net of the records that it deletes."""

    number: int  # Each write takes the next.
    rows: int = Field(ge=0)
    deleted: int = Field(ge=0)  # How many rows of earlier segments it deletes.
    ngrams: int
    without_text: int
    largest_record: int
    index: IndexInfo | None = None  # of its vectors, if there are enough for one
    index_checksum: str | None = None

    @property
    def file(self) -> str:
        return f"segment-{self.number}.npy.tar"


class CollectionManifest(FolderManifest):
    """A collection's settings and segments. Its counts are those of the live records."""

    format: Literal["gramvec-collection"] = "gramvec-collection"
    origin: str = ""  # The fingerprint that it was built with, which writes leave alone.
    size: int = Field(default=0, ge=0)
    fields: list[str]
    weights: list[float]  # of the fields
    columns: list[str] = Field(default=[])
    id: str | None  # None if the ids are row numbers
    documents: str | None = None  # the folder that the paths of passages start from
    without_text: int = 0
    largest_record: int = 0  # in bytes of JSON
    ngrams: int = 0  # in all records, repeats included
    model: models.Manifest | None
    meaning: MeaningInfo | None
    segments: list[SegmentInfo] = Field(default=[])

    @model_validator(mode="before")
    @classmethod
    def _read_format_1(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return format_1.manifest_fields(fields) if fields["format_version"] == 1 else fields

    def fault(self) -> str | None:
        if self.fingerprint != self.digest():
            return f"{MANIFEST} does not match its fingerprint"
        if self.model is None:
            return None
        if self.model.format_version > models.FORMAT_VERSION:
            return "its model is from a newer release of gramvec"
        return self.model.fault()

    def changed(self, **fields: Any) -> Self:
        """A copy with other values in these fields, and the fingerprint that they give."""
        copy = self.model_copy(update=fields)
        return copy.model_copy(update={"fingerprint": copy.digest()})

    def digest(self) -> str:
        """Work out the fingerprint. Equal ones mean the same records with the same scores."""
        # Without the defaults, a later release can add a field and get the same fingerprints.
        left_out = {"gramvec_version", "created", "fingerprint", "origin", "model"}
        parts: Any = self.model_dump(exclude=left_out, exclude_defaults=True)
        parts["model"] = self.model and self.model.fingerprint
        if self.format_version == 1:
            parts = format_1.fingerprinted(parts)
        return xxhash.xxh3_64_hexdigest(json.dumps(parts, sort_keys=True).encode())


def holds_records(name: str) -> bool:
    """Tell whether a file of this name is a segment, or a part of one in format 1."""
    return bool(_SEGMENT_FILE.fullmatch(name)) or name in format_1.FILES


def _is_whole_collection(names: set[str]) -> bool:
    held = {name for name in names if name.startswith(MODEL_PREFIX)}
    is_model = not held or f"{MODEL_PREFIX}word_slots.npy" in held
    return is_model and _has_records(names) and all(map(holds_records, names - held))


def _has_records(names: set[str]) -> bool:
    return "record_offsets.npy" in names or any(map(_SEGMENT_FILE.fullmatch, names))


COLLECTION = Kind(
    noun="collection",
    manifest=CollectionManifest,
    newest_version=FORMAT_VERSION,
    made_by="`gramvec index`",
    advice_for_file="if it holds records, make one with `gramvec index {path} -o COLLECTION`",
    is_unmistakable=_is_whole_collection,
    is_leftover=holds_records,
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
        return _has_records(set(next(os.walk(path), ("", [], []))[2]))
    return bool(found == CollectionManifest.model_fields["format"].default)
