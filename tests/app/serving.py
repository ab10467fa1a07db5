"""A real `gramvec serve` process on a free loopback port."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.helpers import gramvec_command, wait_until

# Generous, because a first start compiles, perhaps on a busy machine.
PATIENCE = 240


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
def serving(*arguments, env=None):
    """Yield a `Server` once `gramvec serve ARGUMENTS` is ready. `env` adds variables."""
    command = gramvec_command("serve", *arguments, "--host", "127.0.0.1", "--port", 0)
    inherited = {name: value for name, value in os.environ.items() if "GRAMVEC_" not in name}
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            command, stderr=log, env=inherited | (env or {}), start_new_session=True
        )
        server = Server(process, Path(log.name))
        try:
            wait_until(lambda: server.events("serving") or process.poll() is not None, PATIENCE)
            assert process.poll() is None, server.log()
            server.url = server.events("serving")[0]["url"]
            with httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False) as client:
                server.client = client
                yield server
        finally:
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
