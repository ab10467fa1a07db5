import numpy as np
import pytest

import gramvec


def test_many_queries_are_answered_as_single_ones(model):
    queries = ["sushi", "goverment", model.vector("violin"), "?"]
    among = ["sushi", "noodle", "violin", "senate"]
    expected = [model.neighbors(query, 2, among=among, exclude=["senate"]) for query in queries]
    assert model.neighbors_many(queries, 2, among=iter(among), exclude=iter(["senate"])) == expected
    matrix = model.vectors(["sushi", "violin"])
    assert [found[0].word for found in model.neighbors_many(matrix)] == ["sushi", "violin"]
    with pytest.raises(gramvec.QueryError, match="list of words"):
        model.neighbors_many("sushi")


def test_tokenize_gives_the_keys_that_embed_pools(model):
    text = "Sushi, and\tCAFÉS!\nviolins"
    keys = model.tokenize(text)
    assert keys == ["sushi", "and", "cafés", "violins"]
    vectors, tokens = model.embeddings([text, "sushi"])
    units = gramvec.unit(model.vectors(keys))
    np.testing.assert_allclose(vectors[0], units[units.any(axis=1)].mean(axis=0), atol=1e-6)
    assert tokens == 5
    with pytest.raises(gramvec.QueryError, match="text must be text"):
        model.tokenize(None)
