"""HTTP itself: offers of another protocol, huge headers and pipelined requests."""

import io
import itertools
import json
import re

import pytest
from hypothesis import given, strategies as st

from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.framing import Framer
from tests.app.serving import connect, logged, raw_post, read_reply

# As Java's HttpClient sends them.
H2C = "Connection: Upgrade, HTTP2-Settings\r\nHTTP2-Settings: AAEAAEAA\r\nUpgrade: h2c\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\n"


@pytest.mark.parametrize("offer", [H2C, "Connection: upgrade\r\nUpgrade: websocket\r\n"])
def test_an_offer_to_upgrade_is_answered_in_http_1(server, offer):
    head = f"POST /v1/vectors HTTP/1.1\r\n{offer}Transfer-Encoding: chunked\r\n\r\n".encode()
    with connect(server) as connection:
        for count in (1, 3000):
            connection.sendall(raw_post("/v1/vectors", {"words": ["sushi"] * count}, offer))
            assert len(read_reply(connection)[1]["data"]) == count
        connection.sendall(f"GET /v1/vector?word=東京 HTTP/1.1\r\n{offer}\r\n".encode())
        assert read_reply(connection)[1]["word"] == "東京"
        connection.sendall(head)
        server.client.get("/healthz")  # so that the body comes apart from the headers
        connection.sendall(b'c\r\n{"words":[]}\r\n0\r\n\r\n')
        assert read_reply(connection) == (200, {"data": []})


@pytest.mark.parametrize(
    ("request_bytes", "status", "text"),
    [
        (HEALTH + b"A: " + b"a" * 40_000_000, 431, "--max-header-bytes"),
        (HEALTH + b"A: b\r\n" * 201 + b"\r\n", 431, "too many headers"),
        (HEALTH + b"A: b\r\n" * 100_000, 431, "too many headers"),
        (b"\r\n" * 100_000, 400, "not valid HTTP"),
        (b"\x16\x03\x01\x02\x00", 400, "not valid HTTP"),
        (b"GET /healthz HTTP/1.1\n\n", 400, "not valid HTTP"),
        (b"GET /" + b"a" * 1_000_000, 400, "64 KB"),
        (b"CONNECT /healthz HTTP/1.1\r\n\r\n", 400, "not valid HTTP"),
        (
            b"POST /v1/vectors HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: "
            + b"a" * 1_000_000,
            431,
            "--max-header-bytes",
        ),
    ],
    ids=["huge", "many", "endless", "blank lines", "TLS", "bare LF", "URL", "CONNECT", "trailer"],
)
def test_an_endless_head_is_refused_before_it_ends(server, request_bytes, status, text):
    with connect(server, request_bytes) as connection:
        found, reply = read_reply(connection)
        assert found == status
        assert text in reply["error"]["message"]
        assert connection.recv(1) == b""
    assert not server.events("uvicorn.error")


def test_the_limit_on_headers_is_exact_and_leaves_the_url_out(guarded):
    for size, status in (9000, 200), (9001, 431):
        header = b"A: ".ljust(size - 2, b"a") + b"\r\n"
        request = b"GET /healthz?api-version=%b HTTP/1.1\r\n%b\r\n" % (b"q" * 60_000, header)
        with connect(guarded, request) as connection:
            assert read_reply(connection)[0] == status


def test_pipelined_requests_are_all_answered_in_order(server):
    words = [f"w{number}" for number in range(1500)]
    requests = [f"GET /v1/vector?word={word} HTTP/1.1\r\n\r\n".encode() for word in words]
    requests[700] = raw_post("/v1/vectors", {"words": ["w700"], "model": "text-embedding-" * 999})
    last = HEALTH + b"Connection: close\r\n\r\n"
    with connect(server, b"".join([*requests, last])) as client, client.makefile("rb") as replies:
        content = replies.read().decode()
    assert re.findall(r'"word":"(\w+)"', content) == words
    assert json.loads(content.rpartition("\r\n")[2]) == {"status": "ok"}


@given(st.lists(st.integers(1, 60), min_size=1))
def test_requests_are_cut_apart_wherever_the_packets_end(sizes):
    chunked = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n\r\n\r\n\r\n0\r\n"
    sized = b"POST / HTTP/1.1\r\ncontent-LENGTH:  04\r\n\r\n\r\n\r\n"
    requests = [chunked + b"\r\n", sized, HEALTH + b"\r\n", chunked + b"A: b\r\n\r\n", sized]
    stream, framer, found = io.BytesIO(b"\r\n".join(requests)), Framer(Limits()), []
    for packet in itertools.takewhile(bool, map(stream.read, itertools.cycle(sizes))):
        framer.unread += packet
        while True:
            if framer.in_body and (piece := framer.take_body()):
                found[-1] += piece
            elif not framer.in_body and (piece := framer.take_head()):
                found.append(piece)
            else:
                break
    assert found == requests


def test_a_bad_chunk_from_a_client_that_expects_to_continue_is_no_crash(server):
    head = b"POST /v1/vectors HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n"
    with connect(server, head + b"X-Request-ID: chunk\r\n\r\nnot a size\r\n") as connection:
        assert read_reply(connection)[1]["error"]["code"] == "invalid_http"
    assert logged(server, "chunk")["error"] == "disconnected"
