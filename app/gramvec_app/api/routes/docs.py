"""The OpenAPI document, and Swagger UI from files that are installed with the service."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.staticfiles import StaticFiles

from gramvec_app.api.schemas.openapi import describe_api
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import to_json

router = APIRouter(include_in_schema=False)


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


router.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))
