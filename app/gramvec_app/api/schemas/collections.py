"""The shapes of the requests to search, correct and write, and of their replies."""

from typing import Annotated, Any, Literal, NotRequired

import orjson
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, FiniteFloat, field_validator
from pydantic_core import to_json
from typing_extensions import TypedDict

from gramvec_app.api.schemas.replies import Fingerprint, sent_as
from gramvec_app.api.schemas.requests import (
    FIRST_ERROR_ONLY,
    Text,
    json_body,
    limit,
    limit_exceeded,
)
from gramvec_app.api.transport.context import current_context

_Value = str | int | FiniteFloat | bool | None
_BOUNDS = ("gt", "gte", "lt", "lte")
_Range = dict[Literal["gt", "gte", "lt", "lte"], str | int | FiniteFloat]

QueryText = Annotated[str, *limit("max_query_length", str)]
Share = Annotated[FiniteFloat, Field(ge=0, le=1)]


def _check_condition(value: Any) -> Any:
    """Check one field's part of a filter. Pydantic would name a union's first type as the cause."""
    values = value if isinstance(value, list) else [value]
    if isinstance(value, dict):
        values = list(value.values())
        if unknown := next((name for name in value if name not in _BOUNDS), None):
            raise ValueError(f"has {unknown!r:.60}, but a range takes only {', '.join(_BOUNDS)}")
    if any(isinstance(each, list | dict) or each != each for each in values):
        raise ValueError("must be a string, a number, a boolean, null, a list of them or a range")
    return value


_Condition = Annotated[
    Any, BeforeValidator(_check_condition, json_schema_input_type=_Value | list[_Value] | _Range)
]
_Conditions = Annotated[
    list[Text],
    FIRST_ERROR_ONLY,
    *limit("max_filter_words", list),
    Field(description="`FIELD=VALUE`, or a bound such as `price>=10`. Values are alternatives."),
]


class HitOptions(BaseModel):
    k: Annotated[int, Field(ge=1), *limit("max_k", int)] = Field(10, description="How many hits.")
    min_score: Share = Field(0.0, description="Leave out hits that score lower.")
    meaning: Share | None = Field(
        None, description="The weight of meaning beside spelling. It is chosen if left out."
    )
    offset: Annotated[int, Field(ge=0), *limit("max_k", int)] = Field(
        0, description="How many of the best hits to pass over."
    )
    group_by: str | None = Field(None, description="Keep one hit for each value of this field.")


class SimilarRequest(HitOptions):
    filter: _Conditions = []


class SearchOptions(HitOptions):
    collection: str | None = Field(None, description="May be left out when one is served.")
    prefix: bool = Field(False, description="The last word may be unfinished, as in a search box.")


class SearchRequest(SearchOptions):
    q: QueryText = Field(description="What to search for.", examples=["sony tv 40"])
    filter: _Conditions = []
    hints: bool = Field(False, description="If nothing is found, look for near misses of `filter`.")


class BatchSearchRequest(SearchOptions):
    model_config = json_body(queries=["sony tv 40", "read a file"], k=3)

    queries: Annotated[list[QueryText], FIRST_ERROR_ONLY, *limit("max_batch", list)]
    filter: dict[str, _Condition] | None = Field(
        None, description="For each field, a value, a list of values to choose from, or a range."
    )

    @field_validator("filter", mode="before")
    @classmethod
    def _check_size(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            count = sum(len(each) if isinstance(each, list) else 1 for each in fields.values())
            if count > current_context.get().limits.max_filter_words:
                raise limit_exceeded(f"has {count:,} values", "max_filter_words")
        return fields


def _check_record(record: dict[str, Any]) -> dict[str, Any]:
    if (size := len(to_json(record))) > current_context.get().limits.max_record_bytes:
        raise limit_exceeded(f"has {size:,} bytes", "max_record_bytes")
    return record


class UpsertRequest(BaseModel):
    model_config = json_body(records=[{"sku": "KDL-40W", "title": "Sony TV"}])

    records: Annotated[
        list[Annotated[dict[str, Any], AfterValidator(_check_record)]],
        FIRST_ERROR_ONLY,
        *limit("max_batch", list),
    ] = Field(description="Whole records. Each replaces the one that has its id, if any.")


class Written(TypedDict):
    added: int
    replaced: int
    deleted: int
    size: Annotated[int, Field(description="The number of records after the write.")]


class Match(TypedDict):
    """A word of a record that answers a word of the query. Spans count Unicode code points."""

    field: Annotated[str, Field(examples=["title"])]
    start: int
    end: Annotated[int, Field(description="Just past the word.", examples=[4])]
    word: Annotated[str, Field(description="As the record has it.", examples=["Sony"])]
    query: Annotated[str, Field(description="As the query has it.", examples=["sony"])]


class Hit(TypedDict):
    id: Annotated[str, Field(examples=["KDL-40W"])]
    score: Annotated[Share, Field(description="Comparable between queries.", examples=[0.71])]
    spelling: Annotated[Share, Field(description="The score by spelling alone.", examples=[0.74])]
    meaning: Annotated[Share | None, Field(description="By meaning alone; null without a model.")]
    record: Annotated[dict[str, Any], Field(examples=[{"sku": "KDL-40W", "title": "Sony 40 TV"}])]
    matches: list[Match]


class Hits(TypedDict):
    hits: Annotated[orjson.Fragment, sent_as(list[Hit]), Field(description="Best first.")]
    corrected: Annotated[str | None, Field(description="The query as searched, if it was mended.")]
    meaning: Annotated[Share, Field(description="The weight that meaning had in the scores.")]


class Answered(TypedDict):
    collection: Annotated[str, Field(examples=["products"])]
    fingerprint: Fingerprint


class SearchReply(Answered, Hits):
    hints: NotRequired[
        Annotated[list[str], Field(description="Values that differ from a filter's in case.")]
    ]


class BatchSearchReply(Answered):
    data: Annotated[orjson.Fragment, sent_as(list[Hits])]


class HeldModel(TypedDict):
    fingerprint: Fingerprint
    dim: Annotated[int, Field(examples=[100])]
    words: Annotated[int, Field(description="The vocabulary's size.", examples=[50000])]


class CollectionCard(TypedDict):
    id: Annotated[str, Field(examples=["products"])]
    object: Literal["collection"]
    created: Annotated[int, Field(description="Unix time.")]
    fingerprint: Fingerprint
    origin: Annotated[Fingerprint, Field(description="Its fingerprint before any write.")]
    writable: Annotated[bool, Field(description="Whether this server takes writes.")]
    size: Annotated[int, Field(description="The number of records.", examples=[50000])]
    fields: Annotated[list[str], Field(description="Those searched.", examples=[["title"]])]
    columns: Annotated[list[str], Field(description="All fields.", examples=[["sku", "title"]])]
    id_field: Annotated[str | None, Field(description="Without one, ids are row numbers.")]
    model: Annotated[HeldModel | None, Field(description="Without one, only spelling counts.")]
    examples: Annotated[list[str], Field(description="A few records' texts to try.")]


class CollectionList(TypedDict):
    object: Literal["list"]
    data: list[CollectionCard]


class CorrectionRequest(BaseModel):
    text: QueryText = Field(examples=["newyork timse"])
    model: str | None = Field(None, description="Correct to this model's words.")
    collection: str | None = Field(
        None,
        description="Correct to this collection's words instead. With neither, the only model "
        "answers, or the only collection if no model is served.",
    )
    min_confidence: Share | None = Field(
        None, description="Make only changes this likely to be right; by default 0.4."
    )


class Change(TypedDict):
    """A replacement for a span of the text that was sent, counted in Unicode code points."""

    start: Annotated[int, Field(examples=[8])]
    end: Annotated[int, Field(description="Just past the span.", examples=[13])]
    replacement: Annotated[str, Field(examples=["times"])]
    confidence: Annotated[Share, Field(description="Its chance of being right.", examples=[0.97])]


class Correction(TypedDict):
    text: Annotated[str, Field(description="With the changes made.", examples=["new york times"])]
    changes: Annotated[orjson.Fragment, sent_as(list[Change]), Field(description="Left to right.")]
