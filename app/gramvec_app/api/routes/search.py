"""Searching a collection, for one query or a batch."""

from collections.abc import Iterator
from typing import Annotated

import orjson
from fastapi import Query

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.filters import parse_filter
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.served import ServedCollection
from gramvec_app.api.schemas import collections as schemas
from gramvec_app.api.schemas.collections import BatchSearchRequest, SearchRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

# Without a filter, a search reads only the short lists of its n-grams.
_LIGHT_UNFILTERED_RECORDS = 1_000_000
_LIGHT_RECORD_BYTES = 1 << 20
# A batch is searched in runs, between which its work can be stopped.
_QUERIES_AT_ONCE, _RECORD_BYTES_AT_ONCE = 16, 8 << 20

router = make_router("Queries")


def _is_small(
    request: SearchRequest | BatchSearchRequest, queries: list[str], context: Context
) -> bool:
    served = context.collection(request.collection)
    most_records = shared.LIGHT_RECORDS if request.filter else _LIGHT_UNFILTERED_RECORDS
    return (
        len(served.collection) <= most_records
        and len(queries) <= shared.LIGHT_QUERIES
        and sum(map(len, queries)) <= shared.LIGHT_CHARACTERS
        and len(queries) * request.k <= shared.LIGHT_RESULTS
        and len(queries) * served.most_bytes(request.k) <= _LIGHT_RECORD_BYTES
    )


def _collection_for(request: schemas.SearchOptions, context: Context) -> ServedCollection:
    """Choose the collection, unless one query's records, which are read at once, might not fit."""
    served, limits = context.collection(request.collection), context.limits
    if served.most_bytes(request.k) > limits.max_reply_bytes:
        largest = served.most_bytes(1)
        message = (
            f"k must be at most {limits.max_reply_bytes // largest:,} here, because a record has "
            f"up to {largest:,} bytes; {limits.describe('max_reply_bytes')}"
        )
        raise ApiError(400, "limit_exceeded", message, "k")
    return served


@router.get("/v1/search")
@light_when(lambda request, context: _is_small(request, [request.q], context))
def search(request: Annotated[SearchRequest, Query()], context: Context) -> schemas.SearchReply:
    """The records of a collection that best match a query."""
    served = _collection_for(request, context)
    hits = served.collection.search(
        request.q,
        request.k,
        filter=parse_filter(request.filter),
        min_score=request.min_score,
        meaning=request.meaning,
    )
    encoded = _encode(hits, served)
    return {"collection": served.name, "fingerprint": served.fingerprint, "hits": encoded}


@router.post("/v1/search")
@light_when(lambda request, context: _is_small(request, request.queries, context))
def search_batch(request: BatchSearchRequest, context: Context) -> schemas.BatchSearchReply:
    """The best records for each query, in order."""
    served = _collection_for(request, context)
    shared.check_results(len(request.queries) * min(request.k, len(served.collection)), context)
    data = json_list(_answer_each(request, served, context))
    return {"collection": served.name, "fingerprint": served.fingerprint, "data": data}


def _answer_each(
    request: BatchSearchRequest, served: ServedCollection, context: Context
) -> Iterator[schemas.Hits]:
    fitting = max(_RECORD_BYTES_AT_ONCE // served.most_bytes(request.k), 1)
    for queries in context.chunks(request.queries, "queries", min(fitting, _QUERIES_AT_ONCE)):
        # Requests are the unit of parallel work.
        found = served.collection.search_many(
            queries,
            request.k,
            filter=request.filter,
            min_score=request.min_score,
            meaning=request.meaning,
            threads=1,
        )
        yield from (schemas.Hits(hits=_encode(hits, served)) for hits in found)


def _encode(hits: "list[gramvec.Hit]", served: ServedCollection) -> orjson.Fragment:
    """Encode one query's hits, and count it in the metrics."""
    metrics.searches(served.name, "found" if hits else "none").inc()
    return json_list(hits)
