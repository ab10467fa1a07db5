"""Correcting a query, and repairing the words of a text."""

import dataclasses

import pytest

from tests.app.api.routes.test_queries import answer, pairs, refusal

TEXTS = ["Goverment, pianoconcert 40", "student violn", "京都の寿司", "", "a+b\0", "guitr " * 200]


@pytest.mark.parametrize("options", [{}, {"min_confidence": 0}, {"min_confidence": 1}])
@pytest.mark.parametrize("name", [{}, {"model": "topics"}, {"collection": "catalogue"}])
def test_a_correction_is_the_librarys(http, model, catalogue, name, options):
    source = catalogue if "collection" in name else model
    for text in TEXTS:
        reply = http.get("/v1/correct", params={"text": text, **name, **options})
        assert answer(reply) == dataclasses.asdict(source.correct(text, **options))
        assert reply.headers["X-Model-Fingerprint"] == source.fingerprint


def test_spans_count_code_points(http):
    found = answer(http.get("/v1/correct", params={"text": "🎻東 Goverment!"}))
    assert found["text"] == "🎻東 Government!"
    assert [(change["start"], change["end"]) for change in found["changes"]] == [(3, 12)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("correct?text=a&model=catalogue", "catalogue is a collection, not a model; choose topics"),
        ("search?q=a&collection=topics", "topics is a model, not a collection; choose catalogue"),
    ],
)
def test_a_name_of_the_other_kind_is_explained(http, path, text):
    assert refusal(http.get(f"/v1/{path}"), 404)["message"] == text


@pytest.mark.parametrize("count", [1, 400])
def test_texts_are_repaired_only_on_request(http, model, count):
    texts = ["goverment senate"] * count
    meant, typed = model.embed(["government senate", texts[0]])
    assert meant.tolist() != typed.tolist()
    for options, vector in (({"repair": True}, meant), ({}, typed)):
        body = {"input": texts, "normalize": False, **options}
        data = answer(http.post("/v1/embeddings", json=body))["data"]
        assert len(data) == count
        assert data[-1]["embedding"] == pytest.approx(vector)
        body = {"queries": [{"text": text} for text in texts[:5]], **options}
        data = answer(http.post("/v1/neighbors", json=body))["data"]
        assert pairs(data[-1]) == model.neighbors(vector)
