"""The service under strain: model swaps under load, a killed worker, start-up, worst clients.

python -m benchmarks.soak MODEL [--large MODEL] [--quick]
"""

import argparse
import contextlib
import http.client
import itertools
import random
import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import orjson
import psutil

import gramvec
from benchmarks import worst_clients
from benchmarks.report import environment, table
from benchmarks.servers import Server, private_megabytes, serving
from benchmarks.words import known_words, typos

WORKERS = 2
CLIENTS = 4
SECONDS_BETWEEN_SWAPS = 3
_REQUESTS_PER_CONNECTION = 50
_FAILED, _MIXED = "failed", "mixed"

Rows = list[tuple[str, str]]


class Load:
    """Mixed requests. Replies with word vectors are compared with the model that they name."""

    def __init__(self, server: Server, versions: list[gramvec.Model]) -> None:
        self._server = server
        self._versions = {model.fingerprint: model for model in versions}
        self._words = known_words(versions[0], 5000) + typos(versions[0], 5000)

    @contextlib.contextmanager
    def applied(self) -> Iterator[Counter[str]]:
        """Afterwards the counter holds failed and mixed replies, and good ones by fingerprint."""
        outcomes: Counter[str] = Counter()
        done = threading.Event()
        with ThreadPoolExecutor(CLIENTS) as threads:
            clients = [threads.submit(self._keep_asking, seed, done) for seed in range(CLIENTS)]
            try:
                yield outcomes
            finally:
                done.set()
        for client in clients:
            outcomes.update(client.result())

    def _keep_asking(self, seed: int, done: threading.Event) -> Counter[str]:
        outcomes: Counter[str] = Counter()
        chance = random.Random(seed)
        with contextlib.closing(self._server.connect()) as connection:
            while not done.is_set():
                outcome = self._ask(connection, *self._draw(chance))
                outcomes[outcome] += 1
                if outcome == _FAILED or outcomes.total() % _REQUESTS_PER_CONNECTION == 0:
                    connection.close()
        return outcomes

    def _draw(self, chance: random.Random) -> tuple[str, dict[str, Any] | None]:
        words = chance.choices(self._words, k=200)
        a, b, c = map(quote, words[:3])
        weighted = [
            (30, f"vector?word={a}", None),
            (30, f"neighbors?word={a}", None),
            (10, f"neighbors?word={a}&repair=true", None),
            (5, f"compose?word={a}", None),
            (5, f"similarity?a={a}&b={b}", None),
            (5, f"analogy?a={a}&b={b}&c={c}", None),
            (1, f"neighbors?word={a}&exact=true", None),
            (5, "vectors", {"words": words}),
            (5, "embeddings", {"input": [" ".join(words)] * 16}),
            (4, "neighbors", {"queries": [{"word": word} for word in words[:20]]}),
        ]
        _, route, body = chance.choices(weighted, [weight for weight, _, _ in weighted])[0]
        return f"/v1/{route}", body

    def _ask(
        self, connection: http.client.HTTPConnection, path: str, body: dict[str, Any] | None
    ) -> str:
        try:
            connection.request("POST" if body else "GET", path, body and orjson.dumps(body))
            reply = connection.getresponse()
            content = reply.read()
        except (OSError, http.client.HTTPException):
            return _FAILED
        if reply.status != 200:
            return _FAILED
        fingerprint = reply.headers["X-Model-Fingerprint"]
        if path.startswith("/v1/vector"):
            items = orjson.loads(content)["data"] if body else [orjson.loads(content)]
            expected = self._versions[fingerprint].vectors(item["word"] for item in items)
            found = np.array([item["vector"] for item in items], np.float32)
            if not np.allclose(found, expected, rtol=0, atol=1e-6):
                return _MIXED
        return fingerprint


def measure(model_path: Path, large_path: Path | None = None, quick: bool = False) -> Rows:
    """Return (what was measured, the result) pairs."""
    with tempfile.TemporaryDirectory() as folder:
        other, link = Path(folder, "other"), Path(folder, "live")
        gramvec.compress(model_path, other, "int8")
        versions = [gramvec.load(model_path), gramvec.load(other)]
        _repoint(link, model_path)
        with serving(link, "--workers", WORKERS) as server:
            _wait_for_workers(server)
            load = Load(server, versions)
            rows = _swap_under_load(server, load, link, [other, model_path], 15 if quick else 300)
            rows += _kill_a_worker(server, load)
    for path in filter(None, (model_path, large_path)):
        rows += _start_and_size(path, quick)
    return rows + worst_clients.measure(model_path, 5 if quick else worst_clients.SECONDS)


def render(rows: Rows) -> str:
    return table(["Service", "Measured"], rows)


def _swap_under_load(
    server: Server, load: Load, link: Path, targets: list[Path], seconds: int
) -> Rows:
    swaps, memory = seconds // SECONDS_BETWEEN_SWAPS, []
    with load.applied() as outcomes:
        for target in itertools.islice(itertools.cycle(targets), swaps):
            _repoint(link, target)
            time.sleep(SECONDS_BETWEEN_SWAPS)
            memory.append(sum(map(private_megabytes, _workers(server))))
    swapped = _metric(server, 'gramvec_model_reloads_total{model="live",outcome="swapped"')
    fifths = ", ".join(f"{part.mean():.0f}" for part in np.array_split(np.array(memory), 5))
    return [
        (f"Requests in {seconds} s of mixed load, {WORKERS} workers", f"{outcomes.total():,}"),
        ("Models replaced; swaps that the workers made", f"{swaps}; {swapped:.0f}"),
        ("Failed requests", str(outcomes[_FAILED])),
        ("Replies that differ from the model that they name", str(outcomes[_MIXED])),
        ("The workers' private memory in each fifth of the run", f"{fifths} MB"),
    ]


def _kill_a_worker(server: Server, load: Load) -> Rows:
    with load.applied() as outcomes:
        time.sleep(1)
        victim, started = _workers(server)[0], time.perf_counter()
        victim.kill()
        victim.wait()
        _wait_for_workers(server)
        seconds = time.perf_counter() - started
    return [
        (
            f"One worker killed: requests lost by {CLIENTS} connections",
            f"{outcomes[_FAILED]} of {outcomes.total():,}",
        ),
        ("Until its replacement serves, under load", f"{seconds:.1f} s"),
    ]


def _start_and_size(path: Path, quick: bool) -> Rows:
    model, starts = gramvec.load(path), []
    for _ in range(1 if quick else 3):
        with serving(path) as server:
            starts.append(server.seconds_to_ready)
    with serving(path, "--workers", WORKERS) as server:
        _wait_for_workers(server)
        with Load(server, [model]).applied():
            time.sleep(2 if quick else 10)
        memory = max(map(private_megabytes, _workers(server)))
    size = f"{len(model.words):,} words × {model.dim}"
    return [
        (
            f"{size}: start to ready, with 1 and with {WORKERS} workers",
            f"{statistics.median(starts):.1f} s, {server.seconds_to_ready:.1f} s",
        ),
        (f"{size}: private memory of a worker after load", f"{memory:.0f} MB"),
    ]


def _repoint(link: Path, target: Path) -> None:
    link.with_name("next").symlink_to(target.absolute())
    link.with_name("next").replace(link)


def _workers(server: Server) -> list[psutil.Process]:
    children = psutil.Process(server.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def _metric(server: Server, prefix: str) -> float:
    values = re.findall(rf"^{re.escape(prefix)}.* (\S+)$", server.get("/metrics").decode(), re.M)
    return sum(map(float, values))


def _wait_for_workers(server: Server) -> None:
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        time.sleep(0.2)
        if _metric(server, "gramvec_model_info") == WORKERS:
            return
    raise SystemExit("a worker did not start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--large", type=Path, help="also measure start and memory on this model")
    parser.add_argument("--quick", action="store_true", help="15 seconds of load instead of 300")
    arguments = parser.parse_args()
    rows = measure(arguments.model, arguments.large, arguments.quick)
    print(environment(), render(rows), sep="\n\n")


if __name__ == "__main__":
    main()
