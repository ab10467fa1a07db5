import numpy as np
import pytest
from hypothesis import given, strategies as st

import gramvec
from gramvec._ann.probing import SKIPPED, bind_choosing, remoteness_by_place
from tests.core.references import PlainModel, assert_same_neighbors, unit
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(400)
both_ways = pytest.mark.parametrize("exact", [False, True])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return gramvec.load(write_random_model(tmp_path_factory.mktemp("small") / "m", WORDS, dim=15))


@pytest.fixture(scope="module")
def plain(small):
    return PlainModel(small.path)


@both_ways
@pytest.mark.parametrize("k", [1, 10, 60, 399, 10**30])
def test_ranking_equals_the_reference(small, plain, k, exact):
    for query in (WORDS[3], WORDS[3] + "kos", plain.vectors[5] - plain.vectors[6]):
        assert_same_neighbors(small.neighbors(query, k, exact), plain.neighbors(query, k))


@both_ways
def test_filters_leave_all_that_qualify_and_no_others(small, plain, exact):
    query = WORDS[0]
    nearest = [word for word, _ in plain.neighbors(query, 300)]
    cases = [
        ({"among": [*WORDS[:4], WORDS[2], "unknown"]}, lambda word: word in WORDS[:4]),
        ({"among": []}, lambda word: False),
        ({"min_count": small.count(WORDS[3])}, lambda word: word in WORDS[:4]),
        ({"min_count": 10**9}, lambda word: False),
        ({"exclude": nearest[:30]}, lambda word: word not in nearest[:30]),
        ({"exclude": nearest}, lambda word: word not in nearest),
        ({"exclude": WORDS[4:]}, lambda word: word in WORDS[:4]),
        ({"min_score": plain.neighbors(query, 3)[2][1] - 1e-4}, lambda word: word in nearest[:3]),
        ({"among": WORDS[2:9], "min_count": small.count(WORDS[3])}, WORDS[2:4].__contains__),
    ]
    for filters, allowed in cases:
        found = small.neighbors(query, 10, exact, **filters)
        assert_same_neighbors(found, plain.neighbors(query, 10, allowed))


def test_similarity_and_analogy_equal_the_reference(small, plain):
    inputs = [WORDS[0], WORDS[1], WORDS[2] + "s"]
    a, b, c = (unit(plain.vector(word)) for word in inputs)
    assert small.similarity(inputs[0], inputs[2]) == pytest.approx(a @ c, abs=1e-6)
    expected = plain.neighbors(b - a + c, 10, lambda word: word not in inputs)
    assert_same_neighbors(small.analogy(*inputs), expected)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_only_the_direction_of_a_vector_matters(small, plain, scale):
    vector = plain.vectors[0]
    assert_same_neighbors(small.neighbors(vector * scale), plain.neighbors(vector, 10))
    assert small.neighbors(vector * 0) == []


@pytest.mark.parametrize(
    ("arguments", "param"),
    [
        ({"query": [float("nan")] * 15}, "vector"),
        ({"query": [float("inf")] * 15}, "vector"),
        ({"query": [1.0] * 16}, "vector"),
        ({"query": np.ones((1, 15))}, "vector"),
        ({"query": ["a"] * 15}, "vector"),
        ({"query": None}, "vector"),
        ({"query": "ba", "k": 0}, "k"),
        ({"query": "ba", "k": 2.5}, "k"),
        ({"query": WORDS[0], "min_score": float("nan")}, "min_score"),
        ({"query": WORDS[0], "among": "ba"}, "among"),
        ({"query": WORDS[0], "exclude": [1]}, "exclude"),
    ],
)
def test_a_bad_argument_is_named(small, arguments, param):
    with pytest.raises(gramvec.QueryError, match=param) as caught:
        small.neighbors(**arguments)
    assert caught.value.param == param


@both_ways
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_the_smallest_models(tmp_path, dim, exact):
    pair = gramvec.load(write_random_model(tmp_path / "pair", ["sushi", "piano"], dim))
    score = pytest.approx(pair.similarity("sushi", "piano"), abs=1e-6)
    assert pair.neighbors("sushi", exact=exact) == [("piano", score)]
    assert len(pair.neighbors("sushis", exact=exact)) == 2
    single = gramvec.load(write_random_model(tmp_path / "single", ["sushi"], dim))
    assert single.neighbors("sushi", exact=exact) == []


def test_of_equal_scores_exact_search_returns_the_more_frequent(tmp_path):
    model = gramvec.load(write_random_model(tmp_path / "model", WORDS, dim=1))
    positive = [word for word in WORDS if model.vector(word)[0] > 0]
    assert model.neighbors([2.0], exact=True) == [(word, 1.0) for word in positive[:10]]


@given(st.integers(1, 300), st.integers(1, 9), st.booleans())
def test_lists_are_ordered_as_numpy_orders_them(count, dim, with_ties):
    points = np.random.default_rng(count).standard_normal((count + 1, dim), np.float32)
    query, centroids = points[0], points[1:].round() if with_ties else points[1:]
    order, distances = bind_choosing(centroids)(query, np.inf, 1.0)
    expected = ((centroids - query) ** 2).sum(axis=1)
    assert sorted(order) == list(range(count))
    np.testing.assert_allclose(distances, np.sort(expected), rtol=1e-5)
    np.testing.assert_allclose(distances, expected[order], rtol=1e-5)


@given(st.integers(1, 300), st.floats(1.001, 3), st.sampled_from([1.0, 1.5, 5.0]))
def test_the_lists_within_reach_are_chosen(count, reach, stretch):
    points = np.random.default_rng(count).standard_normal((count + 1, 8), np.float32)
    choose = bind_choosing(points[1:])
    order, distances = choose(points[0], np.inf, 1.0)
    ranks, yardstick = np.arange(1, count + 1), min(count, 10)
    remoteness = distances / distances[yardstick - 1] * (ranks / yardstick) ** 0.1
    np.testing.assert_allclose(remoteness_by_place(distances), remoteness, rtol=1e-6)
    kept = np.ceil(stretch * (remoteness <= reach).sum())
    chosen, _ = choose(points[0], reach, stretch)
    assert chosen.tolist() == np.where(ranks <= kept, order, SKIPPED).tolist()
