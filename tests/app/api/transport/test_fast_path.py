"""The fast path answers as the route does. Under /slow, the same routes have no fast path."""

import pytest

from tests.app.serving import logged, metric

FAST_PATHS = ["/v1/vector", "/v1/neighbors"]
QUERIES = [
    "word=sushi",
    "word=goverment&repair=true",
    "word=東京&normalize=1&encoding_format=base64",
    "word=&k=3",
    "word",
    "word=a+b%26c&&",
    "word=a&unknown=1",
    "word=sushi&among=bread&among=whale&exclude=whale",
    "word=sushi&among=&exact=yes&min_score=0.5&min_count=2",
    "word=sushi&" + "exclude=a&" * 4,
    "word=" + "a" * 31,
    "word=a&word=b",
    "word=a&k=21",
    "word=a&k=&repair=perhaps",
    "word=a&min_score=nan&encoding_format=hex",
    "word=%FF",
    "k=0",
]


def compare(server, method, path, requests):
    """Send each request both ways, check that the outcomes agree, and return their statuses."""

    def send(prefix, query="", **options):
        return server.client.request(method, f"{prefix}{path}?{query}", **options)

    fast, slow = ([send(prefix, **each) for each in requests] for prefix in ("", "/slow"))
    logged(server, slow[-1].headers["x-request-id"])
    lines = {line["request_id"]: line for line in server.events("request")}

    def outcome(reply):
        headers = dict(reply.headers)
        del headers["date"]
        line = lines[headers.pop("x-request-id")]
        noted = [line[name] for name in ("method", "status", "model", "fingerprint", "error")]
        return reply.status_code, headers, reply.content, noted

    assert list(map(outcome, fast)) == list(map(outcome, slow))
    return {reply.status_code for reply in fast}


@pytest.mark.parametrize("path", FAST_PATHS)
def test_status_headers_body_and_log_are_the_routes(guarded, path):
    queries = [f"model=topics&{query}" for query in QUERIES] + ["", "word=a", "word=a&model=b"]
    requests = [{"query": query} for query in queries] + [{"headers": {"Authorization": ""}}]
    assert compare(guarded, "GET", path, requests) == {200, 400, 401, 404}


def test_a_body_is_answered_as_by_the_route(guarded):
    bodies = [{"input": "sushi"}, {"input": ["a", ""], "encoding_format": "base64"}, {"input": [1]}]
    requests = [{"json": {"model": "topics", **body}} for body in bodies]
    requests += [{"content": content} for content in (b"", b"[]", b"{", b" " * 100_001)]
    assert compare(guarded, "POST", "/v1/embeddings", requests) == {200, 400, 413}


@pytest.mark.parametrize("prefix", ["", "/slow"])
@pytest.mark.parametrize("path", FAST_PATHS)
def test_requests_and_words_are_counted_once(guarded, prefix, path):
    def counts():
        requests = metric(guarded, "gramvec_requests_total", route=prefix + path)
        return requests, metric(guarded, "gramvec_words_total")

    requests, words = counts()
    guarded.client.get(f"{prefix}{path}?model=topics&word=sushi")
    assert counts() == (requests + 1, words + 1)
