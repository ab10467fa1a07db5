"""How a model splits a text."""

from typing import Annotated

from fastapi import Query

from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.requests import TokensRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import light_when, make_router

router = make_router("Queries")


@router.get("/v1/tokenize")
@light_when(lambda request, context: len(request.text) <= shared.LIGHT_CHARACTERS)
def tokenize(request: Annotated[TokensRequest, Query()], context: Context) -> replies.Tokens:
    """The keys that `/v1/embeddings` would look up for a text."""
    return {"tokens": context.model(request.model).model.tokenize(request.text)}
