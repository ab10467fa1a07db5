"""Install the image's contents, then run the Compose files' commands in it, without Docker.

Run `python -m deploy.rehearse` as root on Linux. The commands run as the image's user, on a
read-only root with no home folder. Only their addresses are changed, to free loopback ports.
"""

import contextlib
import json
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import yaml  # type: ignore[import-untyped]

from deploy.image import CHECKOUT, Image, build

_API_KEY = "rehearsal"
_CORPUS = "東京の大学で音楽を学ぶ。\n京都の学校で歴史を教える。\n大阪の会社で料理を作る。\n" * 2000
_TRAIN_FLAGS = "--tokenizer sudachi --dim 16 --threads 1"
_PATIENCE_SECONDS = 300


class Containers:
    """The Compose services, as processes inside the image."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.http_port, self.dask_port = _free_port(), _free_port()
        self.services: dict[str, Any] = {}
        for file in (CHECKOUT / "deploy").glob("compose*.yaml"):
            self.services |= yaml.safe_load(file.read_text())["services"]

    def command(self, name: str, *more: str) -> list[str]:
        service = self.services[name]
        line = service["command"].replace("${TRAIN_FLAGS:-}", _TRAIN_FLAGS)
        line = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", line)
        entrypoint = service.get("entrypoint") or self.image.listed("ENTRYPOINT")
        return self.inside([*entrypoint, *shlex.split(line), *more], name)

    def health_check(self, name: str) -> list[str]:
        own = self.services[name].get("healthcheck")
        return self.inside(own["test"][1:] if own else self.image.listed("HEALTHCHECK"), name)

    def inside(self, command: list[str], name: str) -> list[str]:
        command = [
            re.sub(r"\b8786\b", self.dask_port, word).replace("dask-scheduler", "127.0.0.1")
            for word in command
        ]
        writable = self.image.listed("VOLUME")
        if "models:/models" in self.services[name].get("volumes", []):
            writable.append("/models")
        environment = {
            "HOME": "/",
            "GRAMVEC_HOST": "127.0.0.1",
            "GRAMVEC_PORT": self.http_port,
            "GRAMVEC_WORKERS": "2",
            "GRAMVEC_API_KEY": _API_KEY,
        }
        return self.image.enter(command, environment, writable)

    def run(self, name: str, *more: str) -> None:
        subprocess.run(self.command(name, *more), check=True, timeout=_PATIENCE_SECONDS)

    @contextlib.contextmanager
    def running(self, name: str, *more: str, wait: bool = True) -> Iterator[None]:
        with subprocess.Popen(self.command(name, *more)) as process:
            try:
                deadline = time.monotonic() + _PATIENCE_SECONDS
                while wait and not _succeeds(self.health_check(name)):
                    alive = process.poll() is None and time.monotonic() < deadline
                    _require(alive, f"{name} becomes healthy")
                    time.sleep(2)
                yield
            finally:
                process.terminate()

    def fetch(self, path: str) -> bytes:
        headers = {"Authorization": f"Bearer {_API_KEY}"}
        request = Request(f"http://127.0.0.1:{self.http_port}{path}", headers=headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
            return bytes(reply.read())


def rehearse_serving(containers: Containers) -> None:
    _require(not _succeeds(containers.inside(["touch", "/file"], "serve")), "/ is read-only")
    containers.run("train")
    _require(not _succeeds(containers.health_check("serve")), "no server, no health")
    with containers.running("serve"):
        answer = json.loads(containers.fetch("/v1/neighbors?word=%E6%9D%B1%E4%BA%AC"))
        _require(answer["status"] == "known" and answer["neighbors"], "東京 has neighbours")
        _require(b"static/main.js" in containers.fetch("/"), "the explorer is installed")
        _require(containers.fetch("/static/main.js"), "its scripts are installed")
        containers.run("train")
        _require(_succeeds(containers.health_check("serve")), "a second training breaks nothing")


def rehearse_dask(containers: Containers) -> None:
    loopback = ("--host", "127.0.0.1")
    manifest = containers.image.path("/models/default/manifest.json")
    before = manifest.read_text()
    with (
        containers.running("dask-scheduler", *loopback),
        containers.running("dask-worker", *loopback, wait=False),
        containers.running("dask-worker", *loopback, wait=False),
    ):
        containers.run("dask-train")
    _require(manifest.read_text() != before, "training on Dask replaces the model")


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, check=False, capture_output=True).returncode == 0


def _require(condition: object, claim: str) -> None:
    if not condition:
        sys.exit(f"The rehearsal failed at: {claim}")


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        image = build(Path(folder))
        image.path("/corpus").write_text(_CORPUS, encoding="utf-8")
        containers = Containers(image)
        rehearse_serving(containers)
        rehearse_dask(containers)
    sys.stdout.write("The image installs, trains, serves, and trains on Dask.\n")


if __name__ == "__main__":
    main()
