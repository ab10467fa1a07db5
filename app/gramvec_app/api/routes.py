"""The table of query routes, and which requests to them are light."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gramvec_app.api import queries, requests

# Requests within these sizes take about a millisecond at most, and stay on the event loop.
_LIGHT_BATCH = 64
_LIGHT_QUERIES = 4
_LIGHT_RESULTS = 100
_LIGHT_CHARACTERS = 100


def _uses_index(search: requests.Search, count: int = 1) -> bool:
    results = count * (search.k + len(search.exclude or ()))
    filtered = search.min_count or search.among is not None
    return count <= _LIGHT_QUERIES and results <= _LIGHT_RESULTS and not (search.exact or filtered)


def _few_queries(request: requests.BatchNeighborsRequest) -> bool:
    words = sum(len(each.positive or ()) + len(each.negative or ()) for each in request.queries)
    return words <= _LIGHT_QUERIES**2 and _uses_index(request, len(request.queries))


def _few_words(request: requests.VectorsRequest) -> bool:
    return len(request.words) <= (_LIGHT_QUERIES if request.repair else _LIGHT_BATCH)


def _short_word(request: requests.WordRequest) -> bool:
    return len(request.word) <= _LIGHT_CHARACTERS


class Route(NamedTuple):
    method: str
    path: str
    shape: type[requests.Request]
    answer: Callable[[Any, queries.Call], object]
    is_light: Callable[[Any], bool] = lambda request: True


ROUTES = (
    Route("GET", "/v1/vector", requests.VectorRequest, queries.get_vector),
    Route("POST", "/v1/vectors", requests.VectorsRequest, queries.get_vectors, _few_words),
    Route("GET", "/v1/compose", requests.WordRequest, queries.compose, _short_word),
    Route("GET", "/v1/neighbors", requests.NeighborsRequest, queries.get_neighbors, _uses_index),
    Route(
        "POST",
        "/v1/neighbors",
        requests.BatchNeighborsRequest,
        queries.get_batch_neighbors,
        _few_queries,
    ),
    Route("GET", "/v1/similarity", requests.SimilarityRequest, queries.get_similarity),
    Route(
        "GET",
        "/v1/analogy",
        requests.AnalogyRequest,
        queries.solve_analogy,
        lambda request: request.k <= _LIGHT_RESULTS and not request.exact,
    ),
    Route(
        "GET", "/v1/contexts", requests.ContextsRequest, queries.get_contexts, lambda request: False
    ),
    Route(
        "POST",
        "/v1/embeddings",
        requests.EmbeddingsRequest,
        queries.create_embeddings,
        lambda request: len(request.input) <= _LIGHT_BATCH,
    ),
)
