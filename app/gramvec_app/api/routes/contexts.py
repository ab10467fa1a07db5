"""The words that a model expects around a word."""

from typing import Annotated

from fastapi import Query

from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.requests import ContextsRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import make_router

router = make_router("Queries")


@router.get("/v1/contexts")
def get_contexts(
    request: Annotated[ContextsRequest, Query()], context: Context
) -> replies.Contexts:
    """The words most likely to stand near a word, with p(context | word)."""
    served = shared.model_for(request, context)
    found = served.model.contexts(request.word, request.k, request.repair)
    contexts: list[replies.Context] = [
        {"word": word, "probability": probability} for word, probability in found
    ]
    return {**shared.look_up(request.word, request.repair, served), "contexts": contexts}
