"""The `gramvec` command with further routes, written as for any FastAPI application.

If HOLD_START names a file, no model opens until that file exists.
"""

import gc
import os
import sys
import time
import weakref
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Query
from pydantic import BaseModel

from gramvec_app.api import routes
from gramvec_app.api.runtime.served import ServedModel
from gramvec_app.api.schemas.requests import Words
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import make_router
from gramvec_app.cli import main

router = make_router("Tests")
started_jobs, ended_jobs, refused_orders = [], [], []


class Order(BaseModel):
    words: Words
    note: object = None


class Browsing(BaseModel):
    k: int = 1
    tag: list[str] = []


class Pair(BaseModel):
    a: str
    b: str


class Until(BaseModel):
    until: Path


class Receipt(BaseModel):
    count: int


@router.get("/v1/shelves/{name}")
async def get_shelf(name: str, request: Annotated[Browsing, Query()]):
    if name == "missing":
        raise HTTPException(404, "no such shelf")
    if name == "broken":
        raise RuntimeError(name)
    return {"name": name, "k": request.k, "tags": request.tag}


@router.post("/v1/shelves/{name}/orders", status_code=201, response_model=Receipt)
def place_order(name: str, request: Order):
    return {"count": len(request.words), "not in the schema": name}


@router.post("/v1/refusals")
def refuse_order(request: Order, context: Context):
    refused_orders.append(weakref.ref(request))
    while request.note == "slowly":
        context.check()
        time.sleep(0.01)
    raise HTTPException(409)


@router.get("/v1/refusals")
async def count_refused_orders_in_memory():
    return sum(order() is not None for order in refused_orders)


@router.get("/v1/compare")
def compare(request: Annotated[Pair, Query()], context: Context):
    return [context.model(name).model.dim for name in (request.a, request.b)]


@router.get("/v1/block")
def block(request: Annotated[Until, Query()]):
    """Work that knows nothing of deadlines."""
    while not request.until.exists():
        time.sleep(0.01)


@router.get("/v1/jobs/{name}")
def run_job(name: str, context: Context):
    """Work that goes on until it is stopped."""
    started_jobs.append(name)
    try:
        while True:
            context.check()
            time.sleep(0.01)
    finally:
        ended_jobs.append(name)


@router.get("/v1/jobs")
async def list_jobs():
    return {"started": started_jobs, "ended": ended_jobs}


# With a dependency, the same endpoints are answered through FastAPI's dispatch.
for endpoint, path, method in [
    (routes.vectors.get_vector, "/v1/vector", "GET"),
    (routes.neighbors.get_neighbors, "/v1/neighbors", "GET"),
    (routes.texts.create_embeddings, "/v1/embeddings", "POST"),
]:
    router.add_api_route(
        f"/slow{path}", endpoint, methods=[method], name=path, dependencies=[Depends(lambda: 0)]
    )
routes.ROUTERS.append(router)

if hold := os.environ.get("HOLD_START"):
    open_at_once = ServedModel._open
    ServedModel._open = lambda served, path: block(Until(until=hold)) or open_at_once(served, path)

if __name__ == "__main__":
    gc.set_threshold(0)  # so that what only a collection would free shows
    sys.exit(main())
