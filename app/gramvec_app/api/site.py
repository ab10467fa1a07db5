"""The routes that FastAPI answers: models, probes, metrics, the explorer and the documentation."""

import functools
from http import HTTPStatus
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Request, Response
from fastapi import Path as InPath
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException
from starlette.types import Lifespan, Scope

from gramvec_app.api import metrics, replies
from gramvec_app.api.errors import ApiError
from gramvec_app.api.gateway import FINGERPRINT_HEADER
from gramvec_app.api.models import Models, Served
from gramvec_app.api.openapi import describe_api
from gramvec_app.api.settings import Settings

_WEB = Path(__file__).parent.parent / "web"
_EXPLORER_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


class _ExplorerFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_EXPLORER_HEADERS)
        return response


def create_site(models: Models, settings: Settings, lifespan: Lifespan[FastAPI]) -> FastAPI:
    site = FastAPI(openapi_url=None, redirect_slashes=False, lifespan=lifespan)
    site.add_exception_handler(ApiError, _send_error)
    site.add_exception_handler(HTTPException, _send_error)
    _add_models(site, models)
    _add_operations(site, models)
    _add_pages(site, settings)
    return site


def _add_models(site: FastAPI, models: Models) -> None:
    @site.get("/v1/models", tags=["Models"])
    async def list_models() -> replies.ModelList:
        """The models being served, in OpenAI's shape."""
        return {"object": "list", "data": [_card(served) for served in models]}

    @site.get("/v1/models/{name:path}", tags=["Models"])
    async def get_model(
        name: Annotated[str, InPath(examples=[next(iter(models)).name])], response: Response
    ) -> replies.ModelCard:
        """One model, in OpenAI's shape."""
        served = models.choose(name)
        response.headers[FINGERPRINT_HEADER] = served.model.fingerprint
        return _card(served)


def _add_operations(site: FastAPI, models: Models) -> None:
    @site.get("/healthz", tags=["Operations"])
    async def check_liveness() -> replies.Health:
        """The worker's event loop is running."""
        return {"status": "ok"}

    @site.get("/readyz", tags=["Operations"])
    async def check_readiness() -> replies.Health:
        """Every model can answer."""
        for served in models:
            models.choose(served.name)
        return {"status": "ok"}

    @site.get("/metrics", tags=["Operations"], response_class=PlainTextResponse)
    def get_metrics() -> Response:
        """Prometheus metrics, summed over the workers."""
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _add_pages(site: FastAPI, settings: Settings) -> None:
    explorer = _ExplorerFiles(directory=_WEB)
    site.mount("/static", explorer)
    document = functools.cache(lambda: describe_api(site.routes, settings))

    @site.get("/", include_in_schema=False)
    async def get_explorer(request: Request) -> Response:
        return await explorer.get_response("index.html", request.scope)

    @site.get("/openapi.json", include_in_schema=False)
    def get_document() -> Response:
        return JSONResponse(document())

    @site.get("/docs", include_in_schema=False)
    async def get_docs() -> Response:
        return get_swagger_ui_html(openapi_url="openapi.json", title="gramvec")


def _card(served: Served) -> replies.ModelCard:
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
    }


async def _send_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        message = f"{status.phrase.lower()}; /docs lists the routes"
        error = ApiError(status, status.name.lower(), message, headers=error.headers)
    assert isinstance(error, ApiError)
    return JSONResponse(error.reply(), error.status, error.headers)
