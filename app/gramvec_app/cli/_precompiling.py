"""Compiling the kernels of collections on an idle core, while a machine's first demo trains.

A second process builds and queries a small collection, and the demo finds that code in the cache.
Whatever goes wrong there, the demo only compiles it itself.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import gramvec

# Enough for a search to go through the index.
_RECORDS = 1000


@contextlib.contextmanager
def precompiling_meanwhile(scratch: Path) -> Iterator[None]:
    """Precompile during the block, writing in the folder `scratch`."""
    command = [sys.executable, "-P", "-m", __name__, str(scratch / ".precompiling")]
    null = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=null, stdout=null, stderr=null) as process:
        try:
            yield
        finally:
            process.kill()


def _precompile(path: Path) -> None:
    os.nice(19)
    lines = gramvec.Lines(f"small sample {number}" for number in range(_RECORDS))
    collection = gramvec.build_collection(lines, path, threads=1)
    collection.search("sample")
    collection.search("sample", filter={"text": ""})
    collection.correct("small sampel")


if __name__ == "__main__":
    _precompile(Path(sys.argv[1]))
