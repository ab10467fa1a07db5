import datetime
import decimal

import pandas as pd
import pytest

from gramvec import QueryError
from tests.core.collection.samples import ids


@pytest.fixture
def passing(build):
    """Gives the cells of a column that pass a condition."""

    def passing(cells, condition):
        collection = build([{"title": "lamp", "cell": cell} for cell in cells])
        hits = collection.search("lamp", len(cells), filter={"cell": condition})
        return [hit.record["cell"] for hit in hits]

    return passing


@pytest.mark.parametrize(
    ("condition", "inside", "outside"),
    [
        ({"gte": 10, "lt": 50}, [10, 49.99, "10", " 2e1 ", "１２"], [50, "9.99", "100"]),
        ({"gt": "10", "lte": decimal.Decimal("19.99")}, ["19.99", 19.99], [10, "20"]),
        ({"lt": 5}, ["-3", "\u22124", ".5", [9, 1], "004"], [None, "", "n/a", True, "nan", {}]),
        ({"gt": 1000}, ["$1,299.00", "1,299", "1 299 €", "1,000,000", "1200円"], ["1.299", "5%"]),
        ({"gt": 1000}, ["1.299,00 €", "1.299", "1000,5"], ["1,299", "19,99"]),
        (
            {"gte": "2024-03-01", "lte": datetime.date(2024, 3, 31)},
            ["2024-03-01", "2024-03-31T23:59:59", "2024/3/4 9:05", "2024年3月4日", "4.3.2024"],
            ["2024-02-29 23:59:59", "2024-04-01", "2024-03-01T08:00+09:00", "soon", 20240304],
        ),
        ({"gt": "2024-03-04"}, ["2024-03-05"], ["2024-03-04T15:00:00Z"]),
        ({"gt": pd.Timestamp("2024-03-04 13:00")}, ["3/4/2024 1:30 PM", "3/13/2024"], ["3/4/2024"]),
        ({"gte": "2024-04-01"}, ["3/4/2024"], ["13/3/2024"]),
        ({"gt": 5}, [], [None, " "]),
        (None, [None, " ", []], ["a", 0, False]),
        (["a", None], ["a", None], ["b"]),
        ("10..50", ["10..50"], [20]),
        (2.3, [2.3, "2.3", [0.1, 2.3]], [[0.1], [2.3] * 65]),
    ],
)
def test_a_condition_passes_just_the_cells_that_meet_it(passing, condition, inside, outside):
    assert passing(outside + inside, condition) == inside


@pytest.mark.parametrize(
    ("condition", "cells", "message"),
    [
        ("10..50", [20], "write a range as {'gte': 10, 'lte': 50}"),
        (">=10", [20], "cell>=10"),
        ({}, [20], "give it any of gt, gte, lt, lte"),
        ({"gte": "cheap"}, [20], "the bound 'cheap'"),
        ({"gte": None}, [20], "the bound None"),
        ({"gte": 1, "lt": "2024-03-04"}, [20], "the bound 1"),
        ({"gte": "3/4/2024"}, ["2024-03-04"], "the bound '3/4/2024'"),
        ({"gte": 2024}, ["2024-03-04"], "no record has a number in 'cell', which holds '2024-03"),
        ({"gte": "2024-03-04"}, ["3/4/2024"], "'3/4/2024' in 'cell' may have the month or the day"),
        ([[1]], [20], "a value, a list of values or a range"),
    ],
)
def test_a_condition_that_cannot_be_met_as_meant_is_refused(passing, condition, cells, message):
    with pytest.raises(QueryError, match=message):
        passing(cells, condition)


def test_hints_name_another_spelling_among_the_records_that_the_rest_allows(build):
    records = [{"id": 1, "title": "tv", "shop": "a", "brand": ["LG", "Sony Corp"]}]
    collection = build([*records, {"id": 2, "title": "tv", "shop": "b", "brand": "iRobot"}])
    assert collection.filter_hints({"brand": ["sonycorp", "LG", "Miele"], "id": {"gt": 0}}) == [
        "brand is never 'sonycorp', but there is 'Sony Corp'"
    ]
    assert collection.filter_hints({"brand": "irobot", "shop": "a"}) == []


def test_a_selected_filter_is_worked_out_once_for_each_version(build):
    collection = build([{"id": id, "title": "lamp"} for id in range(3)])
    once = collection.select({"id": pd.Series([0, 2, 3])})
    assert ids(collection.search("lamp", filter=once)) == ["0", "2"]
    assert collection.select(once).selection is once.selection
    collection.upsert([{"id": 3, "title": "lamp"}, {"id": 0, "title": "rug"}])
    assert ids(collection.search("lamp", filter=once)) == ["2", "3"]
