"""The OpenAPI document, made by FastAPI from the shapes that requests are validated with."""

import inspect
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Body, Query
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute

import gramvec
from gramvec_app.api.gateway import FINGERPRINT_HEADER
from gramvec_app.api.replies import ErrorReply
from gramvec_app.api.requests import LIMIT_MARK
from gramvec_app.api.routes import ROUTES, Route
from gramvec_app.api.settings import Limits, Settings

_DESCRIPTION = (
    "Vectors and neighbours for any word. Each answer has a `status`: `known` (in the vocabulary), "
    "`composed` (built from its n-grams), `repaired` (also from a close spelling, on request) or "
    "`empty` (none of its n-grams was seen: a zero vector and no neighbours)."
)
_REFUSALS = {
    400: "The request is invalid, or past a limit.",
    401: "The API key is missing or wrong.",
    404: "No model has this name.",
    429: "The server is busy. `Retry-After` says when to try again.",
    503: "The model's files were overwritten in place.",
}
_BODY_REFUSALS = {408: "The body came too slowly.", 413: "The body is too large."}
_OTHER_REFUSALS = {
    "/v1/models": [401],
    "/v1/models/{name}": [400, 401, 404, 503],
    "/metrics": [401],
    "/readyz": [503],
}
_FINGERPRINT = {"description": "The model version that answered.", "schema": {"type": "string"}}


def describe_api(site_routes: Sequence[BaseRoute], settings: Settings) -> dict[str, Any]:
    document = get_openapi(
        title="gramvec",
        version=gramvec.__version__,
        description=_DESCRIPTION,
        routes=[*map(_for_fastapi, ROUTES), *site_routes],
    )
    for path, statuses in _OTHER_REFUSALS.items():
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
        document["paths"][path]["get"]["responses"] |= {
            str(status): {"description": _REFUSALS[status], "content": content}
            for status in statuses
        }
    # FastAPI's own form of validation error is never sent.
    for name in ("HTTPValidationError", "ValidationError"):
        document["components"]["schemas"].pop(name, None)
    for operations in document["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            if settings.api_key and "401" in operation["responses"]:
                operation["security"] = [{"apiKey": []}]
    if settings.api_key:
        document["components"]["securitySchemes"] = {"apiKey": {"type": "http", "scheme": "bearer"}}
    _fill_in_limits(document, settings.limits)
    return document


def _for_fastapi(route: Route) -> APIRoute:
    def endpoint(request: object) -> None:
        """Only its signature is used: the gateway calls `route.answer`."""

    source = Query() if route.method == "GET" else Body()
    endpoint.__annotations__["request"] = Annotated[route.shape, source]
    refusals = _REFUSALS if route.method == "GET" else _REFUSALS | _BODY_REFUSALS
    responses: dict[int | str, dict[str, Any]] = {
        status: {"description": text, "model": ErrorReply} for status, text in refusals.items()
    }
    return APIRoute(
        route.path,
        endpoint,
        methods=[route.method],
        name=route.answer.__name__,
        operation_id=route.answer.__name__,
        description=inspect.getdoc(route.answer),
        tags=["Queries"],
        response_model=inspect.signature(route.answer).return_annotation,
        responses={200: {"headers": {FINGERPRINT_HEADER: _FINGERPRINT}}, **responses},
    )


def _fill_in_limits(part: object, limits: Limits) -> None:
    if isinstance(part, dict):
        if LIMIT_MARK in part:
            keyword, name = part.pop(LIMIT_MARK)
            part[keyword] = getattr(limits, name)
        part = list(part.values())
    if isinstance(part, list):
        for each in part:
            _fill_in_limits(each, limits)
