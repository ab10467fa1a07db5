import numpy as np
import pytest
from hypothesis import given, strategies as st

import gramvec
from gramvec._collection.lexical import index, postings
from tests.core.collection.samples import PRODUCTS, ids, ngram_scores, word_salad


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """More records than one segment, or one block of filter keys, holds."""
    texts = word_salad(70_000, length=(3, 6))
    records = [{"title": text, "shop": row % 1000 // 10} for row, text in enumerate(texts)]
    return gramvec.build_collection(records, tmp_path_factory.mktemp("large") / "c", fields="title")


def test_ngram_scores_are_those_of_the_plain_formula(build):
    texts = word_salad(120)
    snapshot, rows = build(texts)._version.snapshot, np.arange(len(texts))
    lexical = index.LexicalIndex(snapshot)
    for query in [*word_salad(4, seed=1), texts[3] + " unheard"]:
        found = lexical.scores(lexical.query(query.encode()), snapshot.folded(rows))[0]
        assert found == pytest.approx(ngram_scores(query, texts), abs=2e-6)


def test_the_lists_of_all_blocks_propose_records(build, monkeypatch):
    monkeypatch.setattr(postings, "BLOCK_BYTES", 3000)
    collection = build([*word_salad(700), "long " * 1000], threads=3)
    for query in [*word_salad(5, seed=1), "long"]:
        assert collection.search(query, k=170) == collection.search(query, k=170, exact=True)


def test_the_rarer_ngrams_find_nearly_all_of_the_best(large, monkeypatch):
    monkeypatch.setattr(index, "_LIMITS", (0.0, *index._LIMITS[1:]))
    queries = word_salad(20, seed=1, length=(3, 6))
    found, best = (large.search_many(queries, exact=exact) for exact in (False, True))
    pairs = zip(found, best, strict=True)
    assert np.mean([hit.score >= all_[-1].score for hits, all_ in pairs for hit in hits]) >= 0.95


@pytest.mark.parametrize("shops", [[7], list(range(50))])
def test_filters_find_the_best_in_every_segment(large, shops):
    query, where = large.record(69_075)["title"], {"shop": shops}
    hits = large.search(query, filter=where)
    assert hits[0].id == "69075"
    assert hits == large.search(query, filter=where, exact=True)


def test_threads_do_not_change_what_is_built(build, monkeypatch):
    monkeypatch.setattr(postings, "BLOCK_BYTES", 1000)
    assert len({build(word_salad(300), threads=count).fingerprint for count in (1, 4)}) == 1


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("sony tv 40", "tv-40"),
        ("SONNY BRAVIA 55", "tv-55"),
        ("KX-TG6700", "phone"),
        ("kxtg6800", "phone-2"),
        ("ＫＸ－ＴＧ６７００", "phone"),
        ("c++", "cpp"),
        ("C#", "csharp"),
        ("マウス", "mouse"),
        ("ﾏｳｽ", "mouse"),
        ("まうす", "mouse"),
        ("茶", "tea"),
        ("宇治 抹茶", "tea"),
    ],
)
def test_the_record_that_is_meant_comes_first(products, query, best):
    first, *rest = products.search(query)
    assert first.id == best
    assert all(hit.score < first.score for hit in rest)


def test_a_record_scores_one_for_its_own_text(products):
    for record in PRODUCTS:
        [hit] = products.search(record["title"], min_score=1)
        assert (hit.id, hit.spelling, hit.meaning, hit.record) == (record["sku"], 1, None, record)


@pytest.mark.parametrize("query", ["", " \n", "?!", "qqqq zzzz", "ラーメン", "\0"])
def test_a_query_with_nothing_in_common_has_no_hits(products, query):
    assert products.search(query) == []


def test_words_that_no_record_has_lower_the_score(products):
    scores = [products.search("sony bravia" + " qqq" * n)[0].score for n in range(3)]
    assert scores[0] > scores[1] > scores[2]


def test_equal_records_come_in_their_order(build):
    assert ids(build(["other", "same text"] * 600).search("same", k=3)) == ["1", "3", "5"]


@given(st.text("aB1-+#. \n日のカ한ß😀\u0301", max_size=30) | st.text(max_size=30))
def test_any_query_gets_ordered_scores_from_0_to_1(products, query):
    scores = [hit.score for hit in products.search(query, prefix=len(query) % 2)]
    assert scores == sorted(scores, reverse=True)
    assert all(0 < score <= 1 for score in scores)
