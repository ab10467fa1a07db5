"""The time from a fresh clone to a served English model, with every cache empty.

    python -m benchmarks.teaching_start

It installs the checked-out commit with pip, and downloads the packages and the teacher.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from benchmarks.report import environment, table
from benchmarks.servers import serving


def main() -> None:
    marks = {"": time.perf_counter()}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python, model = folder / "venv" / "bin" / "python", folder / "general"
        for variable in ("XDG_CACHE_HOME", "HF_HOME", "PIP_CACHE_DIR"):
            os.environ[variable] = str(folder / "caches")
        os.environ.pop("PYTHONPATH", None)

        def run(*command: object) -> None:
            subprocess.run(list(map(str, command)), check=True, cwd=folder, stdout=sys.stderr)

        run("git", "clone", "--quiet", Path(__file__).parents[1], "clone")
        run(sys.executable, "-m", "venv", "venv")
        run(python, "-m", "pip", "install", "--quiet", "./clone[teach]")
        marks["Clone and install"] = time.perf_counter()
        run(python, "-m", "gramvec_app", "teach", "--language", "en", "-o", model)
        marks["Download, compile and teach"] = time.perf_counter()
        with mock.patch("sys.executable", str(python)), serving(model) as server:
            server.get("/v1/neighbors?word=goverment&repair=true")
            marks["Serve a first answer"] = time.perf_counter()

    steps = itertools.pairwise(marks.items())
    rows = [[step, f"{end - start:.0f}"] for (_, start), (step, end) in steps]
    rows.append(["In all", f"{max(marks.values()) - marks['']:.0f}"])
    print(environment(), table(["Step", "Seconds"], rows), sep="\n\n")


if __name__ == "__main__":
    main()
