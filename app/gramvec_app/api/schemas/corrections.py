"""The shapes of a request for a correction, and of its reply."""

from typing import Annotated

import orjson
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from gramvec_app.api.schemas.collections import QueryText, Share
from gramvec_app.api.schemas.replies import sent_as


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
