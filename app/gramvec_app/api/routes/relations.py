"""The cosine of two words or texts, analogies, and the words expected around a word."""

from typing import Annotated

import numpy as np
from fastapi import Query

import gramvec
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.requests import (
    AnalogyRequest,
    ContextsRequest,
    SimilarityRequest,
    TextSimilarityRequest,
)
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import light_when, make_router

_RANDOM_TEXTS = 100
# Longer random texts all come near the corpus's mean, as real texts, which have topics, do not.
_MOST_RANDOM_WORDS = 20
_UNRELATED_QUANTILES = 0.05, 0.95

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


@router.post("/v1/similarity")
def compare_texts(request: TextSimilarityRequest, context: Context) -> replies.TextSimilarity:
    """The cosine of two texts, and the range in which unrelated texts mostly score."""
    model = shared.model_for(request, context).model
    a, b = (model.embeddings([text], repair=request.repair) for text in (request.a, request.b))
    [first], [second] = gramvec.unit(a.vectors), gramvec.unit(b.vectors)
    by_chance = _random_texts(model, b.tokens) @ first, _random_texts(model, a.tokens) @ second
    low, high = np.quantile(by_chance, _UNRELATED_QUANTILES).clip(-1, 1).tolist()
    return {"score": float(np.clip(first @ second, -1, 1)), "unrelated": {"low": low, "high": high}}


def _random_texts(model: gramvec.Model, length: int) -> gramvec.Floats:
    """Make the unit vectors of texts of `length` words, drawn by Zipf's law with a fixed seed."""
    words, shape = model.words, (_RANDOM_TEXTS, min(length, _MOST_RANDOM_WORDS))
    ranks = ((len(words) + 1) ** np.random.default_rng(0).random(shape)).astype(int) - 1
    texts = [" ".join(words[rank] for rank in row) for row in ranks.tolist()]
    return gramvec.unit(model.embed(texts))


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
