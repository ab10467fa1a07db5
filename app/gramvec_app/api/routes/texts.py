"""Texts' vectors, as OpenAI's clients expect them, and the tokens that they are made from."""

import itertools
import math
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
import orjson
from fastapi import Query

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.requests import EmbeddingsRequest, PostedTokensRequest, TokensRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

_TINY = np.finfo(np.float32).tiny

router = make_router("Queries")


def _has_few_texts(request: EmbeddingsRequest, context: Context) -> bool:
    texts = request.input
    return len(texts) <= shared.LIGHT_BATCH and shared.repairs_quickly(request, context, texts)


@router.post("/v1/embeddings")
@light_when(_has_few_texts)
def create_embeddings(request: EmbeddingsRequest, context: Context) -> replies.Embeddings:
    """One vector for each text, as OpenAI's clients expect it."""
    served = shared.model_for(request, context)
    model = served.model
    if request.dimensions not in (None, model.dim):
        message = (
            f"dimensions must be {model.dim} or left out, because this model's vectors cannot be "
            "shortened; for fewer, train one with a smaller --dim"
        )
        raise ApiError(400, "dimensions_not_supported", message, "dimensions")
    if not context.capacity.is_heavy(context):
        vectors, tokens = model.embeddings(request.input, request.pooling, request.repair)
        data: list[replies.Embedding] | orjson.Fragment = _items(vectors, request)
    else:
        chunks = context.chunks(request.input, "input", repair=request.repair)
        parts = [model.embeddings(texts, request.pooling, request.repair) for texts in chunks]
        vectors = np.concatenate([part.vectors for part in parts])
        tokens, size = sum(part.tokens for part in parts), shared.LIGHT_BATCH
        # A few at a time, so that a reply past its limit is given up early.
        batches = (_items(vectors[n : n + size], request, n) for n in range(0, len(vectors), size))
        data = json_list(itertools.chain.from_iterable(batches))
    usage: replies.Usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return {"object": "list", "model": served.name, "data": data, "usage": usage}


def _items(
    vectors: gramvec.Floats, request: EmbeddingsRequest, first_index: int = 0
) -> list[replies.Embedding]:
    lengths = _measure(vectors, request.normalize)
    if request.encoding_format == "base64":
        encoded: Iterable[Any] = [shared.encode_vector(vector, "base64") for vector in vectors]
    else:
        encoded = map(orjson.Fragment, gramvec.json_arrays(vectors))
    return [
        {"object": "embedding", "index": first_index + n, "embedding": row, "empty": not lengths[n]}
        for n, row in enumerate(encoded)
    ]


def _measure(vectors: gramvec.Floats, normalize: bool) -> list[float]:
    """Return the rows' lengths, and scale them in place. `gramvec.unit` would measure again."""
    if len(vectors) == 1:
        # NumPy's steps for a matrix would add a tenth to the commonest request.
        length = math.sqrt(np.vdot(vectors, vectors))
        if normalize and length:
            vectors /= length
        return [length]
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    if normalize:
        vectors /= np.maximum(lengths, _TINY)[:, None]
    return list(lengths.tolist())


@router.get("/v1/tokenize")
@light_when(lambda request, context: len(request.text) <= shared.LIGHT_CHARACTERS)
def tokenize(request: Annotated[TokensRequest, Query()], context: Context) -> replies.Tokens:
    """The keys that `/v1/embeddings` would look up for a text."""
    return {"tokens": context.model(request.model).model.tokenize(request.text)}


@router.post("/v1/tokenize")
def tokenize_long(request: PostedTokensRequest, context: Context) -> replies.Tokens:
    """The same, for a text that is too long for a URL."""
    return tokenize(request, context)
