"""A real `gramvec serve` process on a free loopback port."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.helpers import wait_until

# Generous, because a first start compiles, perhaps on a busy machine.
PATIENCE = 240
KEY = "open-sesame"
ORIGIN = "https://app.example.com"
EXTENDED = "tests.app.api.extended"


@dataclass
class Server:
    process: subprocess.Popen
    log_path: Path
    url: str = ""
    client: httpx.Client = None

    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    def events(self, name):
        lines = [line for line in self.log().split("\n")[:-1] if line.startswith("{")]
        return [event for event in map(json.loads, lines) if event["event"] == name]


@contextlib.contextmanager
def serving(*arguments, **options):
    """Yield a `Server` once `gramvec serve ARGUMENTS` is ready. See `starting` for the options."""
    with starting(*arguments, **options) as server:
        wait_until(lambda: server.events("serving") or server.process.poll() is not None, PATIENCE)
        assert server.process.poll() is None, server.log()
        server.url = server.client.base_url = server.events("serving")[0]["url"]
        yield server


@contextlib.contextmanager
def starting(*arguments, env=None, program="gramvec_app", port=0):
    """Yield a `Server` at once. `env` adds variables, and `program` is the module to run."""
    options = [*map(str, arguments), "--host", "127.0.0.1", "--port", str(port)]
    inherited = {name: value for name, value in os.environ.items() if "GRAMVEC_" not in name}
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        httpx.Client(timeout=PATIENCE, trust_env=False) as client,
    ):
        process = subprocess.Popen(
            [sys.executable, "-m", program, "serve", *options],
            stderr=log,
            env=inherited | (env or {}),
            cwd=None if program == "gramvec_app" else Path(__file__).parents[2],
            start_new_session=True,
        )
        try:
            yield Server(process, Path(log.name), client=client)
        finally:
            client.close()
            if process.poll() is None:
                process.terminate()
                try:
                    process.wait(30)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()


def metric(server, name, **labels):
    """The sum of the samples of `name` that have these labels."""
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def start_upload(server, headers):
    """A connection that has sent the headers of a POST, but no body yet."""
    connection = http.client.HTTPConnection("127.0.0.1", server.client.base_url.port, PATIENCE)
    connection.putrequest("POST", "/v1/vectors")
    connection.putheader("Authorization", server.client.headers.get("Authorization", ""))
    for name, value in headers.items():
        connection.putheader(name, value)
    connection.endheaders()
    return contextlib.closing(connection)


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def connect(server, data=b""):
    """A socket that has sent `data`. It takes in little, so replies that it leaves unread stall."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 14)
    connection.settimeout(PATIENCE)
    connection.connect(("127.0.0.1", server.client.base_url.port))
    connection.sendall(data)
    return connection


def raw_post(path, fields, headers=""):
    body = json.dumps(fields).encode()
    return f"POST {path} HTTP/1.1\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


def read_reply(connection):
    """The status and the JSON of the next reply on a socket."""
    with http.client.HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, json.loads(reply.read())


def logged(server, request_id):
    """The log's line for a request, once it is there."""

    def lines():
        return [each for each in server.events("request") if each["request_id"] == request_id]

    wait_until(lines)
    return lines()[0]
