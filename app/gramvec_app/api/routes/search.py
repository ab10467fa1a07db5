"""Searching a collection, for one query, for a batch, or for records like one of its own."""

from collections.abc import Iterator
from typing import Annotated, Any, cast

from fastapi import Query

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.filters import parse_filter
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.served import ServedCollection
from gramvec_app.api.schemas import collections as schemas
from gramvec_app.api.schemas.collections import BatchSearchRequest, SearchRequest, SimilarRequest
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

# Without a filter, a search reads only the short lists of its n-grams.
_LIGHT_UNFILTERED_RECORDS = 1_000_000
# A range, a null, `hints` or `group_by` may read every record, at about a microsecond each.
_LIGHT_SCANNED_RECORDS = 1000
# A batch is searched in runs, between which its work can be stopped.
_QUERIES_AT_ONCE, _RECORD_BYTES_AT_ONCE = 16, 8 << 20

_Request = SearchRequest | BatchSearchRequest | SimilarRequest

router = make_router("Queries")


def _is_small(
    request: SearchRequest | BatchSearchRequest, queries: list[str], context: Context
) -> bool:
    served = context.collection(request.collection)
    size, most_records = len(served.collection), _LIGHT_UNFILTERED_RECORDS
    if conditions := _filter_of(request, served):
        scans = _scans(conditions) or getattr(request, "hints", False)
        most_records = _LIGHT_SCANNED_RECORDS if scans else shared.LIGHT_RECORDS
    return (
        size <= (_LIGHT_SCANNED_RECORDS if request.group_by else most_records)
        and len(queries) <= shared.LIGHT_QUERIES
        and sum(map(len, queries)) <= shared.LIGHT_CHARACTERS
        and len(queries) * (request.offset + request.k) <= shared.LIGHT_RESULTS
        and len(queries) * served.most_bytes(request.k) <= shared.LIGHT_RECORD_BYTES
    )


def _scans(conditions: gramvec.Filter) -> bool:
    """Tell whether a filter has a range or a null, whose first use reads every record."""
    return any(
        isinstance(each, dict) or None in (each if isinstance(each, list) else [each])
        for each in conditions.values()
    )


@router.get("/v1/search")
@light_when(lambda request, context: _is_small(request, [request.q], context))
def search(request: Annotated[SearchRequest, Query()], context: Context) -> schemas.SearchReply:
    """The records of a collection that best match a query."""
    served = context.collection(request.collection)
    options = _options(request, served, context)
    hits = served.collection.search(request.q, **options)
    reply = _reply(hits, served)
    if request.hints:
        reply["hints"] = [] if hits else served.collection.filter_hints(options["filter"])
    return reply


@router.post("/v1/search")
@light_when(lambda request, context: _is_small(request, request.queries, context))
def search_batch(request: BatchSearchRequest, context: Context) -> schemas.BatchSearchReply:
    """The best records for each query, in order."""
    served = context.collection(request.collection)
    ranked = min(request.offset + request.k, len(served.collection))
    shared.check_results(len(request.queries) * ranked, context)
    return {**_source(served), "data": json_list(_answer_each(request, served, context))}


@router.get("/v1/collections/{name:text}/records/{id:text}/similar")
def get_similar(
    id: str,
    request: Annotated[SimilarRequest, Query()],
    served: shared.NamedCollection,
    context: Context,
) -> schemas.SearchReply:
    """The records most like the one with an id, without itself."""
    if served.collection.get(id) is None:
        raise shared.no_such_record(id)
    hits = served.collection.similar(id, **_options(request, served, context))
    return _reply(hits, served)


def _answer_each(
    request: BatchSearchRequest, served: ServedCollection, context: Context
) -> Iterator[schemas.Hits]:
    options = _options(request, served, context)
    options["filter"] = served.collection.select(options["filter"])
    fitting = max(_RECORD_BYTES_AT_ONCE // served.most_bytes(request.k), 1)
    for queries in context.chunks(request.queries, "queries", min(fitting, _QUERIES_AT_ONCE)):
        # Requests are the unit of parallel work.
        found = served.collection.search_many(queries, **options, threads=1)
        yield from (_encode(hits, served) for hits in found)


def _options(request: _Request, served: ServedCollection, context: Context) -> dict[str, Any]:
    """Make a search's arguments, unless its records, which are read at once, might not fit."""
    limits = context.limits
    if served.most_bytes(request.k) > limits.max_reply_bytes:
        largest = served.most_bytes(1)
        message = (
            f"k must be at most {limits.max_reply_bytes // largest:,} here, because a record has "
            f"up to {largest:,} bytes; {limits.describe('max_reply_bytes')}"
        )
        raise ApiError(400, "limit_exceeded", message, "k")
    options = request.model_dump(exclude={"collection", "q", "queries", "filter", "hints"})
    return {**options, "filter": _filter_of(request, served)}


def _filter_of(request: _Request, served: ServedCollection) -> gramvec.Filter | None:
    if isinstance(request, BatchSearchRequest):
        return request.filter
    return parse_filter(request.filter, served.collection.columns)


def _reply(hits: gramvec.Hits, served: ServedCollection) -> schemas.SearchReply:
    return cast(schemas.SearchReply, {**_source(served), **_encode(hits, served)})


def _source(served: ServedCollection) -> schemas.Answered:
    return {"collection": served.name, "fingerprint": served.fingerprint}


def _encode(hits: gramvec.Hits, served: ServedCollection) -> schemas.Hits:
    """Encode one query's hits, and count it in the metrics."""
    metrics.searches(served.name, "found" if hits else "none").inc()
    return {"hits": json_list(hits), "corrected": hits.corrected, "meaning": hits.meaning}
