"""Models written by earlier releases must keep opening, and keep their answers."""

import json
from pathlib import Path

import numpy as np
import pytest

import gramvec
from tests.fixtures.make_models import WORDS, answers

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "format-1"


@pytest.mark.parametrize("encoding", ["float32", "float16", "int8", "pq"])
def test_version_1_opens_whole_and_gives_the_recorded_answers(encoding):
    model = gramvec.load(VERSION_1 / encoding, verify=True)
    info = model.info()
    assert (info["format_version"], info["encodings"]["vectors"]) == (1, encoding)
    assert (info["index"]["type"] == "Flat") == (encoding != "pq")
    assert_recorded_answers(model)


@pytest.mark.parametrize(
    ("version", "name"),
    [(2, name) for name in ("words", "pruned", "taught")]
    + [(3, name) for name in ("words", "imported", "taught", "tuned")],
)
def test_later_versions_open_whole_and_give_the_recorded_answers(version, name):
    model = gramvec.load(VERSION_1.with_name(f"format-{version}") / name, verify=True)
    assert model.info()["format_version"] == version
    assert_recorded_answers(model)


def assert_recorded_answers(model):
    found = answers(model)
    expected = json.loads(model.path.with_name("expected.json").read_text())[model.path.name]
    for name in ("fingerprint", "statuses", "repaired"):
        assert found[name] == expected[name]
    for name in {"coverages", "vectors", "text", "pooled"} & expected.keys():
        np.testing.assert_allclose(found[name], expected[name], atol=1e-5)
    assert found["labels"] == pytest.approx(expected.get("labels", {}), abs=1e-5)
    for word, neighbors in zip(WORDS, expected["neighbors"], strict=True):
        # Words with the same code tie, so the scores are compared and not the order of the words.
        scores = pytest.approx(list(neighbors.values()), abs=1e-5)
        assert [model.similarity(word, neighbor) for neighbor in neighbors] == scores
        for exact in (True, False):
            assert [score for _, score in model.neighbors(word, 3, exact)] == scores
