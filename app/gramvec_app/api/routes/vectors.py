"""Words' vectors: one, a batch, or one taken apart into its n-grams."""

import math
from typing import Annotated

from fastapi import Query

import gramvec
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.runtime.served import ServedModel
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.requests import (
    VectorOptions,
    VectorRequest,
    VectorsRequest,
    WordRequest,
)
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

router = make_router("Queries")


def _has_few_words(request: VectorsRequest, context: Context) -> bool:
    most = shared.LIGHT_QUERIES if request.repair else shared.LIGHT_BATCH
    return len(request.words) <= most and shared.repairs_quickly(request, context, request.words)


def _has_short_word(request: WordRequest, context: Context) -> bool:
    is_short = len(request.word) <= shared.LIGHT_CHARACTERS
    return is_short and shared.repairs_quickly(request, context, [request.word])


@router.get("/v1/vector")
@light_when(lambda request, context: shared.repairs_quickly(request, context, [request.word]))
def get_vector(request: Annotated[VectorRequest, Query()], context: Context) -> replies.WordVector:
    """A word's vector, at fastText's scale. An `empty` word gets zeros."""
    served = shared.model_for(request, context)
    return _word_vector(served.model.lookup(request.word, request.repair), request, served)


@router.post("/v1/vectors")
@light_when(_has_few_words)
def get_vectors(request: VectorsRequest, context: Context) -> replies.WordVectors:
    """One vector for each word, in order."""
    served = shared.model_for(request, context)
    most = shared.LIGHT_QUERIES if request.repair else math.inf  # A repair is slow.
    chunks = context.chunks(request.words, "words", most)
    lookups = (each for words in chunks for each in served.model.lookups(words, request.repair))
    return {"data": json_list(_word_vector(lookup, request, served) for lookup in lookups)}


@router.get("/v1/compose")
@light_when(_has_short_word)
def compose(request: Annotated[WordRequest, Query()], context: Context) -> replies.Composition:
    """The vector from n-grams alone, also for a known word. `repair` only adds `spelling`."""
    served = shared.model_for(request, context)
    composed = served.model.compose(request.word)
    info = shared.look_up(request.word, False, served)
    if request.repair and (spelling := served.model.lookup(request.word, True).spelling):
        info["spelling"] = spelling
    return {**info, "vector": composed.vector, "ngrams": composed.ngrams}


def _word_vector(
    lookup: gramvec.Lookup, request: VectorOptions, served: ServedModel
) -> replies.WordVector:
    vector = gramvec.unit(lookup.vector[None])[0] if request.normalize else lookup.vector
    encoded = shared.encode_vector(vector, request.encoding_format)
    return {**shared.word_info(lookup, served), "vector": encoded}
