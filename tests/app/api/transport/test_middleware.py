"""The API key, CORS and the log."""

import json
import socket

import pytest

from tests.app.serving import KEY, ORIGIN
from tests.helpers import wait_until


@pytest.mark.parametrize("given_key", ["", "Bearer", f"Bearer {KEY}x", f"Basic {KEY}", KEY])
def test_only_probes_and_pages_are_open(guarded, given_key):
    def status(path):
        return guarded.client.get(path, headers={"Authorization": given_key}).status_code

    for path in ("/v1/vector?word=a", "/v1/models", "/v1/models/topics", "/metrics", "/other"):
        assert status(path) == 401
    for path in ("/healthz", "/readyz", "/", "/static/main.js", "/docs", "/openapi.json"):
        assert status(path) == 200
    assert status("/docs/") == 307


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

    assert "DELETE" in preflight(ORIGIN).headers["Access-Control-Allow-Methods"]
    assert preflight(ORIGIN).headers["Access-Control-Allow-Origin"] == ORIGIN
    assert "Access-Control-Allow-Origin" not in preflight("https://other.example.com").headers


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
