"""The default pooling of trained and imported models, and upgrading stored models to it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import gramvec
from tests.app.in_process import run
from tests.core.convert.samples import import_bytes
from tests.core.references import PlainModel
from tests.helpers import TOPIC_WORDS, syllable_words, write_random_model

FIXTURES = Path(__file__).parents[2] / "fixtures"
TEXT = "The goverment, its Sushi and the senate ไทย"


def cosine(model, first, second):
    return np.dot(*gramvec.unit(model.embed([first, second])))


@pytest.mark.parametrize("size", [1, 40, 10_100])
def test_it_follows_its_formula_with_a_stored_centre_or_without(size, tmp_path):
    words = ["sushi", *syllable_words(size - 1)]
    model = gramvec.load(write_random_model(tmp_path / "model", words, dim=4, maxn=3))
    text = " ".join([*words[:3], *words[-3:], "sushis", "ไทย"])
    expected = PlainModel(model.path).embed(text.split(), "centered")
    assert expected.any()
    np.testing.assert_allclose(model.embed([text, ""], "centered"), [expected, [0] * 4], atol=1e-6)
    upgraded = gramvec.upgrade(model, tmp_path / "upgraded")
    np.testing.assert_array_equal(upgraded.embed([text]), model.embed([text], "centered"))


def test_a_trained_model_tells_related_texts_from_unrelated_ones(model):
    food, sea = (" ".join(TOPIC_WORDS[topic][:6]) for topic in ("food", "sea"))
    assert model.pooling == "centered"
    assert cosine(model, food, " ".join(TOPIC_WORDS["food"][6:])) > 0.9
    assert cosine(model, food, sea) < 0.1
    assert {word for word, _ in model.neighbors(food, 5)} <= set(TOPIC_WORDS["food"])


def test_a_query_of_several_words_is_centred_too(model):
    other = "a sailor and his whale"
    assert model.similarity(other, TEXT) == pytest.approx(cosine(model, other, TEXT), abs=1e-6)
    assert model.similarity("ไทย", TEXT) == 0
    np.testing.assert_array_equal(model.vector(TEXT), model.embed([TEXT])[0])


def test_a_file_without_counts_weighs_its_first_words_down_and_loses_what_all_share(tmp_path):
    words = syllable_words(1000)
    rows = np.random.default_rng(0).standard_normal((1000, 64)) + 2
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    _, model = import_bytes("\n".join(lines).encode(), tmp_path)
    common = " ".join(words[:5])
    assert abs(cosine(model, f"{common} {words[800]}", f"{common} {words[900]}")) < 0.3
    assert cosine(model, f"{common} {words[800]}", words[800]) > 0.95


def test_one_command_upgrades_a_stored_model_in_place(tmp_path):
    old = gramvec.load(FIXTURES / "format-2" / "pruned")
    path, word = shutil.copytree(old.path, tmp_path / "model"), old.words[1]
    assert run("upgrade", path, "-o", path, "--force", "--json").json()["format_version"] == 3
    new = gramvec.load(path, verify=True)
    assert (old.pooling, new.pooling) == ("mean", "centered")
    assert new.fingerprint != old.fingerprint
    np.testing.assert_array_equal(new.vectors(old.words), old.vectors(old.words))
    assert (old.tokenize(f"{word}."), new.tokenize(f"{word}.")) == ([f"{word}."], [word])


@pytest.mark.parametrize("name", ["words", "taught"])
def test_upgrading_changes_nothing_that_is_current(name, tmp_path):
    old = gramvec.load(FIXTURES / "format-2" / name)
    new = gramvec.upgrade(old, tmp_path / "new")
    assert new.info()["tokenizer"] == old.info()["tokenizer"]
    assert (new.fingerprint == old.fingerprint) == (name == "taught")
    assert gramvec.upgrade(new, tmp_path / "again").fingerprint == new.fingerprint
