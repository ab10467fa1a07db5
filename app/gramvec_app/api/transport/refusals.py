"""Turning whatever a request raised into an error in the service's one shape."""

import asyncio
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.logs import describe_crash, log
from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.parsing import explain_invalid


class Refusals:
    """Takes over an application's errors, to which FastAPI would send its own kinds of reply."""

    def __init__(self, api: FastAPI, limits: Limits) -> None:
        self._routes = [route for route in api.routes if isinstance(route, Route)]
        self._limits = limits
        for kind in (Exception, HTTPException, RequestValidationError):
            api.add_exception_handler(kind, _raise_again)

    def explain(self, error: BaseException, path: str, route: str, request_id: bytes) -> ApiError:
        """Make the refusal for an error, and log the error if it is a bug."""
        refusal = self._explain(error, path, route, request_id)
        # Its frames hold the parsed body and the error itself, until some later collection.
        error.__traceback__ = error.__context__ = error.__cause__ = None
        return refusal

    def _explain(self, error: BaseException, path: str, route: str, request_id: bytes) -> ApiError:
        if isinstance(error, ApiError):
            return error
        if isinstance(error, gramvec.QueryError):
            return ApiError(400, "invalid_request", str(error), error.param)
        if isinstance(error, RequestValidationError):
            first = error.errors()[0]
            return explain_invalid({**first, "loc": first["loc"][1:]})
        if isinstance(error, HTTPException):
            return self._explain_status(error, path, route)
        if isinstance(error, asyncio.CancelledError):
            limit = self._limits.describe("max_seconds")
            message = f"the server is stopping, and could wait no more seconds; {limit}"
            return ApiError(503, "shutting_down", message)
        log("crash", "error", request_id=request_id.decode(), **describe_crash(error))
        return ApiError(500, "internal_error", "the server failed; its log has this request's id")

    def _explain_status(self, error: HTTPException, path: str, route: str) -> ApiError:
        status, message, headers = HTTPStatus(error.status_code), error.detail, error.headers
        matches = [each for each in self._routes if each.path_regex.match(path)]
        if status == HTTPStatus.METHOD_NOT_ALLOWED and matches:
            # FastAPI names the methods of only the first route that has this path.
            allowed = ", ".join(name for each in matches for name in sorted(each.methods or ()))
            message, headers = f"{route} takes only {allowed}", {"allow": allowed}
        elif message == status.phrase:
            message = f"{status.phrase.lower()}; /docs lists the routes"
        return ApiError(status.value, status.name.lower(), str(message), headers=headers)


async def _raise_again(request: Request, error: Exception) -> Response:
    raise error
