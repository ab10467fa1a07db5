"""Refusals, and the one shape in which they are sent."""

from collections.abc import Mapping

from gramvec_app.api.replies import ErrorReply
from gramvec_app.api.settings import Limits

_TYPES = {
    401: "authentication_error",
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

    def reply(self) -> ErrorReply:
        return {
            "error": {
                "message": str(self),
                "type": _TYPES.get(self.status, "invalid_request_error"),
                "param": self.param,
                "code": self.code,
            }
        }


def describe_limit(limits: Limits, name: str) -> str:
    return f"the limit is {getattr(limits, name):,} (the server's --{name.replace('_', '-')})"


def overloaded() -> ApiError:
    return ApiError(429, "overloaded", "the server is busy; try again in a second")
