"""The explorer, the OpenAPI document and Swagger UI, all from files installed with the service."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from gramvec_app.api.schemas.openapi import describe_api
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import to_json

_WEB = Path(__file__).parents[2] / "web"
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


_files = _ExplorerFiles(directory=_WEB)
router = APIRouter(include_in_schema=False)
router.mount("/static", _files)


@router.get("/")
async def get_explorer(request: Request) -> Response:
    return await _files.get_response("index.html", request.scope)


@router.get("/openapi.json")
async def get_document(request: Request, context: Context) -> Response:
    state = request.app.state
    if not hasattr(state, "document"):
        routes = request.app.routes
        document = await run_in_threadpool(describe_api, routes, state.settings, context.folders)
        state.document = to_json(document)
    return Response(state.document, media_type="application/json")


@router.get("/docs")
async def get_docs() -> Response:
    # The addresses are relative, so that they also hold behind a proxy that adds a prefix.
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="gramvec",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="static/icon.svg",
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get("/docs/")
async def redirect_to_docs() -> Response:
    return RedirectResponse("../docs")


router.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))
