"""The fast path answers as the route does. Under /slow, the same routes have no fast path."""

import pytest

from gramvec_app.api.transport.fast_path import FAST_PATHS
from tests.app.serving import logged, metric

QUERIES = [
    "word=sushi",
    "word=goverment&repair=true",
    "word=東京&normalize=1&encoding_format=base64",
    "word=&k=3",
    "word",
    "word=a+b%26c&unknown=1&unknown=2&&=",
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


def outcome(server, path, **options):
    reply = server.client.get(path, **options)
    headers = dict(reply.headers)
    del headers["date"]
    line = logged(server, headers.pop("x-request-id"))
    noted = {name: line[name] for name in ("method", "status", "model", "fingerprint", "error")}
    return reply.status_code, headers, reply.content, noted


@pytest.mark.parametrize("path", FAST_PATHS)
def test_status_headers_body_and_log_are_the_routes(guarded, path):
    queries = [f"model=topics&{query}" for query in QUERIES] + ["", "word=a", "word=a&model=b"]
    statuses = set()
    for query in queries:
        fast = outcome(guarded, f"{path}?{query}")
        assert fast == outcome(guarded, f"/slow{path}?{query}"), query
        statuses.add(fast[0])
    assert statuses == {200, 400, 404}
    keyless = {"headers": {"Authorization": ""}}
    assert outcome(guarded, path, **keyless) == outcome(guarded, f"/slow{path}", **keyless)


@pytest.mark.parametrize("prefix", ["", "/slow"])
@pytest.mark.parametrize("path", FAST_PATHS)
def test_requests_and_words_are_counted_once(guarded, prefix, path):
    def counts():
        requests = metric(guarded, "gramvec_requests_total", route=prefix + path)
        return requests, metric(guarded, "gramvec_words_total")

    requests, words = counts()
    guarded.client.get(f"{prefix}{path}?model=topics&word=sushi")
    assert counts() == (requests + 1, words + 1)
