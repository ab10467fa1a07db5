"""The layer that every request passes: its id, the API key, admission, errors, metrics and log."""

import asyncio
import hashlib
import hmac
import itertools
import re
import secrets
import time
from dataclasses import dataclass
from http import HTTPMethod

from fastapi import FastAPI
from starlette.routing import Mount, Route
from starlette.types import Message, Receive, Scope, Send

from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.folders import Folders
from gramvec_app.api.runtime.logs import log
from gramvec_app.api.settings import Settings
from gramvec_app.api.transport.capacity import Capacity
from gramvec_app.api.transport.context import RequestContext, current_context
from gramvec_app.api.transport.refusals import Refusals
from gramvec_app.api.transport.routing import LimitedRoute

FINGERPRINT_HEADER = "X-Model-Fingerprint"
REQUEST_ID_HEADER = "X-Request-ID"
# Every other route needs the key.
OPEN_ROUTES = {"/healthz", "/readyz", "/", "/static", "/docs", "/openapi.json"}
# These are answered however busy the worker is, and logged only if they fail.
POLLED_ROUTES = {"/healthz", "/readyz", "/metrics"}

_FINGERPRINT, _REQUEST_ID = FINGERPRINT_HEADER.lower().encode(), REQUEST_ID_HEADER.lower().encode()
_JSON = (b"content-type", b"application/json")
_SAFE_REQUEST_ID = re.compile(rb"[\w.:=/+-]{1,128}")
_METHODS = set(HTTPMethod.__members__)
_SLICE_BYTES = 1 << 18

_Headers = list[tuple[bytes, bytes]]


@dataclass(slots=True)
class _Record:
    """What the log and the metrics say of a request."""

    id: bytes
    method: str
    route: str
    status: int = 0
    model: str | None = None
    fingerprint: str | None = None
    error: str | None = None


class Middleware:
    """Wraps a FastAPI application whose routes have all been added."""

    def __init__(self, api: FastAPI, folders: Folders, settings: Settings) -> None:
        self._api, self._folders = api, folders
        self._access_log = settings.access_log
        self._capacity = Capacity(settings)
        self._key_digest = _digest(settings.api_key.encode()) if settings.api_key else None
        self._id_format = secrets.token_hex(6).encode() + b"-%x"
        self._id_numbers = itertools.count(1)
        self._routes = [route for route in api.routes if isinstance(route, Route | Mount)]
        self._exact_paths = {route.path for route in self._routes if "{" not in route.path}
        self._direct = {
            (method, route.path): route
            for route in self._routes
            if isinstance(route, LimitedRoute) and route.is_direct
            for method in route.methods or ()
        }
        self._refusals = Refusals(api, settings.limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()
        headers = dict(scope["headers"])
        method = scope["method"] if scope["method"] in _METHODS else "other"
        record = _Record(self._request_id(headers), method, self._route_label(scope["path"]))
        context = RequestContext(self._folders, self._capacity, receive)
        token, refusal = current_context.set(context), None
        try:
            if self._key_digest and record.route not in OPEN_ROUTES:
                _check_key(headers.get(b"authorization", b""), self._key_digest)
            if record.route not in POLLED_ROUTES:
                self._capacity.admit()
            if route := self._direct.get((method, record.route)):
                body = await route.answer(scope, context)
                self._capacity.hold_reply(context, len(body))
                await _reply(record, context, send, 200, body)
            else:
                await self._call_api(record, context, scope, send)
        except (Exception, asyncio.CancelledError) as error:
            refusal = self._refusals.explain(error, scope["path"], record.route, record.id)
        finally:
            current_context.reset(token)
        if refusal:
            record.error = refusal.code
        try:
            if refusal and not record.status:
                await _reply(record, context, send, refusal.status, refusal.body(), refusal.headers)
        finally:
            self._capacity.release(context)
        self._record(record, time.perf_counter() - started)

    def _request_id(self, headers: dict[bytes, bytes]) -> bytes:
        given = headers.get(_REQUEST_ID)
        if given and _SAFE_REQUEST_ID.fullmatch(given):
            return given
        return self._id_format % next(self._id_numbers)

    def _route_label(self, path: str) -> str:
        """Name a request by its route's pattern, because its path may hold anything."""
        if path in self._exact_paths:
            return path
        for route in self._routes:
            if route.path_regex.match(path):
                return route.path if isinstance(route, Mount) else route.path_format
        return "other"

    async def _call_api(
        self, record: _Record, context: RequestContext, scope: Scope, send: Send
    ) -> None:
        async def send_reply(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = [*message["headers"], *_start_reply(record, context, message["status"])]
                await send({**message, "headers": headers})
            else:
                await _send_body(send, message["body"], message.get("more_body", False))

        # uvicorn leaves the body out of the reply to a HEAD.
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        await self._api({**scope, "method": method}, context.receive, send_reply)

    def _record(self, record: _Record, seconds: float) -> None:
        metrics.count_request(record.route, record.method, record.status, seconds)
        if self._access_log and not (record.route in POLLED_ROUTES and record.status == 200):
            log(
                "request",
                request_id=record.id.decode(),
                method=record.method,
                route=record.route,
                status=record.status,
                ms=int(seconds * 1e6) / 1000,
                model=record.model,
                fingerprint=record.fingerprint,
                error=record.error,
            )


def _digest(key: bytes) -> bytes:
    """Hash a key. Digests have one length, so comparing them does not give away the key's."""
    return hashlib.sha256(key).digest()


def _check_key(authorization: bytes, expected: bytes) -> None:
    scheme, _, key = authorization.partition(b" ")
    if not hmac.compare_digest(_digest(key.strip()), expected) or scheme.lower() != b"bearer":
        message = "the API key is missing or wrong; send the header `Authorization: Bearer KEY`"
        raise ApiError(401, "invalid_api_key", message)


def _start_reply(record: _Record, context: RequestContext, status: int) -> _Headers:
    """Note a reply's status and what answered, and return the headers that name them."""
    record.status = status
    if not (used := context.used):
        return [(_REQUEST_ID, record.id)]
    # Replaced and not emptied, as work that ran out of time may still use it.
    context.used = {}
    first, *others = used.values()
    record.model, record.fingerprint = first.name, first.fingerprint
    for served in others:
        record.model += f", {served.name}"
        record.fingerprint += f", {served.fingerprint}"
    return [(_REQUEST_ID, record.id), (_FINGERPRINT, record.fingerprint.encode())]


async def _reply(
    record: _Record,
    context: RequestContext,
    send: Send,
    status: int,
    body: bytes,
    more: dict[str, str] | None = None,
) -> None:
    headers = [
        _JSON,
        (b"content-length", b"%d" % len(body)),
        *_start_reply(record, context, status),
    ]
    if more:
        headers += [(name.encode(), value.encode()) for name, value in more.items()]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await _send_body(send, body)


async def _send_body(send: Send, body: bytes, more_body: bool = False) -> None:
    """Send in slices. Each waits for the client, so a reply keeps its place until it is read."""
    for start in range(0, len(body) or 1, _SLICE_BYTES):
        end = start + _SLICE_BYTES
        more = more_body or end < len(body)
        await send({"type": "http.response.body", "body": body[start:end], "more_body": more})
