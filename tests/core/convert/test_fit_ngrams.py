"""Importing a file without n-grams, and fitting some."""

import itertools

import numpy as np
import pytest

import gramvec
from tests.app.in_process import run
from tests.helpers import syllable_words, write_random_model

STEMS, ENDINGS = [stem + "x" for stem in syllable_words(60)], ["", "ing", "ers", "able", "ness"]


def write_glove(path, vectors):
    lines = (f"{word} {' '.join(map(str, vector))}\n" for word, vector in vectors.items())
    path.write_text("".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def inflected():
    """Each word is its stem's vector plus a little of its ending's."""
    random = np.random.default_rng(0)
    parts = {part: random.standard_normal(20, np.float32) for part in STEMS + ENDINGS}
    pairs = itertools.product(STEMS, ENDINGS)
    return {stem + ending: parts[stem] + parts[ending] / 3 for stem, ending in pairs}


def test_unknown_words_get_vectors_and_known_ones_keep_theirs(inflected, tmp_path):
    unknown = {stem + "ness": inflected.pop(stem + "ness") for stem in STEMS[:10]}
    file = write_glove(tmp_path / "glove.txt", inflected)
    report = gramvec.import_model(file, tmp_path / "model", fit_ngrams=True)
    model = gramvec.load(tmp_path / "model", verify=True)

    np.testing.assert_array_equal(model.vectors(inflected), list(inflected.values()))
    assert {found.status for found in model.lookups(unknown)} == {"composed"}
    true = gramvec.unit(np.array(list(unknown.values())))
    cosine = (gramvec.unit(model.vectors(unknown)) * true).sum(axis=1).mean()
    assert cosine > 0.85
    assert report.held_out_cosine == pytest.approx(cosine, abs=0.1)
    assert (report.has_ngrams, model.pooling) == (True, "centered")


def test_the_cosine_is_low_if_spelling_says_nothing(tmp_path):
    random = np.random.default_rng(0)
    vectors = {word: random.standard_normal(20) for word in syllable_words(1000)}
    file = write_glove(tmp_path / "glove.txt", vectors)
    assert abs(gramvec.import_model(file, tmp_path / "m", fit_ngrams=True).held_out_cosine) < 0.2


def test_japanese_gets_short_ngrams_and_a_tiny_file_no_cosine(tmp_path):
    file = write_glove(tmp_path / "ja.txt", {"東京": [1, 0], "大学": [0, 1], "京都": [1, 0.2]})
    assert gramvec.import_model(file, tmp_path / "ja", fit_ngrams=True).held_out_cosine is None
    model = gramvec.load(tmp_path / "ja")
    assert [model.info()["settings"][name] for name in ("minn", "maxn")] == [1, 3]
    assert model.neighbors("大学院", 1)[0].word == "大学"


def test_a_file_with_ngrams_keeps_its_own(tmp_path):
    model = gramvec.load(write_random_model(tmp_path / "model", STEMS, buckets=2000))
    gramvec.export_model(model, tmp_path / "model.bin")
    with pytest.warns(UserWarning, match="n-grams of its own"):
        gramvec.import_model(tmp_path / "model.bin", tmp_path / "copy", fit_ngrams=True)
    word = STEMS[0] + "s"
    np.testing.assert_allclose(
        gramvec.load(tmp_path / "copy").vector(word), model.vector(word), atol=1e-6
    )


def test_the_command_suggests_the_flag_and_reports_the_cosine(inflected, tmp_path):
    command = ("import", write_glove(tmp_path / "glove.txt", inflected), "-o", tmp_path / "model")
    assert "--fit-ngrams" in run(*command).stdout
    assert "mean cosine of 0." in run(*command, "--fit-ngrams", "--force").stdout
