"""What a CPU without AVX-512 would do, by keeping every library from using it."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest import mock

from benchmarks import queries
from benchmarks.report import Section, table
from benchmarks.training import default_model
from benchmarks.trials import Bench, Corpus
from gramvec._native.simd import HAS_AVX512

_AVX2_ONLY = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "+prfchw",
    "FAISS_SIMD_LEVEL": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def avx2_only(bench: Bench, corpus: Corpus) -> Section:
    if not HAS_AVX512:
        return Section("This CPU has no AVX-512 to turn off.\n")
    unscored = Corpus(corpus.path)
    for env in (None, _AVX2_ONLY):
        bench.warm_up(corpus, env=env)
    usual, narrow = bench.in_turns(
        partial(bench.gramvec, "avx512", unscored),
        partial(bench.gramvec, "avx2", unscored, env=_AVX2_ONLY),
    )
    compared = f"{narrow.seconds / usual.seconds:.2f} times as long as with AVX-512"
    rows = [["The whole `train` command", f"{narrow.seconds:.1f} s", compared]]
    for result in _queries(bench, corpus):
        ours = queries.duration(result.seconds["gramvec"])
        rows.append([result.work, ours, f"{result.ratio:.1f}× {result.peer}"])
    return Section(table(["Work", "With AVX2 only", "Ratio"], rows))


def _queries(bench: Bench, corpus: Corpus) -> list[queries.Comparison]:
    """The libraries read these variables as they load, so this takes a new process."""
    with (
        mock.patch.dict(os.environ, _AVX2_ONLY),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        arguments = (default_model(bench, corpus), corpus.path, bench.quick)
        return pool.submit(queries.export_and_measure, *arguments).result()
