"""The API key, CORS, limits, overload and the log, on a server with all of them set."""

import asyncio
import contextlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramvec_app.api.capacity import Capacity
from gramvec_app.api.errors import ApiError
from gramvec_app.api.parsing import _brackets
from gramvec_app.api.settings import Limits, Settings
from tests.app.serving import metric, serving, start_upload
from tests.helpers import syllable_words, wait_until, write_random_model

KEY = "open-sesame"
ORIGIN = "https://app.example.com"


@pytest.fixture(scope="module")
def guarded(model_path, tmp_path_factory):
    other = write_random_model(tmp_path_factory.mktemp("models") / "other", syllable_words(3000))
    variables = {
        "GRAMVEC_MODELS": f"{model_path}, team/無作為={other}",
        "GRAMVEC_API_KEY": f"{KEY}\n",
        "GRAMVEC_CORS_ORIGINS": f"{ORIGIN}/",
        "GRAMVEC_MAX_BODY_BYTES": "100000",
        "GRAMVEC_MAX_WORD_LENGTH": "30",
        "GRAMVEC_MAX_TEXT_LENGTH": "60",
        "GRAMVEC_MAX_K": "1",
    }
    flags = "--max-k 20 --max-batch 8 --max-json-depth 4 --max-results 100 --max-filter-words 3"
    with serving(*flags.split(), "--max-queue", 1, env=variables) as running:
        running.client.headers["Authorization"] = f"Bearer {KEY}"
        yield running


@pytest.mark.parametrize("given_key", ["", "Bearer", f"Bearer {KEY}x", f"Basic {KEY}", KEY])
def test_only_probes_and_pages_are_open(guarded, given_key):
    def status(path):
        return guarded.client.get(path, headers={"Authorization": given_key}).status_code

    for path in ("/v1/vector?word=a", "/v1/models", "/v1/models/topics", "/metrics", "/other"):
        assert status(path) == 401
    for path in ("/healthz", "/readyz", "/", "/static/main.js", "/docs", "/openapi.json"):
        assert status(path) == 200


def test_several_models_are_chosen_by_name(guarded):
    def get(**model):
        return guarded.client.get("/v1/vector", params={"word": "sushi", **model})

    assert len(get(model="topics").json()["vector"]) == 24
    assert len(get(model="team/無作為").json()["vector"]) == 16
    assert guarded.client.get("/v1/models/team/無作為").json()["dim"] == 16
    assert (get().status_code, get().json()["error"]["param"]) == (400, "model")
    assert get(model="text-embedding-ada-002").status_code == 404


def test_a_model_without_context_vectors_says_so(guarded):
    reply = guarded.client.get("/v1/contexts?word=a&model=team/無作為")
    assert reply.status_code == 400
    assert "no context vectors" in reply.json()["error"]["message"]


def test_cors_allows_the_named_origin_only(guarded):
    def preflight(origin):
        asked = {"Access-Control-Request-Method": "POST", "Authorization": "", "Origin": origin}
        return guarded.client.options("/v1/vectors", headers=asked)

    assert preflight(ORIGIN).headers["Access-Control-Allow-Origin"] == ORIGIN
    assert "Access-Control-Allow-Origin" not in preflight("https://other.example.com").headers


@pytest.mark.parametrize(
    ("route", "body_of", "limit", "flag"),
    [
        ("vectors", lambda size: {"words": ["a"] * size}, 8, "--max-batch"),
        ("vectors", lambda size: {"words": ["語" * size]}, 30, "--max-word-length"),
        ("embeddings", lambda size: {"input": ["a"] * size}, 8, "--max-batch"),
        ("embeddings", lambda size: {"input": "a" * size}, 60, "--max-text-length"),
        ("neighbors", lambda size: {"queries": [], "k": size}, 20, "--max-k"),
        ("neighbors", lambda size: {"queries": [], "among": ["a"] * size}, 3, "--max-filter-words"),
        (
            "neighbors",
            lambda size: {"queries": [{"word": "a"}] * size, "k": 20},
            5,
            "--max-results",
        ),
        (
            "embeddings",
            lambda size: {"input": '"[[[[\\', "user": json.loads("[" * size + "]" * size)},
            3,
            "--max-json-depth",
        ),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(guarded, route, body_of, limit, flag):
    reached, passed = (
        guarded.client.post(f"/v1/{route}", json={"model": "topics", **body_of(size)})
        for size in (limit, limit + 1)
    )
    assert (reached.status_code, passed.status_code) == (200, 400)
    assert passed.json()["error"]["code"] == "limit_exceeded"
    assert flag in passed.json()["error"]["message"]


def depth_of(value):
    items = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(depth_of, items), default=0) if isinstance(items, list) else 0


TRICKY_TEXT = st.text('[]{}"\\a')


@given(st.recursive(TRICKY_TEXT, lambda v: st.lists(v) | st.dictionaries(TRICKY_TEXT, v)))
def test_depth_is_measured_without_parsing(value):
    assert _brackets(json.dumps([value]).encode()).cumsum().max() == depth_of([value])


def test_a_flood_of_lists_is_refused_unparsed(guarded):
    reply = guarded.client.post("/v1/vectors", content=b"[" + b"[]," * 20_000)
    assert "--max-batch" in reply.json()["error"]["message"]
    full = {"model": "topics", "among": ["a"], "exclude": ["b"]}
    full["queries"] = [{"positive": ["a"], "negative": ["b"]}] * 8
    assert guarded.client.post("/v1/neighbors", json=full).status_code == 200


def test_a_body_is_refused_before_it_ends(guarded):
    with start_upload(guarded, {"Content-Length": 100_001}) as declared:
        assert declared.getresponse().status == 413
    with start_upload(guarded, {"Transfer-Encoding": "chunked"}) as chunked:
        chunked.send(b"%x\r\n%b\r\n" % (60_000, b" " * 60_000) * 2)
        assert chunked.getresponse().status == 413
    pieces = iter([b'{"model": "topics",', b'"words": []}'])
    assert guarded.client.post("/v1/vectors", content=pieces).json() == {"data": []}


def test_overload_refuses_heavy_requests_and_answers_light_ones(guarded):
    places = guarded.events("serving")[0]["threads"] + 1
    light = "/v1/neighbors?model=topics&word=sushi"
    with contextlib.ExitStack() as uploads:
        for _ in range(places):
            uploads.enter_context(start_upload(guarded, {"Content-Length": 50_000}))
        wait_until(lambda: metric(guarded, "gramvec_heavy_requests") == places)
        refused = guarded.client.get(f"{light}&exact=true")
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert guarded.client.get(light).status_code == 200
        assert guarded.client.get("/readyz").status_code == 200
    wait_until(lambda: metric(guarded, "gramvec_heavy_requests") == 0)
    assert guarded.client.get(f"{light}&exact=true").status_code == 200


def test_light_requests_past_the_limit_are_shed_for_one_turn():
    capacity = Capacity(Settings({}, limits=Limits(max_concurrent=3)))

    async def request():
        capacity.admit()

    async def refusals(count):
        outcomes = await asyncio.gather(*(request() for _ in range(count)), return_exceptions=True)
        return [each.status for each in outcomes if isinstance(each, ApiError)]

    async def bursts():
        return [await refusals(5), await refusals(3)]

    assert asyncio.run(bursts()) == [[429, 429], []]


def test_a_long_batch_holds_nothing_up_and_is_cut_off(model_path):
    body = {"queries": [{"word": "sushi"}] * 4096, "among": syllable_words(50_000)}
    with serving(model_path, "--max-seconds", 2) as running, ThreadPoolExecutor() as threads:
        batch = threads.submit(running.client.post, "/v1/neighbors", json=body)
        with start_upload(running, {"Content-Length": 10}) as stalled:
            wait_until(lambda: metric(running, "gramvec_heavy_requests") or batch.done())
            assert running.client.get("/v1/neighbors?word=sushi").status_code == 200
            assert "--max-seconds" in batch.result().json()["error"]["message"]
            assert stalled.getresponse().status == 408
        wait_until(
            lambda: any(
                each["method"] == "POST" and each["model"] for each in running.events("request")
            )
        )
        methods = [each["method"] for each in running.events("request") if each["model"]]
        assert methods == ["GET", "POST"]


def test_the_log_and_metrics_hold_no_users_text(guarded):
    client, secret = guarded.client, "confidential"
    client.get(f"/v1/neighbors?model=topics&word={secret}&repair=true")
    client.get(f"/v1/vector?model={secret}&word=a")
    client.get(f"/v1/models/{secret}")
    client.get(f"/{secret}")
    client.post("/v1/embeddings", json={"model": "topics", "input": secret})
    client.post("/v1/vectors", json={secret: secret})
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as connection:
        connection.sendall(f"{secret} / HTTP/1.1\r\n\r\n".encode())
        assert b"400" in connection.recv(100)
    unsafe = client.get("/v1/models", headers={"X-Request-ID": f'" {secret}'})
    assert secret not in unsafe.headers["X-Request-ID"]
    reply = client.get("/v1/vector?model=topics&word=a", headers={"X-Request-ID": "trace-7"})
    assert reply.headers["X-Request-ID"] == "trace-7"

    def traced():
        return [each for each in guarded.events("request") if each["request_id"] == "trace-7"]

    wait_until(traced)
    [line] = traced()
    assert (line["route"], line["status"], line["model"]) == ("/v1/vector", 200, "topics")
    assert all(json.loads(line)["event"] for line in guarded.log().splitlines())
    for text in (guarded.log(), client.get("/metrics").text):
        assert secret not in text
        assert KEY not in text
