"""A short way to the two routes whose work takes less time than FastAPI's routing does.

It calls the route's own endpoint, with the route's own model of its parameters. Only the search
for the route, FastAPI's dependencies and its request and response objects are left out.
"""

from collections.abc import Coroutine
from typing import Any, get_type_hints

from gramvec_app.api.transport.context import RequestContext
from gramvec_app.api.transport.parsing import parse_query, validate
from gramvec_app.api.transport.routing import LimitedRoute

FAST_PATHS = ("/v1/vector", "/v1/neighbors")


class FastPath:
    """Answers GET for a route whose endpoint takes `request`, a query model, and `context`."""

    def __init__(self, route: LimitedRoute) -> None:
        self._route = route
        self._model = get_type_hints(route.endpoint)["request"]

    def answer(self, query: bytes, context: RequestContext) -> Coroutine[Any, Any, bytes]:
        route = self._route
        request = validate(self._model, parse_query(query, route.single_parameters))
        return route.run(context, {"request": request, "context": context})
