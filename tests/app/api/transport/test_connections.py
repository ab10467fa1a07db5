"""Clients that stall are dropped."""

import contextlib
import socket

import pytest

from gramvec_app.api.transport.connections import MOST_BUFFERED_BYTES
from tests.app.serving import connect, read_reply
from tests.helpers import wait_until


def dropped(server, reason):
    events = server.events("connections_dropped")
    return sum(each["count"] for each in events if each["reason"] == reason)


def test_whatever_a_client_stalls_in_it_is_dropped_in_time(hurried):
    lookups = b"GET /v1/neighbors?word=sushi&k=80 HTTP/1.1\r\n\r\n" * 2500
    stalls = [
        b"GET /healthz HTTP/1.1\r\nUnfinished: ",
        b"POST /nowhere HTTP/1.1\r\nContent-Length: 9\r\n\r\n",
        b"not HTTP",
        lookups,
    ]
    server, before = hurried, dropped(hurried, "max_seconds")
    with contextlib.ExitStack() as stack:
        idle = stack.enter_context(connect(server))
        for data in stalls:
            stack.enter_context(connect(server, data))
        wait_until(lambda: dropped(server, "max_seconds") == before + len(stalls))
        idle.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert read_reply(idle)[0] == 200
        assert not server.events("uvicorn.error")


def test_a_client_that_has_stopped_sending_gets_a_light_reply(server):
    with connect(server, b"GET /v1/vector?word=sushi HTTP/1.1\r\n\r\n") as connection:
        connection.shutdown(socket.SHUT_WR)
        assert read_reply(connection)[1]["word"] == "sushi"
        assert connection.recv(1) == b""


def test_all_connections_together_hold_a_bounded_amount(server):
    unfinished = b"GET /%b HTTP/1.1\r\nA: %b" % (b"a" * 60_000, b"a" * 60_000)
    with contextlib.ExitStack() as stack:
        ordinary = stack.enter_context(connect(server, b"GET /healthz HTTP/1.1\r\n"))
        first = stack.enter_context(connect(server, unfinished + b"a" * 4000))
        for _ in range(MOST_BUFFERED_BYTES // len(unfinished)):
            stack.enter_context(connect(server, unfinished))
        wait_until(lambda: dropped(server, "memory"))
        with pytest.raises(ConnectionError):
            read_reply(first)
        ordinary.sendall(b"\r\n")
        assert read_reply(ordinary)[0] == 200
