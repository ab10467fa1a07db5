"""Relations between words: the cosine of two, analogies, and the words expected around one."""

from typing import Annotated

from fastapi import Query

from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.requests import AnalogyRequest, ContextsRequest, SimilarityRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import light_when, make_router

router = make_router("Queries")


def _uses_index(request: AnalogyRequest, context: Context) -> bool:
    is_small = request.k <= shared.LIGHT_RESULTS and not request.exact
    return is_small and shared.repairs_quickly(request, context, [request.a, request.b, request.c])


@router.get("/v1/similarity")
@light_when(
    lambda request, context: shared.repairs_quickly(request, context, [request.a, request.b])
)
def get_similarity(
    request: Annotated[SimilarityRequest, Query()], context: Context
) -> replies.Similarity:
    """The cosine of two words; 0 if either is `empty`."""
    served = shared.model_for(request, context)
    score = served.model.similarity(request.a, request.b, request.repair)
    a, b = (shared.look_up(word, request.repair, served) for word in (request.a, request.b))
    return {"score": score, "a": a, "b": b}


@router.get("/v1/analogy")
@light_when(_uses_index)
def solve_analogy(request: Annotated[AnalogyRequest, Query()], context: Context) -> replies.Analogy:
    """`a` is to `b` as `c` is to what? There is no answer if one of them is `empty`."""
    served, words = shared.model_for(request, context), (request.a, request.b, request.c)
    found = served.model.analogy(*words, request.k, request.exact, request.repair)
    a, b, c = (shared.look_up(word, request.repair, served) for word in words)
    return {"neighbors": shared.scored(found), "a": a, "b": b, "c": c}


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
