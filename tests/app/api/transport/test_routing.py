"""A plain FastAPI route gets the key, limits, admission, errors, metrics and log unasked."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.app.serving import logged, metric
from tests.helpers import wait_until

ORDERS = "/v1/shelves/top/orders"


def test_it_behaves_as_in_fastapi(guarded):
    reply = guarded.client.get("/v1/shelves/top?k=3&tag=a&tag=b")
    assert reply.json() == {"name": "top", "k": 3, "tags": ["a", "b"]}
    for note in ("", "long enough for a thread" * 1000):
        reply = guarded.client.post(ORDERS, json={"words": ["a", "b"], "note": note})
        assert (reply.status_code, reply.json()) == (201, {"count": 2})


def test_json_may_be_nested_as_deeply_as_the_limit(guarded):
    body = {"words": ['"[[[[\\'], "note": [[[]]]}
    assert guarded.client.post(ORDERS, json=body).status_code == 201


def test_it_needs_the_key_and_the_document_says_so(guarded):
    assert guarded.client.get("/v1/shelves/top", headers={"Authorization": ""}).status_code == 401
    paths = guarded.client.get("/openapi.json").json()["paths"]
    operation = paths["/v1/shelves/{name}/orders"]["post"]
    assert operation["security"]
    assert set(operation["responses"]) == {"201", "400", "401", "404", "408", "413", "429", "503"}


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "text"),
    [
        ("POST", ORDERS, " " * 100_001, 413, "--max-body-bytes"),
        ("POST", ORDERS, '{"words": [], "note": [[[[]]]]}', 400, "--max-json-depth"),
        ("POST", ORDERS, f'{{"words": [], "note": {[0] * 500}}}', 400, "--max-json-values"),
        ("POST", ORDERS, f'{{"words": {[0] * 9}}}', 400, "--max-batch"),
        ("POST", ORDERS, "{}", 400, "words is required"),
        ("POST", ORDERS, "{", 400, "must be JSON"),
        ("GET", "/v1/shelves/top?k=many", "", 400, "k must be a valid integer"),
        ("GET", "/v1/shelves/top?k=1&k=2", "", 400, "k may be given only once"),
        ("GET", "/v1/shelves/top?tag=%FF", "", 400, "UTF-8"),
        ("GET", "/v1/shelves/missing", "", 404, "no such shelf"),
        ("GET", "/v1/shelves/broken", "", 500, "the server failed"),
        ("GET", ORDERS, "", 405, "takes only POST"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_it_is_held_to_the_limits_and_refuses_in_the_one_shape(
    guarded, method, path, body, status, text
):
    reply = guarded.client.request(method, path, content=body)
    assert reply.status_code == status
    assert text in reply.json()["error"]["message"]
    line = logged(guarded, reply.headers["X-Request-ID"])
    assert (line["status"], line["error"]) == (status, reply.json()["error"]["code"])


def test_it_is_counted_and_logged_under_its_pattern(guarded):
    labels = {"route": "/v1/shelves/{name}", "status": "200"}
    before = metric(guarded, "gramvec_requests_total", **labels)
    reply = guarded.client.get("/v1/shelves/private")
    line = logged(guarded, reply.headers["X-Request-ID"])
    assert (line["route"], line["model"]) == (labels["route"], None)
    assert "X-Model-Fingerprint" not in reply.headers
    assert metric(guarded, "gramvec_requests_total", **labels) == before + 1
    assert "private" not in guarded.log() + guarded.client.get("/metrics").text


def test_with_two_models_both_are_named(guarded):
    cards = guarded.client.get("/v1/models").json()["data"]
    fingerprints = ", ".join(card["fingerprint"] for card in cards)
    reply = guarded.client.get("/v1/compare?a=topics&b=team/無作為")
    assert (reply.json(), reply.headers["X-Model-Fingerprint"]) == ([24, 16], fingerprints)
    line = logged(guarded, reply.headers["X-Request-ID"])
    assert (line["model"], line["fingerprint"]) == ("topics, team/無作為", fingerprints)


def test_its_work_takes_a_place_among_the_heavy_requests(guarded, tmp_path):
    places, path = guarded.events("serving")[0]["threads"] + 1, f"/v1/block?until={tmp_path}/go"
    with ThreadPoolExecutor(places) as threads:
        try:
            blocked = [threads.submit(guarded.client.get, path) for _ in range(places)]
            wait_until(lambda: metric(guarded, "gramvec_heavy_requests") == places)
            assert guarded.client.post(ORDERS, json={"words": []}).status_code == 429
            assert guarded.client.get("/v1/shelves/top").status_code == 200
        finally:
            (tmp_path / "go").touch()
    assert {each.result().status_code for each in blocked} == {200}
