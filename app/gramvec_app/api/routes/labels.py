"""The labels that a tuned model gives to texts."""

from typing import Annotated

import orjson
from pydantic import Field
from typing_extensions import TypedDict

from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies, requests
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

# About a millisecond's work.
_LIGHT_COSINES = 20_000

router = make_router("Queries")


class ClassifyRequest(requests.ModelRequest):
    model_config = requests.json_body(texts=["My card has not arrived"], k=3)

    texts: requests.Texts
    k: Annotated[requests.K, Field(description="How many labels to return for each text.")] = 1


class Prediction(TypedDict):
    label: Annotated[str, Field(examples=["card_arrival"])]
    confidence: Annotated[
        float, Field(ge=0, le=1, description="Its chance of being right.", examples=[0.97])
    ]


class Predictions(TypedDict):
    predictions: list[Prediction]


class Classified(TypedDict):
    data: Annotated[orjson.Fragment, replies.sent_as(list[Predictions])]


def _is_small(request: ClassifyRequest, context: Context) -> bool:
    count, labels = len(request.texts), len(context.model(request.model).model.labels)
    is_brief = count * request.k <= shared.LIGHT_RESULTS
    return count <= shared.LIGHT_BATCH and is_brief and count * labels <= _LIGHT_COSINES


@router.post("/v1/classify")
@light_when(_is_small)
def classify(request: ClassifyRequest, context: Context) -> Classified:
    """The likeliest labels of each text, from a model that was tuned on labels."""
    model = context.model(request.model).model
    shared.check_results(len(request.texts) * min(request.k, len(model.labels)), context)
    answers = (
        {"predictions": [{"label": label, "confidence": chance} for label, chance in found]}
        for texts in context.chunks(request.texts, "texts")
        for found in model.classify(texts, request.k)
    )
    return {"data": json_list(answers)}
