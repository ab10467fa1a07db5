"""Requests a second and latency of one worker, beside an empty FastAPI route. Needs `wrk`.

python -m benchmarks.http_rates MODEL [--quick]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fastapi import FastAPI

import gramvec
from benchmarks.report import environment, table
from benchmarks.servers import HOST, Server, running, serving
from benchmarks.words import known_words, sentences, typos

CONNECTIONS = 32
BASELINE = "empty async FastAPI route"

# uvicorn at its fastest. gramvec runs with its defaults: metrics and the access log are on.
_BASELINE_SERVER = (
    "uvicorn benchmarks.http_rates:empty_app --factory "
    "--no-access-log --no-proxy-headers --no-server-header"
)
_WRK_SCRIPT = """
local requests, position = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    local path, body = line:match("^(%S+) ?(.*)$")
    local sent = body == "" and wrk.format("GET", path) or wrk.format("POST", path, nil, body)
    table.insert(requests, sent)
  end
end
function request()
  position = position % #requests + 1
  return requests[position]
end
function done(summary, latency)
  local failed = 0
  for _, count in pairs(summary.errors) do failed = failed + count end
  local rate = 1e6 * summary.requests / summary.duration
  print(string.format("[%f, %f, %d]", rate, latency:percentile(99) / 1e3, failed))
end
"""


class Rate(NamedTuple):
    per_second: float
    p99_ms_saturated: float
    p99_ms_alone: float


def empty_app() -> FastAPI:
    app = FastAPI()

    @app.get("/readyz")
    async def nothing():  # type: ignore[no-untyped-def]  # noqa: ANN202
        # A return type would make FastAPI validate the reply.
        return {}

    return app


def measure(model_path: Path, quick: bool = False) -> dict[str, Rate]:
    """The loads take turns, and each figure is the median of the rounds."""
    if not shutil.which("wrk"):
        raise SystemExit("this benchmark needs wrk; install it with your package manager")
    rounds, seconds = (1, 2) if quick else (3, 2)
    model = gramvec.load(model_path)
    known, unknown = known_words(model, 20_000), typos(model, 20_000)
    varied = [word for pair in zip(known, unknown, strict=False) for word in pair]
    texts = sentences(model, 20_000)
    with running(*_BASELINE_SERVER.split()) as baseline, serving(model_path) as server:
        loads = {
            BASELINE: (baseline, ["/readyz"]),
            "GET /v1/vector, known": (server, _paths("vector", known)),
            "GET /v1/vector, unknown": (server, _paths("vector", unknown)),
            "GET /v1/neighbors, known and unknown": (server, _paths("neighbors", varied)),
            "POST /v1/embeddings, 1 text": (server, _embeddings(texts, 1, "float")),
            "POST /v1/embeddings, 32 texts": (server, _embeddings(texts, 32, "float")),
            "POST /v1/embeddings, 32 in Base64": (server, _embeddings(texts, 32, "base64")),
        }
        # This pass also brings the model's pages into the worker.
        alone = {name: _wrk(*load, 1, seconds)[1] for name, load in loads.items()}
        runs = [
            {name: _wrk(*load, CONNECTIONS, seconds) for name, load in loads.items()}
            for _ in range(rounds)
        ]
    return {
        name: Rate(
            statistics.median(run[name][0] for run in runs),
            statistics.median(run[name][1] for run in runs),
            alone[name],
        )
        for name in loads
    }


def render(rates: dict[str, Rate]) -> str:
    header = ["One worker", "Requests/s", "Of the empty route"]
    header += [f"p99, {CONNECTIONS} connections", "p99, 1 connection"]
    rows = [
        [
            name,
            f"{rate.per_second:,.0f}",
            f"{rate.per_second / rates[BASELINE].per_second:.0%}",
            f"{rate.p99_ms_saturated:.1f} ms",
            f"{rate.p99_ms_alone:.2f} ms",
        ]
        for name, rate in rates.items()
    ]
    return table(header, rows)


def _paths(route: str, words: list[str]) -> list[str]:
    return [f"/v1/{route}?word={quote(word)}" for word in words]


def _embeddings(texts: list[str], count: int, encoding: str) -> list[str]:
    batches = (texts[start : start + count] for start in range(0, len(texts), count))
    bodies = (json.dumps({"input": batch, "encoding_format": encoding}) for batch in batches)
    return [f"/v1/embeddings {body}" for body in bodies]


def _wrk(server: Server, paths: list[str], connections: int, seconds: int) -> tuple[float, float]:
    """Return requests a second, and the 99th percentile of latency in milliseconds.

    A path that is followed by a space and a body is a POST.
    """
    with tempfile.TemporaryDirectory() as folder:
        script, listing = Path(folder, "load.lua"), Path(folder, "paths.txt")
        script.write_text(_WRK_SCRIPT)
        listing.write_text("\n".join(paths))
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(script)]
        output = subprocess.check_output([*command, f"http://{HOST}:{server.port}", "--", listing])
    rate, p99, failed = json.loads(output.splitlines()[-1])
    if failed:
        raise SystemExit(f"{failed} requests like {paths[0]} failed")
    return rate, p99


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--quick", action="store_true", help="one round instead of three")
    arguments = parser.parse_args()
    print(environment(), render(measure(arguments.model, arguments.quick)), sep="\n\n")


if __name__ == "__main__":
    main()
