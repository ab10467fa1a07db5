"""Reading, adding, replacing and deleting a collection's records."""

import copy
from collections.abc import Callable
from typing import Any

from fastapi import Response

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.logs import log
from gramvec_app.api.schemas.collections import UpsertRequest, Written
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import encode_reply
from gramvec_app.api.transport.routing import light_when, make_router

router = make_router("Records")


@router.post("/v1/collections/{name:text}/records")
async def upsert_records(
    request: UpsertRequest, served: shared.NamedCollection, context: Context
) -> Written:
    """Add records, or replace those with the same ids. Either all are stored, or none."""
    if context.folders.writable and served.id_field is None:
        message = f"{served.name} numbers its records; to write to it, index it again with --id"
        raise ApiError(400, "invalid_request", message, "collection")
    return await _write(served.name, context, lambda into: into.upsert(request.records, threads=1))


@router.get("/v1/collections/{name:text}/records/{id:text}", response_model=dict[str, Any])
@light_when(lambda id, served, context: served.most_bytes(1) <= shared.LIGHT_RECORD_BYTES)
def get_record(id: str, served: shared.NamedCollection, context: Context) -> Response:
    """The record with an id."""
    if (record := served.collection.get(id)) is None:
        raise shared.no_such_record(id)
    return Response(encode_reply(record, context.limits), media_type="application/json")


@router.delete("/v1/collections/{name:text}/records/{id:text}")
async def delete_record(id: str, served: shared.NamedCollection, context: Context) -> Written:
    """Delete the record with an id."""
    written = await _write(served.name, context, lambda collection: collection.delete([id]))
    if not written["deleted"]:
        raise shared.no_such_record(id)
    return written


async def _write(
    name: str, context: Context, change: Callable[[gramvec.Collection], gramvec.WriteReport]
) -> Written:
    folders = context.folders
    if not folders.writable:
        raise ApiError(403, "read_only", "this server is read-only; start it with --writable")
    try:
        # Through a copy, as requests in flight keep to the version that they began with.
        report = await context.capacity.run_write(
            context, lambda: change(copy.copy(folders.collections.choose(name).collection))
        )
    except gramvec.GramvecError as error:
        is_servers = isinstance(error, gramvec.ResourceError | gramvec.ModelError)
        if not (is_servers or isinstance(error.__context__, OSError)):
            raise ApiError(400, "invalid_record", str(error), "records") from None
        # Only the log gets this message, which names the server's files.
        log("write_failed", "error", model=name, message=str(error))
        message = "the collection is busy, damaged or out of disk space; see the server's log"
        raise ApiError(503, "write_failed", message) from None
    for outcome in ("added", "replaced", "deleted"):
        metrics.records.labels(name, outcome).inc(getattr(report, outcome))
    # The reply's header names a version that holds the write.
    await folders.catch_up(name)
    context.used.clear()
    context.collection(name)
    return Written(
        added=report.added, replaced=report.replaced, deleted=report.deleted, size=report.size
    )
