"""The contents of a model's `manifest.json`, and all that is needed to open older versions."""

import json
from typing import Any, Literal

import xxhash
from pydantic import ConfigDict, Field, model_validator

from gramvec._ann.index_info import INDEX_FILE, IndexInfo
from gramvec._base.results import Pooling
from gramvec._store.folder import MANIFEST, FileInfo, FolderManifest, ManifestPart
from gramvec._tables.rows import Encoding

FORMAT_VERSION = 3
# Version 1 had only these tokenisers and normalizers.
_VERSION_1_TOKENIZERS = {
    ("whitespace", "none"),
    ("unicode", "nfkc-lower"),
    ("sudachi", "nfkc-lower"),
}


class Settings(ManifestPart):
    """How the vectors were trained. An imported model has those that its file records."""

    model_config = ConfigDict(frozen=True, extra="allow")

    dim: int = Field(ge=1)
    minn: int = Field(default=0, ge=0)
    maxn: int = Field(default=0, ge=0)
    buckets: int = Field(default=0, ge=0, lt=2**31)
    # As in a pruned .ftz file: n-grams without a row do not count in an unknown word's mean.
    pruned: bool = False
    # How texts are pooled by default. Taught and tuned ones are "weighted".
    pooling: Pooling = "centered"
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


class TokenizerInfo(ManifestPart):
    name: str
    normalizer: str
    versions: dict[str, str]
    # How it cut a few texts, by which a change in ICU is noticed.
    probes: dict[str, str] = Field(default_factory=dict)


class Calibration(ManifestPart):
    """How cosines become confidences: see `classifier.confidences`."""

    several: bool
    scale: float
    threshold: float


class Labels(ManifestPart):
    """What a model that was tuned on labels answers. `names` has one for each label vector."""

    names: list[str]
    calibration: Calibration


class Description(ManifestPart):
    """What the maker of a model says about it. Every conversion carries these fields over."""

    settings: Settings
    tokenizer: TokenizerInfo
    tokens: int = 0  # in the corpus, rare words included; 0 if unknown
    training: dict[str, Any] = Field(default_factory=dict)
    # Later steps, oldest first, each with a "step" key: import, teach, compress, align and so on.
    history: list[dict[str, Any]] = Field(default_factory=list)
    labels: Labels | None = None


class Manifest(FolderManifest, Description):
    format: Literal["gramvec"] = "gramvec"
    words: int = Field(ge=1)
    ngram_rows: int
    encodings: dict[str, Encoding]
    index: IndexInfo

    @model_validator(mode="before")
    @classmethod
    def _name_the_old_pooling(cls, fields: Any) -> Any:
        """Release 0.2.0 recorded no pooling, and took the mean."""
        if isinstance(fields, dict) and isinstance(settings := fields.get("settings"), dict):
            return fields | {"settings": {"pooling": "mean"} | settings}
        return fields

    def fault(self) -> str | None:
        if INDEX_FILE not in self.files:
            return f"{MANIFEST} does not list {INDEX_FILE}"
        if self.fingerprint not in self.fingerprints():
            return f"{MANIFEST} does not match its fingerprint"
        return None

    def fingerprints(self) -> list[str]:
        """The model's fingerprint, and then the one that version 1 stored, which lacks `pruned`."""
        found = [fingerprint(self, self.files)]
        if self.settings.pruned and self.format_version == 1:
            unpruned = self.settings.model_copy(update={"pruned": False})
            found.append(fingerprint(self.model_copy(update={"settings": unpruned}), self.files))
        return found

    def description(self) -> Description:
        return Description(**{name: getattr(self, name) for name in Description.model_fields})


def fingerprint(description: Description, files: dict[str, FileInfo]) -> str:
    """Digest a model. Equal digests mean the same vectors for the same input."""
    settings, tokenizer = description.settings, description.tokenizer
    shape = [settings.dim, settings.minn, settings.maxn, settings.buckets]
    arrays = sorted((name, file.xxh128) for name, file in files.items() if name != INDEX_FILE)
    parts: list[object] = [shape, tokenizer.name, arrays]
    # A model that version 1 could hold keeps the fingerprint that it had there.
    had_tokenizer = (tokenizer.name, tokenizer.normalizer) in _VERSION_1_TOKENIZERS
    if not had_tokenizer or settings.pruned or settings.pooling != "mean":
        parts += [tokenizer.normalizer, settings.pruned]
    if settings.pooling != "mean":
        parts.append(settings.pooling)
    if description.labels:
        parts.append(description.labels.model_dump())
    return xxhash.xxh3_64_hexdigest(json.dumps(parts).encode())
