"""The contents of `manifest.json`."""

import json
from pathlib import Path
from typing import Any, Literal

import xxhash
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gramvec._errors import ModelError
from gramvec._rows import Encoding

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
INDEX_FILE = "index.faiss"


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Settings(_Part):
    """How the vectors were trained. An imported model has those that its file records."""

    model_config = ConfigDict(frozen=True, extra="allow")

    dim: int = Field(ge=1)
    minn: int = Field(default=0, ge=0)
    maxn: int = Field(default=0, ge=0)
    buckets: int = Field(default=0, ge=0, lt=2**31)
    # As in a pruned .ftz file: n-grams without a row do not count in an unknown word's mean.
    pruned: bool = False
    whole_words: int = 0
    model: str | None = None
    loss: str | None = None
    window: int | None = None
    epochs: int | None = None
    negatives: int | None = None
    min_count: int | None = None
    sample: float | None = None
    # A name, or (offset, weight) pairs.
    context_weight: str | list[tuple[int, float]] = "linear"


class TokenizerInfo(_Part):
    name: str
    normalizer: str
    versions: dict[str, str]


class Description(_Part):
    """What the maker of a model says about it."""

    settings: Settings
    tokenizer: TokenizerInfo
    tokens: int = 0  # in the corpus, rare words included; 0 if unknown
    training: dict[str, Any] = {}
    # Later steps, oldest first, each with a "step" key: import, compress, align or continue.
    history: list[dict[str, Any]] = []


class Recall(_Part):
    """Recall@10 against exact search, on other queries than the index was tuned on."""

    known: float
    unknown: float | None  # None for a model without n-grams
    queries: int


class IndexInfo(_Part):
    type: str
    nprobe: int = Field(ge=0)
    reach: float | None = Field(default=None, ge=1)
    candidates: int = Field(ge=1)
    recall: Recall


class FileInfo(_Part):
    bytes: int
    xxh128: str


class Manifest(Description):
    format: Literal["gramvec"] = "gramvec"
    format_version: int = FORMAT_VERSION
    gramvec_version: str
    created: int
    words: int = Field(ge=1)
    ngram_rows: int
    encodings: dict[str, Encoding]
    index: IndexInfo
    files: dict[str, FileInfo]
    fingerprint: str

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"

    def description(self) -> Description:
        return Description(**{name: getattr(self, name) for name in Description.model_fields})


def fingerprint(description: Description, files: dict[str, FileInfo]) -> str:
    """Equal for models that give the same vectors for the same input."""
    settings = description.settings
    parts = [settings.dim, settings.minn, settings.maxn, settings.buckets]
    arrays = sorted((name, file.xxh128) for name, file in files.items() if name != INDEX_FILE)
    return xxhash.xxh3_64_hexdigest(
        json.dumps([parts, description.tokenizer.name, arrays]).encode()
    )


def damaged(folder: Path, problem: str) -> ModelError:
    return ModelError(f"the model {folder} is damaged: {problem}; copy or build it again")


def parse_manifest(folder: Path, text: bytes) -> Manifest:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise damaged(folder, f"{MANIFEST} is not valid JSON") from None
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise damaged(folder, f"{MANIFEST} has no format_version")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"the model {folder} has format version {version}, newer than the version "
            f"{FORMAT_VERSION} that this gramvec reads; upgrade gramvec"
        )
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise damaged(folder, f"{field} in {MANIFEST} is missing or wrong") from None
    if INDEX_FILE not in manifest.files:
        raise damaged(folder, f"{MANIFEST} does not list {INDEX_FILE}")
    if manifest.fingerprint != fingerprint(manifest, manifest.files):
        raise damaged(folder, f"{MANIFEST} does not match its fingerprint")
    return manifest
