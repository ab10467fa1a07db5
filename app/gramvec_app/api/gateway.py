"""The one layer that every request passes: its id, the API key, metrics and the log.

It answers the query routes itself, because FastAPI's routing and dependency machinery take
several times as long as a lookup. Everything else goes on to FastAPI.
"""

import functools
import hashlib
import hmac
import itertools
import re
import secrets
import time
from dataclasses import dataclass
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

import gramvec
from gramvec_app.api import metrics
from gramvec_app.api.capacity import Capacity
from gramvec_app.api.errors import ApiError
from gramvec_app.api.logs import describe_crash, log
from gramvec_app.api.models import Models, Served, warm_up_repair
from gramvec_app.api.parsing import parse_body, parse_query, read_body
from gramvec_app.api.queries import Call, to_json
from gramvec_app.api.requests import Request
from gramvec_app.api.routes import ROUTES, Route
from gramvec_app.api.settings import Settings

FINGERPRINT_HEADER = "X-Model-Fingerprint"
REQUEST_ID_HEADER = "X-Request-ID"

_FINGERPRINT, _REQUEST_ID = FINGERPRINT_HEADER.lower().encode(), REQUEST_ID_HEADER.lower().encode()
_JSON = (b"content-type", b"application/json")
_SAFE_REQUEST_ID = re.compile(rb"[\w.:=/+-]{1,128}")
_LIGHT_BYTES = 8192

_QUERY_ROUTES = {(route.method, route.path): route for route in ROUTES}
_QUERY_PATHS = {route.path for route in ROUTES}
_POLLED = {"/healthz", "/readyz", "/metrics"}
_OPEN = {"/healthz", "/readyz", "/", "/static", "/docs", "/openapi.json"}
_EXACT_LABELS = {*_QUERY_PATHS, *_POLLED, *_OPEN, "/v1/models"}
_METHODS = set(HTTPMethod.__members__)


@dataclass(slots=True, eq=False)
class _Exchange:
    """What is known of a request so far."""

    id: bytes
    method: str
    route: str
    status: int = 0
    served: Served | None = None
    error: str | None = None


class Gateway:
    def __init__(self, site: ASGIApp, models: Models, settings: Settings) -> None:
        self._site, self._models = site, models
        self._limits, self._access_log = settings.limits, settings.access_log
        self._capacity = Capacity(settings)
        self._key_digest = _digest(settings.api_key.encode()) if settings.api_key else None
        self._id_format = secrets.token_hex(6).encode() + b"-%x"
        self._id_numbers = itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._site(scope, receive, send)
            return
        started = time.perf_counter()
        headers = dict(scope["headers"])
        method = scope["method"] if scope["method"] in _METHODS else "other"
        exchange = _Exchange(self._request_id(headers), method, _route_label(scope["path"]))
        if method == "HEAD":
            scope = {**scope, "method": "GET"}
        try:
            if self._key_digest and exchange.route not in _OPEN:
                _check_key(headers.get(b"authorization", b""), self._key_digest)
            if exchange.route in _QUERY_PATHS:
                body = await self._answer(exchange, scope, headers, receive)
                await _reply(exchange, send, 200, body)
            else:
                await self._pass_on(exchange, scope, receive, send)
        except Exception as error:
            await _refuse(exchange, send, error)
        finally:
            self._capacity.release(exchange)
        self._record(exchange, time.perf_counter() - started)

    def _request_id(self, headers: dict[bytes, bytes]) -> bytes:
        given = headers.get(_REQUEST_ID)
        if given and _SAFE_REQUEST_ID.fullmatch(given):
            return given
        return self._id_format % next(self._id_numbers)

    async def _answer(
        self, exchange: _Exchange, scope: Scope, headers: dict[bytes, bytes], receive: Receive
    ) -> bytes:
        if (route := _QUERY_ROUTES.get((scope["method"], exchange.route))) is None:
            raise _wrong_method(exchange.route)
        self._capacity.admit()
        if route.method == "GET":
            source, parse = scope["query_string"], parse_query
        else:
            declared_size = int(headers.get(b"content-length", 0))
            on_size = functools.partial(self._reserve_if_large, exchange)
            source = await read_body(receive, declared_size, self._limits, on_size)
            parse = parse_body

        def accept() -> tuple[Request, Served]:
            request = parse(route.shape, source, self._limits)
            exchange.served = self._models.choose(request.model)
            return request, exchange.served

        if len(source) > _LIGHT_BYTES:
            return await self._capacity.run_heavy(exchange, lambda: self._compute(route, *accept()))
        request, served = accept()
        work = functools.partial(self._compute, route, request, served)
        if route.is_light(request) and not _is_first_repair(request, served):
            return await self._capacity.run_light(work)
        return await self._capacity.run_heavy(exchange, work)

    def _reserve_if_large(self, exchange: _Exchange, size: int) -> None:
        """Uploads count as heavy from the start, which bounds the memory that they take."""
        if size > _LIGHT_BYTES:
            self._capacity.reserve(exchange)

    def _compute(self, route: Route, request: Request, served: Served) -> bytes:
        if _is_first_repair(request, served):
            warm_up_repair(served)
        return to_json(route.answer(request, Call(served, self._limits)))

    async def _pass_on(
        self, exchange: _Exchange, scope: Scope, receive: Receive, send: Send
    ) -> None:
        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"] = [*message["headers"], (_REQUEST_ID, exchange.id)]
            await send(message)

        await self._site(scope, receive, send_with_id)

    def _record(self, exchange: _Exchange, seconds: float) -> None:
        metrics.count_request(exchange.route, exchange.method, exchange.status, seconds)
        if self._access_log and not (exchange.route in _POLLED and exchange.status == 200):
            served = exchange.served
            log(
                "request",
                request_id=exchange.id.decode(),
                method=exchange.method,
                route=exchange.route,
                status=exchange.status,
                ms=int(seconds * 1e6) / 1000,
                model=served and served.name,
                fingerprint=served and served.model.fingerprint,
                error=exchange.error,
            )


def _route_label(path: str) -> str:
    """One of a fixed set, because a path may hold anything."""
    if path in _EXACT_LABELS:
        return path
    if path.startswith("/v1/models/"):
        return "/v1/models/{name}"
    return "/static" if path.startswith("/static/") else "other"


def _digest(key: bytes) -> bytes:
    """Digests have one length, so comparing them does not give away that of the key."""
    return hashlib.sha256(key).digest()


def _check_key(authorization: bytes, expected: bytes) -> None:
    scheme, _, key = authorization.partition(b" ")
    if not hmac.compare_digest(_digest(key.strip()), expected) or scheme.lower() != b"bearer":
        message = "the API key is missing or wrong; send the header `Authorization: Bearer KEY`"
        raise ApiError(401, "invalid_api_key", message)


def _wrong_method(path: str) -> ApiError:
    allowed = ", ".join(route.method for route in ROUTES if route.path == path)
    message = f"{path} takes only {allowed}"
    return ApiError(405, "method_not_allowed", message, headers={"allow": allowed})


def _is_first_repair(request: Request, served: Served) -> bool:
    return not served.has_repaired and vars(request).get("repair", False)


async def _refuse(exchange: _Exchange, send: Send, error: Exception) -> None:
    if isinstance(error, ApiError):
        refusal = error
    elif isinstance(error, gramvec.QueryError):
        refusal = ApiError(400, "invalid_request", str(error), error.param)
    else:
        log("crash", "error", request_id=exchange.id.decode(), **describe_crash(error))
        refusal = ApiError(
            500, "internal_error", "the server failed; its log has this request's id"
        )
    exchange.error = refusal.code
    if not exchange.status:
        headers = [(name.encode(), value.encode()) for name, value in refusal.headers.items()]
        await _reply(exchange, send, refusal.status, to_json(refusal.reply()), *headers)


async def _reply(
    exchange: _Exchange, send: Send, status: int, body: bytes, *more: tuple[bytes, bytes]
) -> None:
    exchange.status = status
    headers = [_JSON, (b"content-length", b"%d" % len(body)), (_REQUEST_ID, exchange.id), *more]
    if exchange.served:
        headers.append((_FINGERPRINT, exchange.served.model.fingerprint.encode()))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
