"""The layer that every request passes: its id, the API key, admission, errors, metrics and log."""

import asyncio
import hashlib
import hmac
import itertools
import re
import secrets
import time
from collections.abc import Awaitable
from http import HTTPMethod
from urllib.parse import quote, unquote_to_bytes

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Mount, Route
from starlette.types import Message, Receive, Scope, Send

from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.folders import Folders
from gramvec_app.api.runtime.logs import log
from gramvec_app.api.settings import Settings
from gramvec_app.api.transport.capacity import Capacity
from gramvec_app.api.transport.context import RequestContext, current_context
from gramvec_app.api.transport.refusals import explain
from gramvec_app.api.transport.routing import LimitedRoute

FINGERPRINT_HEADER = "X-Model-Fingerprint"
REQUEST_ID_HEADER = "X-Request-ID"
# Every other route needs the key.
OPEN_ROUTES = {"/healthz", "/readyz", "/", "/static", "/docs", "/docs/", "/openapi.json"}
# These are answered however busy the worker is, and logged only if they fail.
POLLED_ROUTES = {"/healthz", "/readyz", "/metrics"}

_FINGERPRINT, _REQUEST_ID = FINGERPRINT_HEADER.lower().encode(), REQUEST_ID_HEADER.lower().encode()
_JSON = (b"content-type", b"application/json")
_SAFE_REQUEST_ID = re.compile(rb"[\w.:=/+-]{1,128}")
_METHODS = set(HTTPMethod.__members__)
_SLICE_BYTES = 1 << 18


class _Reply:
    """Sends one request's reply, and notes what the log and the metrics say of it."""

    status = 0
    model: str | None = None
    fingerprint: str | None = None

    def __init__(self, request_id: bytes, context: RequestContext, send: Send) -> None:
        self.request_id, self._context, self._send = request_id, context, send

    async def send_json(self, status: int, body: bytes, more: dict[str, str] | None = None) -> None:
        headers = [_JSON, (b"content-length", b"%d" % len(body))]
        if more:
            headers += [(name.encode(), value.encode()) for name, value in more.items()]
        await self._start(status, headers)
        if len(body) <= _SLICE_BYTES:
            await self._send({"type": "http.response.body", "body": body})
        else:
            await self._send_body(body)

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            await self._start(message["status"], [*message["headers"]])
        else:
            await self._send_body(message["body"], message.get("more_body", False))

    def _start(self, status: int, headers: list[tuple[bytes, bytes]]) -> Awaitable[None]:
        self.status = status
        headers.append((_REQUEST_ID, self.request_id))
        if used := self._context.used:
            # Replaced and not emptied, as work that ran out of time may still use it.
            self._context.used = {}
            first, *others = used.values()
            self.model, self.fingerprint = first.name, first.fingerprint
            for served in others:
                self.model += f", {served.name}"
                self.fingerprint += f", {served.fingerprint}"
            headers.append((_FINGERPRINT, self.fingerprint.encode()))
        return self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def _send_body(self, body: bytes, more_body: bool = False) -> None:
        # Each slice waits for the client, so a large reply keeps its place until it is read.
        for start in range(0, len(body) or 1, _SLICE_BYTES):
            end = start + _SLICE_BYTES
            piece, more = body[start:end], more_body or end < len(body)
            await self._send({"type": "http.response.body", "body": piece, "more_body": more})


class Middleware:
    """Wraps a FastAPI application whose routes have all been added."""

    def __init__(self, api: FastAPI, folders: Folders, settings: Settings) -> None:
        self._api, self._folders, self._access_log = api, folders, settings.access_log
        self._capacity = Capacity(settings)
        self._key_digest = _digest(settings.api_key.encode()) if settings.api_key else None
        self._id_format = secrets.token_hex(6).encode() + b"-%x"
        self._id_numbers = itertools.count(1)
        self._routes = [route for route in api.routes if isinstance(route, Route | Mount)]
        self._methods: dict[str, list[str]] = {}
        self._direct: dict[tuple[str, str], LimitedRoute] = {}
        for route in self._routes:
            for method in sorted(getattr(route, "methods", ())):
                self._methods.setdefault(route.path_format, []).append(method)
                if isinstance(route, LimitedRoute) and route.is_direct:
                    self._direct[method, route.path] = route
        # FastAPI would answer these in shapes of its own.
        for kind in (Exception, HTTPException, RequestValidationError):
            api.add_exception_handler(kind, _raise_again)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()
        if b"%" in scope["raw_path"]:
            # Routes match the escaped path, so that an id may hold slashes and line breaks.
            segments = map(unquote_to_bytes, scope["raw_path"].split(b"/"))
            scope["path"] = "/".join(quote(segment, safe="") for segment in segments)
        headers, path = dict(scope["headers"]), self._pattern_of(scope["path"])
        context = RequestContext(self._folders, self._capacity, receive)
        reply = _Reply(self._request_id(headers), context, send)
        token, refusal = current_context.set(context), None
        try:
            if self._key_digest and path not in OPEN_ROUTES:
                _check_key(headers.get(b"authorization", b""), self._key_digest)
            if path not in POLLED_ROUTES:
                self._capacity.admit()
            if route := self._direct.get((scope["method"], path)):
                body = await route.answer(scope, context)
                self._capacity.hold_reply(context, len(body))
                await reply.send_json(200, body)
            else:
                await self._call_api(path, scope, receive, reply.send)
        except (Exception, asyncio.CancelledError) as error:
            refusal = explain(error, context.limits, reply.request_id)
            # Its frames hold the parsed body and the error itself, until some later collection.
            error.__traceback__ = error.__context__ = error.__cause__ = None
        finally:
            current_context.reset(token)
        try:
            if refusal and not reply.status:
                await reply.send_json(refusal.status, refusal.body(), refusal.headers)
        finally:
            self._capacity.release(context)
        method = scope["method"] if scope["method"] in _METHODS else "other"
        seconds = time.perf_counter() - started
        metrics.count_request(path, method, reply.status, seconds)
        if self._access_log and not (path in POLLED_ROUTES and reply.status == 200):
            log(
                "request",
                request_id=reply.request_id.decode(),
                method=method,
                route=path,
                status=reply.status,
                ms=int(seconds * 1e6) / 1000,
                model=reply.model,
                fingerprint=reply.fingerprint,
                error=refusal and refusal.code,
            )

    async def _call_api(self, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        # uvicorn leaves the body out of the reply to a HEAD.
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        if method not in (methods := self._methods.get(path, [method])):
            # FastAPI would name the methods of only the first route that has this path.
            allowed = ", ".join(methods)
            message = f"{path} takes only {allowed}"
            raise ApiError(405, "method_not_allowed", message, headers={"allow": allowed})
        await self._api({**scope, "method": method}, receive, send)

    def _request_id(self, headers: dict[bytes, bytes]) -> bytes:
        given = headers.get(_REQUEST_ID)
        if given and _SAFE_REQUEST_ID.fullmatch(given):
            return given
        return self._id_format % next(self._id_numbers)

    def _pattern_of(self, path: str) -> str:
        """Name a request by its route's pattern, because its path may hold anything."""
        if path in self._methods:
            return path
        for route in self._routes:
            if route.path_regex.match(path):
                return route.path if isinstance(route, Mount) else route.path_format
        return "other"


def _digest(key: bytes) -> bytes:
    """Hash a key. Digests have one length, so comparing them does not give away the key's."""
    return hashlib.sha256(key).digest()


def _check_key(authorization: bytes, expected: bytes) -> None:
    scheme, _, key = authorization.partition(b" ")
    if not hmac.compare_digest(_digest(key.strip()), expected) or scheme.lower() != b"bearer":
        message = "the API key is missing or wrong; send the header `Authorization: Bearer KEY`"
        raise ApiError(401, "invalid_api_key", message)


async def _raise_again(request: Request, error: Exception) -> Response:
    raise error
