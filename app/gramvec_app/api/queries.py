"""The routes that query a model. Each is a plain function from a request to a reply."""

import base64
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import orjson

import gramvec
from gramvec import Floats, unit
from gramvec_app.api import metrics, replies, requests
from gramvec_app.api.errors import ApiError, describe_limit
from gramvec_app.api.models import Served
from gramvec_app.api.settings import Limits


class Call(NamedTuple):
    served: Served
    limits: Limits


def get_vector(request: requests.VectorRequest, call: Call) -> replies.WordVector:
    """A word's vector, at fastText's scale. An `empty` word gets zeros."""
    return _word_vector(call.served.model.lookup(request.word, request.repair), request, call)


def get_vectors(request: requests.VectorsRequest, call: Call) -> replies.WordVectors:
    """One vector for each word, in order."""
    lookups = call.served.model.lookups(request.words, request.repair)
    return {"data": _json_list(_word_vector(lookup, request, call) for lookup in lookups)}


def compose(request: requests.WordRequest, call: Call) -> replies.Composition:
    """The vector from n-grams alone, also for a known word. `repair` only adds `spelling`."""
    model = call.served.model
    composed = model.compose(request.word)
    ngrams: list[replies.Ngram] = [
        {"ngram": each.ngram, "seen": each.seen, "share": each.share} for each in composed.ngrams
    ]
    info = _look_up(request.word, False, call)
    if request.repair and (spelling := model.lookup(request.word, True).spelling):
        info["spelling"] = spelling
    return {**info, "vector": composed.vector, "ngrams": ngrams}


def get_neighbors(request: requests.NeighborsRequest, call: Call) -> replies.WordNeighbors:
    """The words nearest to a word by cosine, best first."""
    return _word_neighbors(request.word, request, call)


def get_batch_neighbors(
    request: requests.BatchNeighborsRequest, call: Call
) -> replies.BatchNeighbors:
    """The words nearest to each query: a word, a text, a vector or a sum of words."""
    results = len(request.queries) * min(request.k, len(call.served.model.words))
    if results > call.limits.max_results:
        limit = describe_limit(call.limits, "max_results")
        raise ApiError(400, "limit_exceeded", f"queries × k is {results:,}, but {limit}", "k")
    return {"data": _json_list(_answer_queries(request, call))}


def get_similarity(request: requests.SimilarityRequest, call: Call) -> replies.Similarity:
    """The cosine of two words; 0 if either is `empty`."""
    score = call.served.model.similarity(request.a, request.b, request.repair)
    a, b = (_look_up(word, request.repair, call) for word in (request.a, request.b))
    return {"score": score, "a": a, "b": b}


def solve_analogy(request: requests.AnalogyRequest, call: Call) -> replies.Analogy:
    """`a` is to `b` as `c` is to what? There is no answer if one of them is `empty`."""
    words = request.a, request.b, request.c
    found = call.served.model.analogy(*words, request.k, request.exact, request.repair)
    a, b, c = (_look_up(word, request.repair, call) for word in words)
    return {"neighbors": _scored(found), "a": a, "b": b, "c": c}


def get_contexts(request: requests.ContextsRequest, call: Call) -> replies.Contexts:
    """The words most likely to stand near a word, with p(context | word)."""
    found = call.served.model.contexts(request.word, request.k, request.repair)
    contexts: list[replies.Context] = [
        {"word": word, "probability": probability} for word, probability in found
    ]
    return {**_look_up(request.word, request.repair, call), "contexts": contexts}


def create_embeddings(request: requests.EmbeddingsRequest, call: Call) -> replies.Embeddings:
    """One vector for each text, as OpenAI's clients expect it."""
    model = call.served.model
    if request.dimensions not in (None, model.dim):
        message = (
            f"dimensions must be {model.dim} or left out, because this model's vectors cannot be "
            "shortened; for fewer, train one with a smaller --dim"
        )
        raise ApiError(400, "dimensions_not_supported", message, "dimensions")
    vectors, tokens = model.embeddings(request.input, request.pooling)
    filled = np.count_nonzero(vectors, axis=1)
    data = (
        replies.Embedding(
            object="embedding",
            index=index,
            embedding=_encode(vector, request.encoding_format),
            empty=not filled[index],
        )
        for index, vector in enumerate(unit(vectors) if request.normalize else vectors)
    )
    return {
        "object": "list",
        "model": call.served.name,
        "data": _json_list(data),
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }


def to_json(reply: object) -> bytes:
    return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)


def _json_list(items: Iterable[object]) -> orjson.Fragment:
    """Item by item, because one long call would keep the GIL from the event loop."""
    return orjson.Fragment(b"[%b]" % b",".join([to_json(item) for item in items]))


def _describe(lookup: gramvec.Lookup, call: Call) -> replies.WordInfo:
    metrics.words(call.served.name, lookup.status).inc()
    info: replies.WordInfo = {
        "word": lookup.word,
        "key": lookup.key,
        "status": lookup.status,
        "coverage": lookup.coverage,
    }
    if lookup.spelling is not None:
        info["spelling"] = lookup.spelling
    return info


def _look_up(word: str, repair: bool, call: Call) -> replies.WordInfo:
    return _describe(call.served.model.lookup(word, repair), call)


def _word_vector(
    lookup: gramvec.Lookup, request: requests.VectorRequest | requests.VectorsRequest, call: Call
) -> replies.WordVector:
    vector = unit(lookup.vector[None])[0] if request.normalize else lookup.vector
    return {**_describe(lookup, call), "vector": _encode(vector, request.encoding_format)}


def _encode(vector: Floats, encoding: str | None) -> Floats | str:
    if encoding == "base64":
        return base64.b64encode(vector.astype("<f4", copy=False).tobytes()).decode()
    return vector


def _scored(found: list[gramvec.Neighbor]) -> list[replies.Neighbor]:
    return [{"word": word, "score": score} for word, score in found]


def _search(
    query: str | Floats | list[float],
    search: requests.Search,
    call: Call,
    exclude: Iterable[str] = (),
) -> list[replies.Neighbor]:
    found = call.served.model.neighbors(
        query,
        search.k,
        search.exact,
        search.repair,
        min_score=search.min_score,
        min_count=search.min_count,
        among=search.among,
        exclude=[*exclude, *(search.exclude or ())] or None,
    )
    return _scored(found)


def _word_neighbors(word: str, search: requests.Search, call: Call) -> replies.WordNeighbors:
    return {**_look_up(word, search.repair, call), "neighbors": _search(word, search, call)}


def _point_neighbors(
    vector: Floats | list[float], search: requests.Search, call: Call, exclude: Iterable[str] = ()
) -> replies.PointNeighbors:
    neighbors = _search(vector, search, call, exclude)
    return {"status": "composed" if any(vector) else "empty", "neighbors": neighbors}


def _sum_neighbors(
    positive: list[str], negative: list[str], search: requests.Search, call: Call
) -> replies.SumNeighbors:
    added = [_look_up(word, search.repair, call) for word in positive]
    taken = [_look_up(word, search.repair, call) for word in negative]
    inputs = [info.get("spelling", info["word"]) for info in added + taken]
    vector = call.served.model.combine(positive, negative, search.repair)
    return {**_point_neighbors(vector, search, call, inputs), "positive": added, "negative": taken}


def _answer_queries(request: requests.BatchNeighborsRequest, call: Call) -> Iterator[object]:
    deadline = time.monotonic() + call.limits.max_seconds
    for index, query in enumerate(request.queries):
        if time.monotonic() > deadline:
            limit = describe_limit(call.limits, "max_seconds")
            message = f"queries need too many seconds, so send at most {index:,} at once; {limit}"
            raise ApiError(400, "limit_exceeded", message, "queries")
        try:
            yield _answer_query(query, request, call)
        except gramvec.QueryError as error:
            if error.param != "vector":
                raise
            place = f"queries[{index}]"
            raise gramvec.QueryError(f"{place}.{error}", f"{place}.vector") from None


def _answer_query(
    query: requests.Query, request: requests.BatchNeighborsRequest, call: Call
) -> replies.WordNeighbors | replies.PointNeighbors:
    if query.word is not None:
        return _word_neighbors(query.word, request, call)
    if query.text is not None:
        vector = call.served.model.embed([query.text], request.pooling)[0]
        return _point_neighbors(vector, request, call)
    if query.vector is not None:
        return _point_neighbors(query.vector, request, call)
    return _sum_neighbors(query.positive or [], query.negative or [], request, call)
