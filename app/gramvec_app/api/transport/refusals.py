"""Turning whatever a request raised into an error in the service's one shape."""

import asyncio
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.logs import describe_crash, log
from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.parsing import explain_invalid


def explain(error: BaseException, limits: Limits, request_id: bytes) -> ApiError:
    """Make the refusal for an error, and log the error if it is a bug."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, gramvec.QueryError):
        return ApiError(400, "invalid_request", str(error), error.param)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return explain_invalid({**first, "loc": first["loc"][1:]})
    if isinstance(error, HTTPException):
        status, message = HTTPStatus(error.status_code), str(error.detail)
        if message == status.phrase:
            message = f"{status.phrase.lower()}; /docs lists the routes"
        return ApiError(status.value, status.name.lower(), message, headers=error.headers)
    if isinstance(error, asyncio.CancelledError):
        limit = limits.describe("max_seconds")
        message = f"the server is stopping, and could wait no more seconds; {limit}"
        return ApiError(503, "shutting_down", message)
    log("crash", "error", request_id=request_id.decode(), **describe_crash(error))
    return ApiError(500, "internal_error", "the server failed; its log has this request's id")
