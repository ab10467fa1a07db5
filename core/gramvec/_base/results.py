"""What queries return."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from gramvec._base.arrays import Floats

# What `correct` asks of a change by default.
# A little under even odds, as a missed suggestion costs more than an idle one.
MIN_CONFIDENCE = 0.4

Status = Literal["known", "composed", "repaired", "empty"]
Pooling = Literal["centered", "mean", "sif", "weighted"]


def _restore(result: object, state: tuple[None, dict[str, Any]]) -> None:
    """Unpickle a result. Those of release 0.2.0 have no `tokens`."""
    for name, value in ({"tokens": None} | state[1]).items():
        setattr(result, name, value)


@dataclass(slots=True, eq=False)
class Lookup:
    """A word's vector and how it was obtained.

    `key` is the word after normalising. `coverage` is the share of its n-grams that occur in the
    vocabulary, and 1 for a known word. `spelling` is the vocabulary word that a repair drew on.

    `tokens` is None for a word. A query of several tokens is answered as a text: `tokens` lists
    them, `key` and `spelling` have spaces between them, `vector` is that of `embed`, and `coverage`
    is the mean of theirs.
    """

    word: str
    key: str
    status: Status
    coverage: float
    vector: Floats
    spelling: str | None = None
    tokens: list[str] | None = None

    __setstate__ = _restore


@dataclass(slots=True, frozen=True)
class Ngram:
    """One of a word's n-grams, and whether it was `seen` in the vocabulary.

    `share` is the n-gram's part of the vector, measured along it. Shares sum to 1.
    """

    ngram: str
    seen: bool
    share: float


@dataclass(slots=True, eq=False)
class Composition:
    """A word's vector from its n-grams alone. `status` and `tokens` are a plain lookup's."""

    word: str
    key: str
    status: Status
    coverage: float
    vector: Floats
    ngrams: list[Ngram]
    tokens: list[str] | None = None

    __setstate__ = _restore


@dataclass(slots=True, frozen=True)
class WriteReport:
    """How many records a write added, replaced and deleted, and the `size` that it left."""

    added: int
    replaced: int
    deleted: int
    size: int


@dataclass(slots=True, frozen=True)
class Change:
    """A `replacement` for `text[start:end]` of the given text, and its chance of being right."""

    start: int
    end: int
    replacement: str
    confidence: float


@dataclass(slots=True, frozen=True)
class Correction:
    """A corrected text, and the changes that made it, from left to right."""

    text: str
    changes: list[Change]


class Embeddings(NamedTuple):
    """A vector for each text, and the number of tokens in all the texts."""

    vectors: Floats
    tokens: int


class Neighbor(NamedTuple):
    """A word near a query, with their cosine."""

    word: str
    score: float


class Context(NamedTuple):
    """A word that is likely to stand near another, with p(context | word)."""

    word: str
    probability: float


class Prediction(NamedTuple):
    """A label for a text, and its chance of being right."""

    label: str
    confidence: float


@dataclass(slots=True)
class Match:
    """A `word` of a record that answers the typed word `query`: `text[start:end]` of a field."""

    field: str
    start: int
    end: int
    word: str
    query: str


@dataclass(slots=True, frozen=True)
class Hit:
    """A record that a search found, and the words in it that matched.

    `score` is a weighted mean of `spelling` and `meaning`, and all three run from 0 to 1.
    `meaning` is None in a collection without a model.
    """

    id: str
    score: float
    spelling: float
    meaning: float | None
    record: dict[str, Any]
    matches: tuple[Match, ...] = ()

    def __setstate__(self, state: list[Any]) -> None:
        """Unpickle a hit. Those of release 0.3.0 have no `matches`."""
        Hit.__init__(self, *state)


class Hits(list[Hit]):
    """The hits of a search, best first.

    Attributes:
        corrected: The query as it was searched for if a typo was mended, and otherwise None.
        meaning: The weight that meaning had in the scores.
    """

    corrected: str | None = None
    meaning: float = 0.0
