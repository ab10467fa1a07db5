"""The shapes of the requests to search and to correct, and of their replies."""

from typing import Annotated, Any, Literal

import orjson
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, field_validator
from typing_extensions import TypedDict

from gramvec_app.api.schemas.replies import Fingerprint, sent_as
from gramvec_app.api.schemas.requests import FIRST_ERROR_ONLY, STRICT, Text, limit, limit_exceeded
from gramvec_app.api.transport.context import current_context

_Value = str | int | FiniteFloat | bool
_FILTER = "A record must have, in each field that is named, one of the values given for it."

QueryText = Annotated[str, *limit("max_query_length", str)]
Share = Annotated[FiniteFloat, Field(ge=0, le=1)]


def _listed_values(value: Any) -> Any:
    """Make a list of one field's values. Pydantic would name a union's first type as the cause."""
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str | int | float) for each in values):
        raise ValueError("must be a string, a number, a boolean or a list of them")
    return values


class SearchOptions(BaseModel):
    collection: str | None = Field(None, description="May be left out when one is served.")
    k: Annotated[int, Field(ge=1), *limit("max_k", int)] = Field(10, description="How many hits.")
    min_score: Share = Field(0.0, description="Leave out hits that score lower.")
    meaning: Share | None = Field(
        None, description="The weight of meaning beside spelling. It is chosen if left out."
    )


class SearchRequest(SearchOptions):
    q: QueryText = Field(description="What to search for.", examples=["sony tv 40"])
    filter: Annotated[list[Text], FIRST_ERROR_ONLY, *limit("max_filter_words", list)] | None = (
        Field(None, description=f"`FIELD=VALUE`. {_FILTER}")
    )


class BatchSearchRequest(SearchOptions):
    model_config = STRICT | {
        "json_schema_extra": {"examples": [{"queries": ["sony tv 40", "read a file"], "k": 3}]}
    }

    queries: Annotated[list[QueryText], FIRST_ERROR_ONLY, *limit("max_batch", list)]
    filter: (
        dict[
            str,
            Annotated[
                list[_Value],
                FIRST_ERROR_ONLY,
                BeforeValidator(_listed_values, json_schema_input_type=_Value | list[_Value]),
            ],
        ]
        | None
    ) = Field(None, description=_FILTER)

    @field_validator("filter", mode="before")
    @classmethod
    def _check_size(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            count = sum(len(each) if isinstance(each, list) else 1 for each in fields.values())
            if count > current_context.get().limits.max_filter_words:
                raise limit_exceeded(f"has {count:,} values", "max_filter_words")
        return fields


class Hit(TypedDict):
    id: Annotated[str, Field(examples=["KDL-40W"])]
    score: Annotated[Share, Field(description="Comparable between queries.", examples=[0.71])]
    spelling: Annotated[Share, Field(description="The score by spelling alone.", examples=[0.74])]
    meaning: Annotated[Share | None, Field(description="By meaning alone; null without a model.")]
    record: Annotated[dict[str, Any], Field(examples=[{"sku": "KDL-40W", "title": "Sony 40 TV"}])]


class Hits(TypedDict):
    hits: Annotated[orjson.Fragment, sent_as(list[Hit]), Field(description="Best first.")]


class _Answered(TypedDict):
    collection: Annotated[str, Field(examples=["products"])]
    fingerprint: Fingerprint


class SearchReply(_Answered, Hits):
    pass


class BatchSearchReply(_Answered):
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
        None, description="Make only changes this likely to be right; by default 0.5."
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
