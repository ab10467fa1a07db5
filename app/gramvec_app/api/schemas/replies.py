"""The shapes of replies. They check the handlers' types and become the OpenAPI schemas."""

from typing import Annotated, Any, Literal, NotRequired

import orjson
from pydantic import Field, GetPydanticSchema
from typing_extensions import TypedDict

from gramvec import Floats, Ngram, Status


def sent_as(kind: Any) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, describe: describe(kind))


Vector = Annotated[Floats, sent_as(list[float]), Field(examples=[[0.12, -0.4, 0.07]])]
EncodedVector = Annotated[
    Floats | str | orjson.Fragment,
    sent_as(list[float] | str),
    Field(description="Numbers, or base64 of little-endian float32.", examples=[[0.12, -0.4]]),
]
Cosine = Annotated[float, Field(ge=-1, le=1, description="A cosine.", examples=[0.83])]
Fingerprint = Annotated[str, Field(examples=["9c1185a5c5e9fc54"])]


class WordInfo(TypedDict):
    """How a word's vector was obtained."""

    word: Annotated[str, Field(description="As it was sent.", examples=["Goverment"])]
    key: Annotated[str, Field(description="The form looked up.", examples=["goverment"])]
    status: Annotated[Status, Field(examples=["composed"])]
    coverage: Annotated[
        float, Field(description="The share of its n-grams seen in training.", examples=[0.77])
    ]
    spelling: NotRequired[
        Annotated[str, Field(description="The word that `repair` chose.", examples=["government"])]
    ]
    tokens: NotRequired[
        Annotated[list[str], Field(description="Present if it was answered as a text of these.")]
    ]


class WordVector(WordInfo):
    vector: EncodedVector


class WordVectors(TypedDict):
    data: Annotated[orjson.Fragment, sent_as(list[WordVector])]


class Composition(WordInfo):
    vector: Vector
    ngrams: list[Ngram]


class Neighbor(TypedDict):
    word: Annotated[str, Field(examples=["government"])]
    score: Cosine


class WordNeighbors(WordInfo):
    neighbors: list[Neighbor]


class PointNeighbors(TypedDict):
    """The answer to a text or a vector. The status is `empty` if its vector is zero."""

    status: Literal["composed", "empty"]
    neighbors: list[Neighbor]


class SumNeighbors(PointNeighbors):
    """The answer to `positive` and `negative`."""

    positive: Annotated[orjson.Fragment, sent_as(list[WordInfo])]
    negative: Annotated[orjson.Fragment, sent_as(list[WordInfo])]


class BatchNeighbors(TypedDict):
    data: Annotated[orjson.Fragment, sent_as(list[WordNeighbors | SumNeighbors | PointNeighbors])]


class Similarity(TypedDict):
    score: Cosine
    a: WordInfo
    b: WordInfo


class Cosines(TypedDict):
    low: Cosine
    high: Cosine


class TextSimilarity(TypedDict):
    score: Cosine
    unrelated: Annotated[Cosines, Field(description="What these texts score with random ones.")]


class Analogy(TypedDict):
    neighbors: list[Neighbor]
    a: WordInfo
    b: WordInfo
    c: WordInfo


class Context(TypedDict):
    word: Annotated[str, Field(examples=["federal"])]
    probability: Annotated[float, Field(examples=[0.012])]


class Contexts(WordInfo):
    contexts: list[Context]


class Tokens(TypedDict):
    tokens: Annotated[list[str], Field(examples=[["new", "york's", "cafés"]])]


class Embedding(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: EncodedVector
    empty: Annotated[
        bool, Field(description="No token had a vector, so this one is zero.", examples=[False])
    ]


class Usage(TypedDict):
    prompt_tokens: int
    total_tokens: int


class Embeddings(TypedDict):
    object: Literal["list"]
    model: Annotated[str, Field(examples=["en"])]
    data: Annotated[orjson.Fragment | list[Embedding], sent_as(list[Embedding])]
    usage: Usage


class ModelCard(TypedDict):
    id: Annotated[str, Field(examples=["en"])]
    object: Literal["model"]
    created: Annotated[int, Field(description="Unix time.")]
    owned_by: Literal["gramvec"]
    fingerprint: Fingerprint
    dim: Annotated[int, Field(examples=[100])]
    words: Annotated[int, Field(description="The vocabulary's size.", examples=[50000])]
    tokenizer: Annotated[str, Field(examples=["unicode"])]
    settings: Annotated[dict[str, Any], Field(description="How it was trained.")]
    index: Annotated[dict[str, Any], Field(description="The index's type and measured recall.")]
    examples: Annotated[list[str], Field(description="A few fairly common words to try.")]
    labels: Annotated[list[str], Field(description="What `/v1/classify` answers, if it was tuned.")]


class ModelList(TypedDict):
    object: Literal["list"]
    data: list[ModelCard]


class Health(TypedDict):
    status: Literal["ok"]


class ErrorDetail(TypedDict):
    message: Annotated[str, Field(examples=["word is required"])]
    type: Annotated[str, Field(examples=["invalid_request_error"])]
    param: Annotated[str | None, Field(description="The field at fault.", examples=["word"])]
    code: Annotated[str, Field(examples=["invalid_request"])]


class ErrorReply(TypedDict):
    error: ErrorDetail
