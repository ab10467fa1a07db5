import pytest

import gramvec
from gramvec import InputError
from tests.app.in_process import run

TITLES = ["steel kettle", "glass teapot", "iron frying pan", "steel kettle large"]
GOLD = """Query,SKU
steel kettle,0
glass teapot,1
glass teapot,2
iron frying pan,1
large wooden cutting board for bread,
"""


@pytest.fixture(scope="module")
def products(tmp_path_factory):
    records = [{"sku": number, "title": title} for number, title in enumerate(TITLES)]
    path = tmp_path_factory.mktemp("gold") / "c"
    return gramvec.build_collection(records, path, fields="title", id="sku")


def test_each_least_score_gets_its_precision_and_recall(products, tmp_path):
    (gold := tmp_path / "gold.csv").write_text(GOLD)
    result = gramvec.evaluate_collection(products, gold)
    assert (result.accuracy, result.queries, result.answerable) == (200 / 3, 4, 3)
    assert result.thresholds[0] == gramvec.Threshold(0, 4, 50, 200 / 3, 400 / 7)
    assert result.thresholds[-1] == gramvec.Threshold(0.95, 3, 200 / 3, 200 / 3, 200 / 3)
    assert not products.search(
        "large wooden cutting board for bread", min_score=result.best_min_score
    )
    command = ("evaluate", products.path, "--gold", gold)
    assert "accuracy 66.7%, over the 3 of 4 queries" in run(*command).stdout
    assert run(*command, "--json").json()["best_min_score"] == result.best_min_score


def test_other_columns_can_be_named(products):
    gold = [{"id": 1, "item": "steel kettle", "right": 0.0}]
    assert gramvec.evaluate_collection(products, gold, fields="item", id="right").accuracy == 100


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ([{"query": "pan", "id": "x"}], "item 0 .* has the id 'x', which no record has"),
        ([{"query": "pan", "right": 2}], "give `id` one of: 'query', 'right'"),
        ([{"item": "pan", "id": 2}], "no record has the field 'query'"),
    ],
)
def test_answers_that_cannot_be_right_are_refused(products, gold, message):
    with pytest.raises(InputError, match=message):
        gramvec.evaluate_collection(products, gold)
