"""What the routes of queries have in common."""

from collections.abc import Iterable
from typing import Annotated

import pybase64
from fastapi import Depends, Path

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.served import ServedCollection, ServedModel
from gramvec_app.api.schemas import replies, requests
from gramvec_app.api.transport.context import Context, RequestContext

# Requests within these sizes take about a millisecond at most, and stay on the event loop.
LIGHT_BATCH = 64
LIGHT_QUERIES = 4
LIGHT_RESULTS = 100
LIGHT_CHARACTERS = 100
LIGHT_RECORDS = 50_000  # for a filter or a correction
LIGHT_RECORD_BYTES = 1 << 20


async def _latest(
    name: Annotated[str, Path(title="Collection")], context: Context
) -> ServedCollection:
    await context.folders.catch_up(name)
    return context.collection(name)


# The collection that a route's path names.
NamedCollection = Annotated[ServedCollection, Depends(_latest)]


def no_such_record(id: str) -> ApiError:
    return ApiError(404, "record_not_found", f"no record has the id {id!r:.80}", "id")


def repairs_quickly(
    request: requests.WordOptions, context: RequestContext, texts: Iterable[str]
) -> bool:
    """Say whether any repair of these words or texts is quick enough for the event loop."""
    return not request.repair or (
        "repair" in context.model(request.model).warm and sum(map(len, texts)) <= LIGHT_CHARACTERS
    )


def model_for(request: requests.WordOptions, context: RequestContext) -> ServedModel:
    """Choose the request's model, with what `repair` needs loaded."""
    served = context.model(request.model)
    if request.repair:
        served.warm_up("repair")
    return served


def check_results(count: int, context: RequestContext) -> None:
    """Refuse a batch that could have too many results."""
    if count > context.limits.max_results:
        limit = context.limits.describe("max_results")
        raise ApiError(400, "limit_exceeded", f"queries × k is {count:,}, but {limit}", "k")


def word_info(lookup: gramvec.Lookup, served: ServedModel) -> replies.WordInfo:
    """Describe a query word, and count it in the metrics."""
    metrics.words(served.name, lookup.status).inc()
    info: replies.WordInfo = {
        "word": lookup.word,
        "key": lookup.key,
        "status": lookup.status,
        "coverage": lookup.coverage,
    }
    if lookup.spelling is not None:
        info["spelling"] = lookup.spelling
    if lookup.tokens is not None:
        info["tokens"] = lookup.tokens
    return info


def look_up(word: str, repair: bool, served: ServedModel) -> replies.WordInfo:
    return word_info(served.model.lookup(word, repair), served)


def encode_vector(vector: gramvec.Floats, encoding: str | None) -> gramvec.Floats | str:
    if encoding == "base64":
        return pybase64.b64encode_as_string(vector.astype("<f4", copy=False).tobytes())
    return vector


def scored(found: list[gramvec.Neighbor]) -> list[replies.Neighbor]:
    return [{"word": word, "score": score} for word, score in found]
