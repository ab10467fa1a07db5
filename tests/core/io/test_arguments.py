import numpy as np
import pandas as pd
import polars as pl
import pytest

from gramvec import QueryError


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_gives_its_one_column(model, make):
    texts = ["a piano", "sushi"]
    assert np.array_equal(model.embed(make({"text": texts})), model.embed(texts))
    with pytest.raises(QueryError, match="2 columns; pass one of: 'id', 'text'"):
        model.embed(make({"id": [1, 2], "text": texts}))


@pytest.mark.parametrize("make", [list, iter, pd.Series, pl.Series])
def test_a_missing_value_is_named_by_its_row(model, make):
    for call in (model.embed, model.vectors):
        with pytest.raises(QueryError, match="row 1 is missing"):
            call(make(["piano", None, "sushi"]))
