"""Did-you-mean, from the words of a model or a collection."""

from typing import Annotated

from fastapi import Query

from gramvec_app.api.errors import ApiError
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.runtime.served import Served, ServedCollection
from gramvec_app.api.schemas.collections import Correction, CorrectionRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

router = make_router("Queries")


def _choose(request: CorrectionRequest, context: Context) -> Served:
    if request.model and request.collection:
        raise ApiError(400, "invalid_request", "give model or collection, not both", "collection")
    if request.collection or not (request.model or context.folders.models.current):
        return context.collection(request.collection)
    return context.model(request.model)


def _is_small(request: CorrectionRequest, context: Context) -> bool:
    served = _choose(request, context)
    # A collection is searched once for each doubtful word.
    records = len(served.collection) if isinstance(served, ServedCollection) else 0
    is_short = len(request.text) <= shared.LIGHT_CHARACTERS
    return "correction" in served.warm and is_short and records <= shared.LIGHT_RECORDS


@router.get("/v1/correct")
@light_when(_is_small)
def correct(request: Annotated[CorrectionRequest, Query()], context: Context) -> Correction:
    """Mend, split and join the words of a query."""
    served = _choose(request, context)
    served.warm_up("correction")
    options = request.model_dump(include={"min_confidence"}, exclude_none=True)
    found = served.correct(request.text, **options)
    return {"text": found.text, "changes": json_list(found.changes)}
