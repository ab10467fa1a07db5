"""The models being served, in OpenAI's shape."""

from typing import Annotated

from fastapi import Path

from gramvec_app.api.runtime.served import ServedModel
from gramvec_app.api.schemas import replies
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import make_router

router = make_router("Models")


@router.get("/v1/models")
async def list_models(context: Context) -> replies.ModelList:
    """The models being served, in OpenAI's shape."""
    return {"object": "list", "data": [_card(served) for served in context.folders.models]}


@router.get("/v1/models/{name:path}")
async def get_model(
    name: Annotated[str, Path(title="Model")], context: Context
) -> replies.ModelCard:
    """One model, in OpenAI's shape."""
    return _card(context.model(name))


def _card(served: ServedModel) -> replies.ModelCard:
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
    }
