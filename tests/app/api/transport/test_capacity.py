"""Overload, deadlines, and clients that leave or do not read."""

import asyncio
import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from gramvec_app.api.errors import ApiError
from gramvec_app.api.settings import Limits, Settings
from gramvec_app.api.transport.capacity import Capacity
from tests.app.serving import (
    EXTENDED,
    KEY,
    connect,
    logged,
    metric,
    raw_post,
    read_reply,
    serving,
    start_upload,
)
from tests.helpers import syllable_words, wait_until, write_random_model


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


def test_a_long_batch_holds_nothing_up_and_is_cut_off(hurried):
    body = {"queries": [{"word": "sushi"}] * 4096, "among": syllable_words(50_000)}
    with ThreadPoolExecutor() as threads:
        batch = threads.submit(hurried.client.post, "/v1/neighbors", json=body)
        with start_upload(hurried, {"Content-Length": 10}) as stalled:
            wait_until(lambda: heavy_requests(hurried) or batch.done())
            light = hurried.client.get("/v1/neighbors?word=sushi")
            assert "--max-seconds" in batch.result().json()["error"]["message"]
            assert stalled.getresponse().status == 408
    first, last = (
        logged(hurried, each.headers["X-Request-ID"]) for each in (light, batch.result())
    )
    assert first["status"] == 200
    assert first["time"] < last["time"]


@pytest.fixture(scope="module")
def wide_model(tmp_path_factory):
    """Its reply to `LARGEST_BATCH` is 14 MB, more than a socket takes in."""
    return write_random_model(tmp_path_factory.mktemp("wide") / "wide", ["a", "b"], dim=300)


LARGEST_BATCH = raw_post("/v1/vectors", {"words": ["a"] * 4096})


def heavy_requests(server):
    return metric(server, "gramvec_heavy_requests")


def test_an_unread_reply_counts_until_it_is_read_or_its_client_leaves(wide_model):
    with serving(wide_model, "--max-queue-bytes", 20_000_000) as server:
        with connect(server, LARGEST_BATCH) as slow, connect(server, LARGEST_BATCH) as leaving:
            for connection in slow, leaving:
                connection.recv(1, socket.MSG_PEEK)
            assert heavy_requests(server) == 2
            assert server.client.get("/v1/neighbors?word=a&exact=true").status_code == 429
            assert server.client.get("/v1/neighbors?word=a").status_code == 200
            assert len(read_reply(slow)[1]["data"]) == 4096
            wait_until(lambda: heavy_requests(server) == 1)
        wait_until(lambda: heavy_requests(server) == 0)

        with start_upload(server, {"Content-Length": 30_000_000}):
            wait_until(lambda: heavy_requests(server) == 1)
            with start_upload(server, {"Content-Length": 10_000}) as further:
                assert further.getresponse().status == 429


def test_the_work_of_clients_that_leave_is_stopped_or_never_begun(guarded):
    def jobs():
        return guarded.client.get("/v1/jobs").json()

    def start(name):
        head = f"GET /v1/jobs/{name} HTTP/1.1\r\nAuthorization: Bearer {KEY}\r\n"
        return connect(guarded, f"{head}X-Request-ID: {name}\r\n\r\n".encode())

    running = [f"running-{number}" for number in range(guarded.events("serving")[0]["threads"])]
    with contextlib.ExitStack() as stack:
        for name in running:
            stack.enter_context(start(name))
        wait_until(lambda: len(jobs()["started"]) == len(running))
        with start("waiting"):
            wait_until(lambda: heavy_requests(guarded) == len(running) + 1)
        assert logged(guarded, "waiting")["error"] == "disconnected"
    wait_until(lambda: heavy_requests(guarded) == 0)
    assert {logged(guarded, name)["error"] for name in running} == {"disconnected"}
    assert sorted(jobs()["started"]) == sorted(jobs()["ended"]) == sorted(running)


# Each would take many seconds: normalising makes 18 characters of this one.
SLOW_WORD = "ﷺ" * 1000


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("embeddings", {"input": [SLOW_WORD * 100] * 100}),
        ("vectors", {"words": [SLOW_WORD] * 10_000}),
        ("vectors", {"words": ["goverment"] * 1_000_000, "repair": True}),
        ("embeddings", {"input": ["goverment"] * 1_000_000, "repair": True}),
        ("neighbors", {"queries": [{"text": SLOW_WORD * 100}] * 100}),
        ("neighbors", {"queries": [{"positive": ["goverment"] * 1_000_000}], "repair": True}),
        ("neighbors", {"queries": [{"word": "a"}], "among": [SLOW_WORD] * 10_000}),
    ],
    ids=["texts", "words", "repairs", "repaired texts", "text queries", "sum", "filter"],
)
def test_the_time_limit_holds_on_every_batch(hurried, route, body):
    error = hurried.client.post(f"/v1/{route}", json=body).json()["error"]
    assert error["code"] == "limit_exceeded"
    assert "--max-seconds" in error["message"]
    wait_until(lambda: heavy_requests(hurried) == 0)


def test_work_that_cannot_be_stopped_is_refused_in_time_and_keeps_its_place(hurried, tmp_path):
    try:
        reply = hurried.client.get(f"/v1/block?until={tmp_path}/go")
        assert "--max-seconds" in reply.json()["error"]["message"]
        assert heavy_requests(hurried) == 1
    finally:
        (tmp_path / "go").touch()
    wait_until(lambda: heavy_requests(hurried) == 0)


@pytest.mark.parametrize(("note", "status"), [("", 409), ("slowly", 400)])
def test_the_body_of_a_refused_request_is_freed_without_a_collection(hurried, note, status):
    reply = hurried.client.post("/v1/refusals", json={"words": ["a"] * 5000, "note": note})
    assert reply.status_code == status
    wait_until(lambda: hurried.client.get("/v1/refusals").json() == 0, 10)


def test_unread_replies_are_dropped_and_work_that_outlasts_a_shutdown_is_refused(wide_model):
    flags = ("--max-seconds", 1, "--max-queue-bytes", 1_000_000)
    with serving(wide_model, *flags, program=EXTENDED) as server, contextlib.ExitStack() as stack:
        threads = server.events("serving")[0]["threads"]
        for _ in range(3):
            stack.enter_context(connect(server, LARGEST_BATCH))
        wait_until(lambda: len(server.events("request")) == 3)
        assert heavy_requests(server) == 0
        assert server.events("connections_dropped")

        job = b"GET /v1/jobs/endless HTTP/1.1\r\n\r\n"
        clients = [stack.enter_context(connect(server, job)) for _ in range(min(4 * threads, 32))]
        wait_until(lambda: heavy_requests(server))
        server.process.terminate()
        codes = {read_reply(client)[1]["error"]["code"] for client in clients}
        assert codes - {"limit_exceeded"} == {"shutting_down"}
        assert server.process.wait(60) == 0
