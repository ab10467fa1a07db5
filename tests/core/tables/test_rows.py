"""Adding rows with vector instructions, in every encoding and on every kind of CPU."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gramvec._tables.encoders import to_int8
from gramvec._tables.rows import PQ_CENTROIDS, add_rows, make_rows

COUNT = 9


def table(encoding, dim, random):
    """Random rows, and their values as NumPy decodes them."""
    scales = random.random(COUNT, np.float32)
    if encoding == "int8":
        codes = random.integers(-127, 128, (COUNT, dim), np.int8)
        return make_rows(dim, codes, scales), codes * scales[:, None]
    if encoding.startswith("float"):
        values = random.standard_normal((COUNT, dim)).astype(encoding)
        return make_rows(dim, values), values
    if encoding == "int2":
        codes, factors = (
            random.integers(0, 256, (COUNT, -(-dim // 4)), np.uint8),
            random.random((1, dim), "f"),
        )
        levels = np.hstack([codes >> shift & 3 for shift in (0, 2, 4, 6)])[:, :dim] - 1.5
        return make_rows(dim, codes, scales, factors), levels * factors * scales[:, None]
    width = int(encoding.removeprefix("pq"))
    parts = -(-dim // width)
    codes = random.integers(0, PQ_CENTROIDS, (COUNT, parts), np.uint8)
    centroids = random.standard_normal((parts, PQ_CENTROIDS, width), np.float32)
    values = centroids[np.arange(parts), codes].reshape(COUNT, -1)[:, :dim] * scales[:, None]
    return make_rows(dim, codes, scales, centroids.reshape(-1, width)), values


@pytest.mark.parametrize("encoding", ["float32", "float16", "int8", "int2", "pq2", "pq5", "pq20"])
def test_sums_equal_numpys(encoding):
    random = np.random.default_rng(0)
    for dim in (1, 7, 16, 33, 64, 100, 256, 300):
        rows, values = table(encoding, dim, random)
        for count in (0, 1, 5, 40):
            ids, weights = random.integers(0, COUNT, count, np.int32), random.random(count, "f")
            total = np.ones(dim + 20, np.float32)
            add_rows(rows, ids, weights.copy(), total[:dim])
            expected = [*(1 + weights @ values[ids].astype(np.float64)), *[1] * 20]
            np.testing.assert_allclose(total, expected, rtol=1e-5, atol=1e-3)


def test_every_finite_float16_is_read_exactly():
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    total = np.zeros(len(values), np.float32)
    add_rows(make_rows(len(values), values[None]), np.int32([0]), np.float32([1]), total)
    np.testing.assert_array_equal(total, values)


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="names x86 CPUs")
@pytest.mark.parametrize(
    "cpu", [("haswell", "+avx2,+fma"), ("generic", "")], ids=lambda cpu: cpu[0]
)
def test_narrower_cpus_get_the_same_sums(cpu):
    script = (
        "from tests.core.tables.test_rows import *; from gramvec._native.simd import LANES; "
        "assert LANES == 8; test_every_finite_float16_is_read_exactly(); "
        "[test_sums_equal_numpys(each) for each in ('float32', 'int8', 'int2', 'pq5', 'pq20')]"
    )
    environment = os.environ | dict(zip(("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"), cpu, strict=True))
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.parametrize("size", [1e-30, 1, 1e15])
def test_8_bits_keep_a_rows_length_and_direction(size):
    rows = np.random.default_rng(0).standard_normal((5, 50))
    rows[0] = 0
    codes, scales = to_int8(np.float32(size * rows))
    decoded = codes * scales[:, None].astype(np.float64) / size
    np.testing.assert_allclose(*np.linalg.norm([decoded, rows], axis=2), rtol=1e-5)
    np.testing.assert_allclose(decoded, rows, atol=0.02)
