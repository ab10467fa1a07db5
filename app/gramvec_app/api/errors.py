"""Refusals, and the one shape in which they are sent."""

from collections.abc import Mapping
from http import HTTPStatus

import orjson

_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    429: "rate_limit_error",
    500: "server_error",
    503: "server_error",
}
_HEADERS = {
    401: {"www-authenticate": "Bearer"},
    429: {"retry-after": "1"},
    503: {"retry-after": "1"},
}


class ApiError(Exception):
    """Raise this anywhere in a request to refuse it. `param` names the field at fault."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        param: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param
        self.headers = {**_HEADERS.get(status, {}), **(headers or {})}

    def body(self) -> bytes:
        """The error as JSON, in OpenAI's shape."""
        kind = _TYPES.get(self.status, "invalid_request_error")
        detail = {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        return orjson.dumps({"error": detail})

    def response(self) -> bytes:
        """The whole HTTP response, for a connection that ends without reaching the application."""
        body, status = self.body(), HTTPStatus(self.status)
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nconnection: close\r\n"
        head += f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
        return head.encode() + body


def overloaded() -> ApiError:
    return ApiError(429, "overloaded", "the server is busy; try again in a second")


def disconnected() -> ApiError:
    """The refusal that only the log and the metrics see."""
    return ApiError(400, "disconnected", "the client left before its reply")
