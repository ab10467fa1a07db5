"""Nearest neighbours: of one word, or of a batch of words, texts, vectors and sums of words."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np
import orjson
from fastapi import Query

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.routes import _shared as shared
from gramvec_app.api.schemas import replies, requests
from gramvec_app.api.schemas.requests import BatchNeighborsRequest, NeighborsRequest, SearchOptions
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.encoding import json_list
from gramvec_app.api.transport.routing import light_when, make_router

_HUGE_FILTER_CHARACTERS = 2_000_000

router = make_router("Queries")


def _uses_index(request: SearchOptions, count: int = 1) -> bool:
    results = count * (request.k + len(request.exclude or ()))
    scans = request.exact or request.min_count or request.among is not None
    scans = scans or not request.lookalikes  # Past many lookalikes, the search widens to a scan.
    is_small = count <= shared.LIGHT_QUERIES and results <= shared.LIGHT_RESULTS
    return is_small and not scans


def _has_small_query(request: NeighborsRequest, context: Context) -> bool:
    return _uses_index(request) and shared.repairs_quickly(request, context, [request.word])


def _has_few_queries(request: BatchNeighborsRequest, context: Context) -> bool:
    queries = request.queries
    summed = [word for each in queries for word in (*(each.positive or ()), *(each.negative or ()))]
    texts = [each.word or each.text or "" for each in queries]
    return (
        _uses_index(request, len(queries))
        and len(summed) <= shared.LIGHT_QUERIES**2
        and shared.repairs_quickly(request, context, summed + texts)
    )


@router.get("/v1/neighbors")
@light_when(_has_small_query)
def get_neighbors(
    request: Annotated[NeighborsRequest, Query()], context: Context
) -> replies.WordNeighbors:
    """The words nearest to a word by cosine, best first."""
    return _Search(request, context).near_word(request.word)


@router.post("/v1/neighbors")
@light_when(_has_few_queries)
def get_batch_neighbors(request: BatchNeighborsRequest, context: Context) -> replies.BatchNeighbors:
    """The words nearest to each query: a word, a text, a vector or a sum of words."""
    vocabulary = context.model(request.model).model.words
    shared.check_results(len(request.queries) * min(request.k, len(vocabulary)), context)
    return {"data": json_list(_answer_each(request, context))}


def _answer_each(request: BatchNeighborsRequest, context: Context) -> Iterator[object]:
    search, dim = _Search(request, context), context.model(request.model).model.dim
    for index, query in enumerate(request.queries):
        context.check("queries", index)
        if query.vector is not None and len(query.vector) != dim:
            param = f"queries[{index}].vector"
            message = f"{param} must have {dim} values, but has {len(query.vector):,}"
            raise ApiError(400, "invalid_request", message, param)
        yield search.answer(query, request.pooling)


class _Search:
    """Searches in one model with one request's options."""

    def __init__(self, options: SearchOptions, context: Context) -> None:
        self._options, self._context = options, context
        self._served = shared.model_for(options, context)
        self._among = options.among and self._trim(options.among)
        self._exclude = self._trim(options.exclude) if options.exclude else []

    def answer(
        self, query: requests.Query, pooling: gramvec.Pooling | None
    ) -> replies.WordNeighbors | replies.PointNeighbors:
        if query.word is not None:
            return self.near_word(query.word)
        if query.text is not None:
            [vector] = self._served.model.embed([query.text], pooling, self._options.repair)
            return self._near_point(vector)
        if query.vector is not None:
            return self._near_point(query.vector)
        return self._near_sum(query.positive or [], query.negative or [])

    def near_word(self, word: str) -> replies.WordNeighbors:
        info = shared.look_up(word, self._options.repair, self._served)
        return {**info, "neighbors": self._find(word)}

    def _near_point(
        self, vector: gramvec.Floats | list[float], exclude: Iterable[str] = ()
    ) -> replies.PointNeighbors:
        neighbors = self._find(vector, exclude)
        return {"status": "composed" if any(vector) else "empty", "neighbors": neighbors}

    def _near_sum(self, positive: list[str], negative: list[str]) -> replies.SumNeighbors:
        inputs: list[str] = []
        added, taken = self._describe(positive, inputs), self._describe(negative, inputs)
        found = self._near_point(self._sum(positive) - self._sum(negative), inputs)
        return {**found, "positive": added, "negative": taken}

    def _sum(self, words: list[str]) -> gramvec.Floats:
        model = self._served.model
        total = np.zeros(model.dim, np.float32)
        for chunk in self._context.chunks(words, repair=self._options.repair):
            total += model.combine(chunk, (), self._options.repair)
        return total

    def _describe(self, words: list[str], inputs: list[str]) -> orjson.Fragment:
        """Encode the words' info, and add the vocabulary words that they stand for to `inputs`."""

        def describe(word: str) -> replies.WordInfo:
            self._context.check()
            info = shared.look_up(word, self._options.repair, self._served)
            if info["status"] == "known" or "spelling" in info:
                inputs.append(info.get("spelling", word))
            if "tokens" in info:
                inputs.extend(info["spelling"].split(" ") if "spelling" in info else info["tokens"])
            return info

        return json_list(map(describe, words))

    def _trim(self, words: list[str]) -> list[str]:
        """Drop the unknown words of a huge filter, which each search would normalise at once."""
        if sum(map(len, words)) <= _HUGE_FILTER_CHARACTERS:
            return words
        model = self._served.model
        return [word for chunk in self._context.chunks(words) for word in chunk if word in model]

    def _find(
        self, query: str | gramvec.Floats | list[float], exclude: Iterable[str] = ()
    ) -> list[replies.Neighbor]:
        options = self._options
        found = self._served.model.neighbors(
            query,
            options.k,
            options.exact,
            options.repair,
            min_score=options.min_score,
            min_count=options.min_count,
            among=self._among,
            exclude=[*exclude, *self._exclude] or None,
            lookalikes=options.lookalikes,
        )
        return shared.scored(found)
