import numpy as np
import pandas as pd
import polars as pl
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


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_is_searched_row_by_row(model, frame):
    words = ["sushi", "violin"]
    assert model.neighbors_many(frame({"word": words})) == model.neighbors_many(words)
    matrix = model.vectors(words)
    assert model.neighbors_many(frame(matrix)) == model.neighbors_many(matrix)
    with pytest.raises(gramvec.QueryError, match="pass one of: 'id', 'word'"):
        model.neighbors_many(frame({"id": [1, 2], "word": words}))


def test_tokenize_gives_the_keys_that_embed_pools(model):
    text = "Sushi, and\tCAFÉS!\nviolins"
    keys = model.tokenize(text)
    assert keys == ["sushi", "and", "cafés", "violins"]
    vectors, tokens = model.embeddings([text, "sushi"], "mean")
    units = gramvec.unit(model.vectors(keys))
    np.testing.assert_allclose(vectors[0], units[units.any(axis=1)].mean(axis=0), atol=1e-6)
    assert tokens == 5
    with pytest.raises(gramvec.QueryError, match="text must be text"):
        model.tokenize(None)
