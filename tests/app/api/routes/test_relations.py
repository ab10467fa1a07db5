"""The cosine of two texts, and the scale that it is read on."""

import numpy as np
import pytest

import gramvec
from tests.helpers import TOPIC_OF, topic_lines


def compare(http, a, b):
    return http.post("/v1/similarity", json={"a": a, "b": b}).raise_for_status().json()


def test_only_texts_on_one_topic_score_above_unrelated_ones(http, model):
    lines = topic_lines(40, seed=1)
    verdicts = []
    for a, b in zip(lines[::2], lines[1::2], strict=True):
        reply, vectors = compare(http, a, b), gramvec.unit(model.embed([a, b]))
        assert reply["score"] == pytest.approx(np.dot(*vectors), abs=1e-6)
        assert reply["unrelated"]["low"] < reply["unrelated"]["high"]
        verdicts.append(reply["score"] > reply["unrelated"]["high"])
        assert verdicts[-1] == (TOPIC_OF[a.split()[0]] == TOPIC_OF[b.split()[0]])
    assert set(verdicts) == {True, False}


def test_a_text_without_words_scores_zero(http):
    assert compare(http, " ", "violin") == {"score": 0, "unrelated": {"low": 0, "high": 0}}
