"""Answering the port while the models load and their code compiles."""

import asyncio
import time
from collections.abc import Awaitable

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gramvec_app.api.errors import ApiError

_POLL_SECONDS = 0.02
_STARTING = ApiError(503, "starting", "the server is still loading its models")


class Startup:
    """Answers the probes until `app` is set. Other requests wait for it while it is `loading`."""

    app: ASGIApp | None = None
    loading = True

    def __init__(self, max_seconds: float) -> None:
        self._max_seconds = max_seconds

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        return (self.app or self._answer_early)(scope, receive, send)

    async def _answer_early(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await self._wait(scope["path"])
        await app(scope, receive, send)

    async def _wait(self, path: str) -> ASGIApp:
        if path == "/healthz":
            return JSONResponse({"status": "ok"})
        deadline = time.monotonic() + self._max_seconds
        while self.loading and path != "/readyz" and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        return self.app or Response(_STARTING.body(), 503, _STARTING.headers, "application/json")
