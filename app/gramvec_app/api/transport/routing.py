"""The class of every route: FastAPI's own, with the limits on its input and its work.

An endpoint declares its JSON body as `request: Model`, or its query string as
`request: Annotated[Model, Query()]`. An `async def` runs on the event loop. A `def` is a heavy
request, and runs on a thread, unless `light_when` says that this call is a small one.
"""

import functools
import inspect
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.convertors import Convertor, register_url_convertor
from starlette.types import Scope
from typing_extensions import is_typeddict

from gramvec_app.api.transport.context import RequestContext, current_context
from gramvec_app.api.transport.encoding import encode_reply
from gramvec_app.api.transport.parsing import parse_json, parse_query, read_body, validate

_Endpoint = TypeVar("_Endpoint", bound=Callable[..., Any])


class _Segments(Convertor[str]):
    """`{name:text}` in a route's path: any text, in which `%2F` is a slash that cuts nothing."""

    regex = ".*?"

    def convert(self, value: str) -> str:
        return unquote(value)


register_url_convertor("text", _Segments())


def make_router(tag: str) -> APIRouter:
    """Make a router whose operations are named after their endpoints, for generated clients."""
    return APIRouter(
        tags=[tag], route_class=LimitedRoute, generate_unique_id_function=lambda route: route.name
    )


def light_when(is_light: Callable[..., bool]) -> Callable[[_Endpoint], _Endpoint]:
    """Keep an endpoint's calls that take a millisecond at most on the event loop.

    `is_light` gets the endpoint's arguments, by name.
    """

    def mark(endpoint: _Endpoint) -> _Endpoint:
        vars(endpoint)["is_light"] = is_light
        return endpoint

    return mark


class LimitedRoute(APIRoute):
    """Reads a request within the limits, and runs a `def` endpoint within the worker's capacity."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self._function, self._is_light = endpoint, getattr(endpoint, "is_light", None)
        hints = get_type_hints(endpoint, include_extras=True)
        declared = hints.get("request")
        self._query_model = get_args(declared)[0] if get_origin(declared) is Annotated else None
        self._body_model = declared if isinstance(declared, type(BaseModel)) else None
        model = self._query_model or self._body_model
        self._fields = model.model_fields if model else {}
        fields = self._fields if self._query_model else {}
        self._repeatable = {name: _is_list(field.annotation) for name, field in fields.items()}
        self._reads_more = bool(self._body_model) or "collection" in self._fields
        # A TypedDict has been checked by mypy. FastAPI would check it again, on the event loop.
        self._encodes = is_typeddict(hints.get("return"))
        is_async = inspect.iscoroutinefunction(endpoint)
        # Whether `answer` gives all that FastAPI would, whose dispatch takes longer than a lookup.
        self.is_direct = (
            list(inspect.signature(endpoint).parameters) == ["request", "context"]
            and self._encodes
            and not (is_async or options.get("dependencies") or options.get("status_code"))
        )
        super().__init__(path, endpoint if is_async else self._scheduled_endpoint(), **options)

    async def answer(self, scope: Scope, context: RequestContext) -> bytes:
        """Answer a request without FastAPI's dispatch, if `is_direct`."""
        request = self._parse_query(scope, context)
        if self._reads_more:
            request = await self._read_rest(request, scope, context)
        reply: bytes = await self._run(context, {"request": request, "context": context})
        return reply

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_within_limits(request: Request) -> Response:
            context = current_context.get()
            parsed = self._parse_query(request.scope, context)
            parsed = await self._read_rest(parsed, request.scope, context)
            response = await handle(_ReadRequest(request.scope, parsed))
            context.capacity.hold_reply(context, len(response.body))
            return response

        return handle_within_limits

    def _parse_query(self, scope: Scope, context: RequestContext) -> Any:
        fields = {}
        if query := scope["query_string"]:
            context.capacity.reserve_if_large(context, len(query))
            fields = parse_query(query, self._repeatable)
        return self._query_model and validate(self._query_model, fields)

    async def _read_rest(self, request: Any, scope: Scope, context: RequestContext) -> Any:
        """Read the body, on a thread if it is large, and bring the collection up to date."""
        if model := self._body_model:
            capacity, body = context.capacity, await read_body(scope, context)

            def parse() -> Any:
                return validate(model, parse_json(body, context.limits, "records" in self._fields))

            is_heavy = capacity.is_heavy(context)
            request = await capacity.run_heavy(context, parse) if is_heavy else parse()
        if "collection" in self._fields:
            await context.folders.catch_up(request.collection)
        return request

    def _run(self, context: RequestContext, arguments: dict[str, Any]) -> Coroutine[Any, Any, Any]:
        """Call a `def` endpoint on the event loop or a thread. A TypedDict comes back as JSON."""

        def work() -> Any:
            reply = self._function(**arguments)
            return encode_reply(reply, context.limits) if self._encodes else reply

        capacity = context.capacity
        if self._is_light and not capacity.is_heavy(context) and self._is_light(**arguments):
            return capacity.run_light(work)
        return capacity.run_heavy(context, work)

    def _scheduled_endpoint(self) -> Callable[..., Any]:
        @functools.wraps(self._function)
        async def endpoint(**arguments: Any) -> Any:
            reply = await self._run(current_context.get(), arguments)
            if self._encodes:
                return Response(reply, self.status_code or 200, media_type="application/json")
            return reply

        return endpoint


class _ReadRequest(Request):
    """A request whose body has been read and validated, so that FastAPI takes it as it is."""

    def __init__(self, scope: Scope, parsed: Any) -> None:
        # Whatever the client calls it: `curl -d` says that it sends a form.
        headers = [(b"content-type", b"application/json"), *scope["headers"]]
        super().__init__({**scope, "headers": headers})
        self._parsed = parsed

    async def body(self) -> bytes:
        return b"{}"  # FastAPI asks for `json` only if this is not empty.

    async def json(self) -> Any:
        return self._parsed


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list or any(map(_is_list, get_args(annotation)))
