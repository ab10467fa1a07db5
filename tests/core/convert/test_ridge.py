import numpy as np
import pytest

from gramvec._convert.fitting import ridge
from gramvec._convert.fitting.ridge import Sums, add_up, solve_ridge


@pytest.fixture
def problem():
    """Sums with repeated terms and without any, and the same as a dense matrix."""
    random = np.random.default_rng(0)
    sizes = random.integers(0, 6, 40)
    terms = random.integers(0, 25, sizes.sum(), np.int32)
    sums = Sums(np.append(0, sizes.cumsum()), terms, random.random(40, np.float32))
    dense = np.zeros((40, 25))
    np.add.at(dense, (np.repeat(np.arange(40), sizes), terms), np.repeat(sums.scales, sizes))
    return sums, dense, 0.5 + random.random(25, np.float32), random.random((40, 37), np.float32)


def solve(sums, penalties, targets):
    dim = targets.shape[1]
    parts = solve_ridge(sums, penalties, lambda start, stop: targets[:, start:stop], dim, 40)
    return np.hstack(list(parts))[:, :dim]


def test_the_solution_is_that_of_the_normal_equations(problem):
    sums, dense, penalties, targets = problem
    expected = np.linalg.solve(dense.T @ dense + np.diag(penalties), dense.T @ targets)
    found = solve(sums, penalties, targets)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    np.testing.assert_allclose(add_up(sums, found), dense @ found, atol=1e-5)


def test_the_number_of_threads_changes_nothing(problem, monkeypatch):
    sums, _, penalties, targets = problem
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(ridge, "available_cpus", lambda threads=threads: threads)
        results.append(solve(sums, penalties, targets))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("scale", [0, 1e-20, 1e20])
def test_targets_of_any_size_give_a_finite_table(problem, scale):
    sums, _, penalties, targets = problem
    found = solve(sums, penalties, targets * np.float32(scale))
    np.testing.assert_allclose(found, scale * solve(sums, penalties, targets), atol=1e-3 * scale)
