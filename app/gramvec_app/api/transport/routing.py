"""The class of every route: FastAPI's own, with the limits on its input and its work.

A route is written as in any FastAPI application. An `async def` runs on the event loop. A `def` is
a heavy request, and runs on a thread, unless `light_when` says that this call is a small one.
"""

import functools
import inspect
from collections.abc import Callable, Coroutine, Iterable, Iterator
from typing import Annotated, Any, TypeVar, get_args, get_origin

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute, iter_route_contexts
from pydantic import BaseModel
from starlette.types import Message, Scope
from typing_extensions import is_typeddict

from gramvec_app.api.transport.capacity import Capacity
from gramvec_app.api.transport.context import RequestContext, current_context
from gramvec_app.api.transport.encoding import to_json
from gramvec_app.api.transport.parsing import parse_json, parse_query, read_body, validate

_Endpoint = TypeVar("_Endpoint", bound=Callable[..., Any])

_JSON = "application/json"


def light_when(is_light: Callable[..., bool]) -> Callable[[_Endpoint], _Endpoint]:
    """Keep an endpoint's calls that take a millisecond at most on the event loop.

    `is_light` gets the endpoint's arguments, by name.
    """

    def mark(endpoint: _Endpoint) -> _Endpoint:
        vars(endpoint)["is_light"] = is_light
        return endpoint

    return mark


def add_routes(api: FastAPI, routers: Iterable[APIRouter]) -> None:
    """Add the routers' routes as `LimitedRoute`s, where `include_router` would keep their class."""
    options = inspect.signature(APIRoute).parameters
    for route in iter_route_contexts([route for router in routers for route in router.routes]):
        if isinstance(route.original_route, APIRoute):
            declared = {name: getattr(route, name) for name in options if hasattr(route, name)}
            api.routes.append(LimitedRoute(**declared))
        else:
            api.routes.append(route.original_route)


class LimitedRoute(APIRoute):
    """Reads a request within the limits, and runs a `def` endpoint within the worker's capacity."""

    # The worker's, which the middleware sets.
    capacity: Capacity

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self._function = endpoint
        self._is_light = getattr(endpoint, "is_light", None)
        # A generator's reply is a stream, which FastAPI reads on its own threads.
        is_plain = not (
            inspect.iscoroutinefunction(endpoint)
            or inspect.isgeneratorfunction(endpoint)
            or inspect.isasyncgenfunction(endpoint)
        )
        super().__init__(path, self._scheduled_endpoint() if is_plain else endpoint, **options)
        self.single_parameters = frozenset(_single_parameters(self.dependant))
        # A TypedDict has been checked by mypy. FastAPI would check it again, on the event loop.
        self._encodes = is_typeddict(self.response_model) and not self.dependant.response_param_name

    def run(self, context: RequestContext, arguments: dict[str, Any]) -> Coroutine[Any, Any, Any]:
        """Call a `def` endpoint on the event loop or a thread. A TypedDict comes back as JSON."""

        def work() -> Any:
            reply = self._function(**arguments)
            return to_json(reply) if self._encodes and isinstance(reply, dict) else reply

        capacity = self.capacity
        if self._is_light and not capacity.is_heavy(context) and self._is_light(**arguments):
            return capacity.run_light(work)
        return capacity.run_heavy(context, work)

    def _scheduled_endpoint(self) -> Callable[..., Any]:
        @functools.wraps(self._function)
        async def endpoint(**arguments: Any) -> Any:
            reply = await self.run(current_context.get(), arguments)
            if self._encodes and isinstance(reply, bytes):
                return Response(reply, self.status_code or 200, media_type=_JSON)
            return reply

        return endpoint

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_within_limits(request: Request) -> Response:
            context = current_context.get()
            self.capacity.reserve_if_large(context, len(request.scope["query_string"]))
            parse_query(request.scope["query_string"], self.single_parameters)
            response = await handle(await self._read(request, context))
            self.capacity.hold_reply(context, len(getattr(response, "body", b"")))
            return response

        return handle_within_limits

    async def _read(self, request: Request, context: RequestContext) -> Request:
        """Read the body, and parse it if it is JSON: on a thread, if it is large."""
        if request.method == "GET" and not self.body_field:
            return _ReadRequest(request.scope, b"")
        declared_size = int(request.headers.get("content-length", 0))
        on_size = functools.partial(self.capacity.reserve_if_large, context)
        body = await read_body(request.receive, declared_size, context.limits, on_size)
        field = self.body_field.field_info if self.body_field else None
        takes_json = field is not None and getattr(field, "media_type", None) == _JSON
        if field is None or not takes_json or not (body or field.is_required()):
            return _ReadRequest(request.scope, body)

        def parse() -> Any:
            fields = parse_json(body, context.limits)
            # FastAPI accepts an instance of the endpoint's model as it is.
            declared = [each.field_info.annotation for each in self.dependant.body_params]
            model = _as_model(field.annotation) if declared == [field.annotation] else None
            return validate(model, fields) if model else fields

        heavy = self.capacity.is_heavy(context)
        parsed = await self.capacity.run_heavy(context, parse) if heavy else parse()
        # Whatever the client calls it: `curl -d` says that it sends a form.
        headers = [(b"content-type", _JSON.encode()), *request.scope["headers"]]
        return _ReadRequest({**request.scope, "headers": headers}, body, [parsed])


class _ReadRequest(Request):
    """A request whose body has been read, and perhaps parsed."""

    def __init__(self, scope: Scope, body: bytes, parsed: list[Any] | None = None) -> None:
        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        super().__init__(scope, receive)
        self._parsed = parsed

    async def json(self) -> Any:
        if self._parsed:
            return self._parsed[0]
        return parse_json(await self.body(), current_context.get().limits)


def _as_model(annotation: Any) -> type[BaseModel] | None:
    is_model = inspect.isclass(annotation) and issubclass(annotation, BaseModel)
    return annotation if is_model else None


def _single_parameters(dependant: Dependant) -> Iterator[str]:
    """Yield the names of a route's query parameters that are not lists."""
    for parameter in dependant.query_params:
        model = _as_model(parameter.field_info.annotation)
        fields = model.model_fields if model else {parameter.alias: parameter.field_info}
        yield from (name for name, field in fields.items() if not _is_list(field.annotation))
    for dependency in dependant.dependencies:
        yield from _single_parameters(dependency)


def _is_list(annotation: Any) -> bool:
    origin = get_origin(annotation) or annotation
    if (
        origin is not Annotated
        and inspect.isclass(origin)
        and issubclass(origin, list | tuple | set)
    ):
        return True
    return any(map(_is_list, get_args(annotation)))
