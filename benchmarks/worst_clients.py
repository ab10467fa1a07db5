"""A worker's memory and probes under the worst clients that stay within the default limits.

python -m benchmarks.worst_clients MODEL [--seconds N] [--only NAME]
"""

import argparse
import contextlib
import itertools
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import orjson
import psutil

import gramvec
from benchmarks.report import environment, table
from benchmarks.servers import HOST, Server, private_megabytes, serving
from benchmarks.words import known_words
from gramvec_app.api.settings import Limits, Settings

# Longer than --max-seconds, so that stalled clients are dropped and others take their places.
SECONDS = 75
_LIMITS = Limits()
_PAUSE_SECONDS = 0.2
# Normalising makes 18 characters of the first, and the second makes Python use 4 bytes for each.
_SWELLING, _WIDE = "ﷺ", "𠮷"


class Crowd(NamedTuple):
    """`threads` clients send the `requests` in turn, and `then` treat their connections."""

    requests: list[bytes]
    threads: int
    then: Callable[[socket.socket], bool]
    connections_each: int = 1
    pause: float = _PAUSE_SECONDS


def _read(connection: socket.socket) -> bool:
    """Read the whole reply. Each of these functions returns whether to keep the connection."""
    while connection.recv(1 << 20):
        pass
    return False


def _stall(connection: socket.socket) -> bool:
    return True


def _leave(connection: socket.socket) -> bool:
    time.sleep(_PAUSE_SECONDS)
    return False


def _post(route: str, **fields: object) -> bytes:
    body = orjson.dumps(fields)
    assert len(body) <= _LIMITS.max_body_bytes
    head = f"POST /v1/{route} HTTP/1.1\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def _filling(item: object) -> list[object]:
    """As many of `item` as a body has room for."""
    return [item] * ((_LIMITS.max_body_bytes - 100) // (len(orjson.dumps(item)) + 1))


def _swelling(length: int) -> str:
    return _WIDE + _SWELLING * (length - 1)


def crowds(model: gramvec.Model) -> dict[str, list[Crowd]]:
    batch, values = _LIMITS.max_batch, _LIMITS.max_json_values - 10
    words, word = known_words(model, batch), _swelling(_LIMITS.max_word_length)
    one_result = {"k": 1, "among": words[:1]}
    bodies = [
        _post("neighbors", queries=[{"positive": [_WIDE * 3] * batch}] * (values // batch), k=1),
        _post("neighbors", queries=[{"vector": [0.123456789012] * values}]),
        _post("neighbors", queries=[{"positive": [word] * batch, "negative": [word] * batch}]),
        _post("neighbors", queries=[{"word": words[0]}], among=_filling(word)),
        _post("embeddings", input=_filling(_WIDE + "a " * (_LIMITS.max_text_length // 2 - 1))),
        _post("embeddings", input=_filling(_swelling(_LIMITS.max_text_length))),
        _post("neighbors", queries=_filling({"text": " ".join(words)}), **one_result),
    ]
    queries = [{"word": each} for each in words[: _LIMITS.max_results // _LIMITS.max_k]]
    replies = [
        _post("vectors", words=[_SWELLING * _LIMITS.max_word_length] * (batch * 9 // 10)),
        _post("neighbors", queries=queries, k=_LIMITS.max_k),
        _post("vectors", words=words),
    ]
    head = b"GET /%b HTTP/1.1\r\nA: %b" % (b"a" * 65_000, b"a" * (_LIMITS.max_header_bytes - 10))
    pipeline = b"GET /openapi.json HTTP/1.1\r\n\r\n" * 4000
    found = {
        "the largest bodies": [Crowd(bodies, 16, _read)],
        "the largest replies, never read": [Crowd(replies, 16, _stall, 4)],
        "clients that leave": [Crowd(bodies + replies, 16, _leave)],
        "the largest headers on 700 connections, and unread pipelines on 40": [
            Crowd([head], 7, _stall, 100, pause=0.02),
            Crowd([pipeline], 2, _stall, 20),
        ],
    }
    return found | {"all of these at once": [crowd for each in found.values() for crowd in each]}


def _act(server: Server, crowd: Crowd, number: int, done: threading.Event) -> None:
    kept: list[socket.socket] = []
    for request in itertools.islice(itertools.cycle(crowd.requests), number, None):
        if done.wait(crowd.pause):
            break
        if len(kept) == crowd.connections_each:
            # Once in a while a client gives up, whether or not it was refused or dropped.
            done.wait(2)
            kept.pop().close()
        connection = socket.socket()
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        connection.settimeout(10)
        with contextlib.suppress(OSError):
            connection.connect((HOST, server.port))
            connection.sendall(request)
            if crowd.then(connection):
                kept.append(connection)
                continue
        connection.close()
    for connection in kept:
        connection.close()


@contextlib.contextmanager
def _watching(read: Callable[[], float], pause: float) -> Iterator[list[float]]:
    """Collect readings on a thread."""
    readings: list[float] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(pause):
            readings.append(read())

    with ThreadPoolExecutor(1) as thread:
        watcher = thread.submit(watch)
        try:
            yield readings
        finally:
            done.set()
    watcher.result()


def _endure(server: Server, clients: list[Crowd], seconds: float) -> str:
    worker, done = psutil.Process(server.pid), threading.Event()

    def probe() -> float:
        started = time.perf_counter()
        server.get("/healthz")
        return time.perf_counter() - started

    members = [(crowd, number) for crowd in clients for number in range(crowd.threads)]
    with (
        _watching(lambda: private_megabytes(worker), 0.005) as memory,
        _watching(probe, 0.05) as probes,
        ThreadPoolExecutor(len(members)) as threads,
    ):
        acting = [threads.submit(_act, server, *member, done) for member in members]
        try:
            time.sleep(seconds)
        finally:
            done.set()
    for each in acting:
        each.result()
    deadline = time.monotonic() + _LIMITS.max_seconds
    while b"\ngramvec_heavy_requests 0.0" not in server.get("/metrics"):
        if time.monotonic() > deadline:
            raise SystemExit("requests kept their places after their clients had left")
        time.sleep(_PAUSE_SECONDS)
    return f"{max(memory):,.0f} MB, {private_megabytes(worker):,.0f} MB; {max(probes):.2f} s"


def measure(model_path: Path, seconds: float = SECONDS, only: str = "") -> list[tuple[str, str]]:
    """Each kind of client meets a new server with one worker."""
    threads = Settings({}).threads
    rows = [(f"A worker with {threads} threads under", "peak memory, afterwards; slowest probe")]
    for name, clients in crowds(gramvec.load(model_path)).items():
        if only in name:
            with serving(model_path) as server:
                rows.append((name, _endure(server, clients, seconds)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--seconds", type=float, default=SECONDS, help="for each kind of client")
    parser.add_argument("--only", default="", help="run the kinds whose names hold this")
    arguments = parser.parse_args()
    header, *rows = measure(arguments.model, arguments.seconds, arguments.only)
    print(environment(), table(list(header), rows), sep="\n\n")


if __name__ == "__main__":
    main()
