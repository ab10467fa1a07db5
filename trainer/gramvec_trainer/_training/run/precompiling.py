"""Compiling the kernels that are needed next, while a machine's first run trains.

Numba compiles one function at a time in a process. So a second process writes a small model and
searches a small collection, and that code is then found in the cache. Whatever goes wrong there
only means that it is compiled later.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gramvec
from gramvec._toolkit.kernels import cache_root, source_digest
from gramvec._toolkit.models import (
    Description,
    Settings,
    build_ngram_index,
    describe_tokenizer,
    draft_model,
)
from gramvec._toolkit.system import memory_limit
from gramvec._toolkit.text import get_tokenizer
from gramvec._toolkit.words import Subwords, Vocabulary

# The second process takes about 300 MB.
_LEAST_MEMORY = 2 << 30
# Enough for a compact index to have lists, and for a search to go through its index.
_WORDS, _DIM = 2000, 8


@contextlib.contextmanager
def precompiling_meanwhile(scratch: Path, threads: int) -> Iterator[None]:
    """Precompile in the folder `scratch` during the block, unless a run has succeeded before."""
    root = cache_root()
    mark = root / f"precompiled-{source_digest(__name__)}" if root else None
    # A program that embeds Python may name itself as the executable.
    has_python = Path(sys.executable or "").name.startswith("python")
    if not mark or os.access(mark, os.F_OK) or not has_python:
        yield
        return
    with contextlib.ExitStack() as stack:
        if threads > 1 and memory_limit() >= _LEAST_MEMORY:
            command = [sys.executable, "-P", "-m", __name__, str(scratch / "precompiling")]
            with contextlib.suppress(OSError):
                null = subprocess.DEVNULL
                process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)
                stack.callback(process.wait)
                stack.callback(process.kill)
        yield
    with contextlib.suppress(OSError):
        mark.touch()


def precompile(folder: Path) -> None:
    """Write a model of random vectors, with the kernels and types that a trained one needs."""
    words = [b"%d" % number for number in range(_WORDS)]
    vocabulary = Vocabulary.build(words, np.ones(_WORDS, np.int64))
    subwords = Subwords(3, 6, _WORDS)
    buckets = np.arange(subwords.buckets, dtype=np.int32)
    vectors = np.random.default_rng(0).standard_normal((_WORDS, _DIM), np.float32)
    description = Description(
        settings=Settings(dim=_DIM, **subwords._asdict()),
        tokenizer=describe_tokenizer(get_tokenizer("whitespace")),
    )
    folder.mkdir()  # Not its parents: they are gone if the run was killed and cleared away.
    with draft_model(folder / "model") as draft:
        draft.write_vocabulary(vocabulary)
        draft.write_ngram_index(build_ngram_index(vocabulary.strings, subwords, buckets))
        for name in ("vectors", "ngram_vectors"):
            draft.write_table(name, _DIM, [vectors])
        draft.publish(description, threads=1, compact_index=True)


def precompile_search(folder: Path) -> None:
    """Build and query a collection."""
    lines = gramvec.Lines(f"small sample {number}" for number in range(_WORDS))
    collection = gramvec.build_collection(lines, folder / "collection", threads=1)
    collection.search("sample")
    collection.search("sample", filter={"text": ""})
    collection.correct("small sampel")


if __name__ == "__main__":
    precompile(Path(sys.argv[1]))
    os.nice(19)  # The run itself will not wait for the rest.
    precompile_search(Path(sys.argv[1]))
