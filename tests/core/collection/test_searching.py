import math

import pandas as pd
import pytest

from gramvec import QueryError
from tests.core.collection.samples import ids, word_salad

EVERYTHING = "sony panasonic machine handbook"


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"year": 2020}, {"tv-55", "phone"}),
        ({"year": "2020"}, {"tv-55", "phone"}),
        ({"year": [2019, "2021"]}, {"tv-40", "coffee"}),
        ({"year": pd.Series([2019.0])}, {"tv-40"}),
        ({"year": None}, {"phone-2", "cpp", "csharp"}),
        ({"year": 2020, "tags": "tv"}, {"tv-55"}),
        ({"tags": "sale"}, {"tv-40"}),
        ({"new": "true"}, {"phone"}),
        ({"new": False}, {"phone-2"}),
        ({"sku": "2020"}, set()),
        ({"year": []}, set()),
    ],
)
def test_filters_compare_values_as_text(products, where, expected):
    assert set(ids(products.search(EVERYTHING, filter=where))) == expected


def test_a_filter_returns_all_that_qualify_however_low_they_rank(build):
    records = [{"title": "red shoes", "shop": "a"}] * 2000
    records += [{"title": f"{text} shoes", "shop": "b"} for text in word_salad(600)]
    records += [{"title": "a long list of things, and also a shoe", "shop": "c "}]
    collection = build(records)
    assert ids(collection.search("red shoes", filter={"shop": "c"})) == ["2600"]
    assert len(collection.search("red shoes", k=1000, filter={"shop": "b"})) == 600


def test_min_score_says_no_match(products):
    assert ids(products.search("sony bravia 40", min_score=0.75)) == ["tv-40"]
    assert products.search("sonic toothbrush", min_score=0.4) == []


def test_pages_are_parts_of_one_list(build):
    texts = word_salad(900, length=(3, 9))
    collection = build(texts)
    pages = [collection.search(texts[0], k=10, offset=offset) for offset in range(0, 50, 10)]
    assert [hit for page in pages for hit in page] == collection.search(texts[0], k=50)
    assert len(pages[-1]) == 10
    assert collection.search(texts[0], offset=10**30) == []


@pytest.mark.parametrize("size", [37, 130])
def test_paging_gives_each_hit_once(build, size):
    # N-grams propose the short records first, and the words prefer the long ones.
    texts = [f"lamps lamps {n}" for n in range(300)] + [f"{x} lamp" for x in word_salad(400)]
    collection = build(texts)
    pages = [collection.search("lamp", size, offset=offset) for offset in range(0, 700, size)]
    assert sorted(int(hit.id) for page in pages for hit in page) == list(range(700))


def test_a_group_appears_once_however_many_hits_it_has(build):
    records = [{"title": "reset a password", "page": "a"}] * 900
    records += [
        {"title": "a password that is too short", "page": page} for page in [7, 7, None, None]
    ]
    collection = build(records)
    assert ids(collection.search("reset password", group_by="page")) == ["0", "900", "902", "903"]
    assert ids(collection.search("reset password", 2, group_by="page", offset=1)) == ["900", "902"]


def test_similar_records_leave_out_the_record_but_not_its_copy(build):
    collection = build(["green tea bags", "oak table", "green tea bags", "loose green tea"])
    assert [(hit.id, hit.score == 1) for hit in collection.similar(0)] == [
        ("2", True),
        ("3", False),
    ]


def test_many_queries_are_answered_in_order(products):
    queries = ["sony 40", "", "phone", "抹茶"] * 20
    expected = [products.search(query, k=2) for query in queries]
    assert products.search_many(pd.Series(queries), k=2, threads=3) == expected
    assert products.search_many([]) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": ["sony"]}, "search_many"),
        ({"query": "\ud800"}, "surrogate"),
        ({"k": 0}, "at least 1"),
        ({"min_score": math.nan}, "from 0 to 1"),
        ({"min_score": 80}, "from 0 to 1"),
        ({"meaning": -1}, "from 0 to 1"),
        ({"offset": -1}, "whole number"),
        ({"offset": 1.5}, "whole number"),
        ({"group_by": "yaer"}, "no record has the field 'yaer'.*'year'"),
        ({"meaning": 0.5}, "has no model"),
        ({"filter": "year=2020"}, "must be a dict"),
        ({"filter": {"yaer": 2020}}, "no record has the field 'yaer'.*'year'"),
        ({"filter": {"year": {"$gt": 2019}}}, "give it any of gt, gte"),
    ],
)
def test_a_bad_argument_is_named(products, options, message):
    with pytest.raises(QueryError, match=message) as raised:
        products.search(**{"query": "sony", **options})
    assert [raised.value.param] == list(options)


def test_a_bad_query_among_many_is_named(products):
    with pytest.raises(QueryError, match="row 1 is missing"):
        products.search_many(["sony", None])
    with pytest.raises(QueryError, match="not one string"):
        products.search_many("sony")
