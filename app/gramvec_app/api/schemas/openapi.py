"""The OpenAPI document: FastAPI's, with this server's models, key and refusals filled in."""

from collections.abc import Sequence
from typing import Any

from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter
from starlette.routing import BaseRoute

import gramvec
from gramvec_app.api.runtime.folders import Folders
from gramvec_app.api.schemas.replies import ErrorReply
from gramvec_app.api.settings import Settings
from gramvec_app.api.transport.middleware import FINGERPRINT_HEADER, OPEN_ROUTES, POLLED_ROUTES

_DESCRIPTION = (
    "Vectors and neighbours for any word. Each answer has a `status`: `known` (in the vocabulary), "
    "`composed` (built from its n-grams), `repaired` (also from a close spelling, on request) or "
    "`empty` (none of its n-grams was seen: a zero vector and no neighbours). `/v1/search` finds "
    "records in a collection, and `/v1/correct` mends the spelling of a query."
)
_REFUSALS = {
    400: "The request is invalid, or past a limit.",
    401: "The API key is missing or wrong.",
    403: "The server was not started with `--writable`.",
    404: "There is no such model, collection or record.",
    408: "The body came too slowly.",
    413: "The body is too large.",
    429: "The server is busy. `Retry-After` says when to try again.",
    503: "The server is starting or stopping, its files were overwritten, or a write failed.",
}
_SCHEMAS = "#/components/schemas/"
_FINGERPRINT = {"description": "The version that answered.", "schema": {"type": "string"}}

_Json = dict[str, Any]


def describe_api(routes: Sequence[BaseRoute], settings: Settings, folders: Folders) -> _Json:
    document = get_openapi(
        title="gramvec", version=gramvec.__version__, description=_DESCRIPTION, routes=routes
    )
    schemas = document["components"]["schemas"]
    # FastAPI's own form of validation error is never sent.
    for name in ("HTTPValidationError", "ValidationError"):
        schemas.pop(name, None)
    error = TypeAdapter(ErrorReply).json_schema(ref_template=_SCHEMAS + "{model}")
    schemas |= {**error.pop("$defs"), "ErrorReply": error}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _list_refusals(method, path, operation)
            for parameter in operation.get("parameters", ()):
                # Swagger UI fills its form in from here, and not from the schema.
                if examples := parameter["schema"].get("examples"):
                    parameter["example"] = examples[0]
            if _offer_name(operation, schemas, folders):
                operation["responses"]["200"]["headers"] = {FINGERPRINT_HEADER: _FINGERPRINT}
            if settings.api_key and path not in OPEN_ROUTES:
                operation["security"] = [{"apiKey": []}]
    if settings.api_key:
        document["components"]["securitySchemes"] = {"apiKey": {"type": "http", "scheme": "bearer"}}
    return document


def _list_refusals(method: str, path: str, operation: _Json) -> None:
    statuses = [400] if path in OPEN_ROUTES else [400, 401]
    if path not in POLLED_ROUTES:
        statuses += [429]
    if path != "/healthz":
        statuses += [503]
    if operation["responses"].pop("422", None):
        statuses += [404]
    if method != "get" and "/records" in path:
        statuses += [403]
    if "requestBody" in operation:
        statuses += [408, 413]
    content = {"application/json": {"schema": {"$ref": _SCHEMAS + "ErrorReply"}}}
    for status in sorted(statuses):
        refusal = {"description": _REFUSALS[status], "content": content}
        operation["responses"].setdefault(str(status), refusal)


def _offer_name(operation: _Json, schemas: _Json, folders: Folders) -> bool:
    """Name a served model or collection in an operation's examples. Say whether it takes one."""
    # By title, which is also that of a `name` in the path.
    parameters = {
        each["schema"].get("title", "").lower(): each for each in operation.get("parameters", ())
    }
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    schema = schemas.get(body.get("schema", {}).get("$ref", "").removeprefix(_SCHEMAS), {})
    taken = {*parameters, *schema.get("properties", ())}
    offers = [each for each in (*folders.models, *folders.collections) if each.noun in taken]
    for served in offers[:1]:
        if served.noun in parameters:
            parameters[served.noun]["example"] = served.name
            return True
        for example in schema.get("examples", ()):
            example[served.noun] = served.name
    return not taken.isdisjoint({"model", "collection"})
