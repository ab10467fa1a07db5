"""What a manifest records about a folder's vector index."""

from pydantic import Field

from gramvec._store.folder import ManifestPart

INDEX_FILE = "index.faiss"


class Recall(ManifestPart):
    """Recall@10 against exact search, on other queries than the index was tuned on."""

    known: float
    unknown: float | None  # None for a model without n-grams
    queries: int


class IndexInfo(ManifestPart):
    """The index's FAISS factory string, and how much of it a query searches."""

    type: str
    nprobe: int = Field(ge=0)
    reach: float | None = Field(default=None, ge=1)
    known_reach: float | None = Field(default=None, ge=1)  # for a query that is a row
    candidates: int = Field(ge=1)
    recall: Recall
