import json

import numpy as np
import pytest

import gramvec


def test_json_arrays_read_back_as_the_same_float32():
    chance = np.random.default_rng(0)
    any_bits = chance.integers(0, 2**32, 50_000, np.uint32).view(np.float32)
    powers = np.float32(10.0 ** np.arange(-45, 39))
    edges = [np.nextafter(powers, np.float32(toward)) for toward in (0, np.inf)]
    usual = chance.normal(0, 0.1, 50_000).astype(np.float32)
    for values in (any_bits[np.isfinite(any_bits)], powers, *edges, usual, np.zeros(3, np.float32)):
        vectors = np.stack([values, -values])
        found = [json.loads(row) for row in gramvec.json_arrays(vectors)]
        np.testing.assert_array_equal(np.float32(found), vectors)


def test_json_arrays_of_nothing_and_of_what_json_cannot_hold():
    assert gramvec.json_arrays(np.empty((0, 3), np.float32)) == []
    assert gramvec.json_arrays(np.empty((2, 0), np.float32)) == [b"[]", b"[]"]
    with pytest.raises(gramvec.QueryError, match="NaN"):
        gramvec.json_arrays(np.float32([[1, np.nan]]))
