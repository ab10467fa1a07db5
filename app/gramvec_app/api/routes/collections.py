"""The collections being served."""

from typing import Annotated

from fastapi import Path

import gramvec
from gramvec_app.api.runtime.served import ServedCollection
from gramvec_app.api.schemas.collections import CollectionCard, CollectionList, HeldModel
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import make_router

router = make_router("Collections")


@router.get("/v1/collections")
async def list_collections(context: Context) -> CollectionList:
    """The collections being served."""
    return {"object": "list", "data": [_card(served) for served in context.folders.collections]}


@router.get("/v1/collections/{name:path}")
async def get_collection(
    name: Annotated[str, Path(title="Collection")], context: Context
) -> CollectionCard:
    """One collection: its size, its fields and its model."""
    return _card(context.collection(name))


def _card(served: ServedCollection) -> CollectionCard:
    info, model = served.collection.info(), served.collection.model
    return {
        "id": served.name,
        "object": "collection",
        "created": info["created"],
        "fingerprint": served.fingerprint,
        "size": info["size"],
        "fields": info["fields"],
        "columns": info["columns"],
        "id_field": info["id"],
        "model": None if model is None else _describe(model),
        "examples": served.examples,
    }


def _describe(model: gramvec.Model) -> HeldModel:
    return {"fingerprint": model.fingerprint, "dim": model.dim, "words": len(model.words)}
