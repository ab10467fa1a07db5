"""The models and collections being served."""

from typing import Annotated

from fastapi import Path

import gramvec
from gramvec_app.api.routes._shared import NamedCollection
from gramvec_app.api.runtime.served import ServedCollection, ServedModel
from gramvec_app.api.schemas import replies
from gramvec_app.api.schemas.collections import CollectionCard, CollectionList, HeldModel
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import make_router

router = make_router("Models and collections")


@router.get("/v1/models")
async def list_models(context: Context) -> replies.ModelList:
    """The models being served, in OpenAI's shape."""
    return {"object": "list", "data": [_model_card(served) for served in context.folders.models]}


@router.get("/v1/models/{name:text}")
async def get_model(
    name: Annotated[str, Path(title="Model")], context: Context
) -> replies.ModelCard:
    """One model, in OpenAI's shape."""
    return _model_card(context.model(name))


def _model_card(served: ServedModel) -> replies.ModelCard:
    info = served.model.info()
    return {
        "id": served.name,
        "object": "model",
        "created": info["created"],
        "owned_by": "gramvec",
        "fingerprint": served.model.fingerprint,
        "dim": served.model.dim,
        "words": len(served.model.words),
        "tokenizer": info["tokenizer"]["name"],
        "settings": info["settings"],
        "index": info["index"],
        "examples": served.examples,
        "labels": list(served.model.labels),
    }


@router.get("/v1/collections")
async def list_collections(context: Context) -> CollectionList:
    """The collections being served."""
    folders = context.folders
    for name in folders.collections.current:
        await folders.catch_up(name)
    cards = [_collection_card(served, folders.writable) for served in folders.collections]
    return {"object": "list", "data": cards}


@router.get("/v1/collections/{name:text}")
async def get_collection(served: NamedCollection, context: Context) -> CollectionCard:
    """One collection: its size, its fields and its model."""
    return _collection_card(served, context.folders.writable)


def _collection_card(served: ServedCollection, writable: bool) -> CollectionCard:
    info, model = served.collection.info(), served.collection.model
    return {
        "id": served.name,
        "object": "collection",
        "created": info["created"],
        "fingerprint": served.fingerprint,
        "origin": served.origin,
        "writable": writable,
        "size": info["size"],
        "fields": info["fields"],
        "columns": info["columns"],
        "id_field": info["id"],
        "model": None if model is None else _describe(model),
        "examples": served.examples,
    }


def _describe(model: gramvec.Model) -> HeldModel:
    return {"fingerprint": model.fingerprint, "dim": model.dim, "words": len(model.words)}
