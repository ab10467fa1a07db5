"""A language's words, and the default teacher. None of this needs PyTorch."""

import sys

import pytest

from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import teach
from gramvec_trainer._teaching import languages
from tests.app.in_process import run
from tests.helpers import TOPIC_OF, topic_teacher


def words_of(code, count=2000):
    return languages.common_words(code, count, get_tokenizer("words"))


def test_a_language_alone_makes_a_model_in_which_frequent_words_count_least(tmp_path):
    model = teach(
        None,
        tmp_path / "m",
        teacher=topic_teacher,
        language="en-GB",
        language_words=500,
        max_spans=0,
    )
    assert (model.words[0], len(model.words), model.dim) == ("the", 500, 32)
    assert model.count("the") == pytest.approx(0.05e9, rel=0.2)
    assert model.similarity("the house", "house") > 0.95


def test_a_language_adds_its_words_to_a_small_models(model, tmp_path):
    taught = teach(model, tmp_path / "m", teacher=topic_teacher, language="en", language_words=500)
    assert {*TOPIC_OF, "house"} <= set(taught.words)
    counts = list(map(taught.count, taught.words))
    assert counts == sorted(counts, reverse=True)
    assert taught.count("sushi") / sum(counts) == pytest.approx(0.5 / len(TOPIC_OF), rel=0.4)


def test_words_are_spelt_as_the_tokeniser_finds_them():
    assert {"don't", "10", "2015", "0000"} & set(words_of("en", 10_000)) == {"don't", "10", "2015"}
    assert {"groß", "straße", "weiß", "wasser"} <= set(words_of("de"))
    assert "waßer" not in words_of("de")
    assert "της" in words_of("el", 100)


@pytest.mark.parametrize("code", ["en", "nl", "fr", "ja"])
def test_the_default_teacher_suits_the_language_even_if_that_is_not_named(code):
    expected = languages.ENGLISH_TEACHER if code == "en" else languages.MULTILINGUAL_TEACHER
    words = words_of(code)
    assert {languages.default_teacher(each, words) for each in (code, None)} == {expected}


def test_a_language_that_the_usual_teacher_lacks_gets_a_wider_one():
    assert languages.default_teacher("ta", words_of("ta", 100)) == languages.WIDEST_TEACHER


@pytest.mark.parametrize("package", ["wordfreq", "sentence_transformers"])
def test_a_missing_extra_is_named(package, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    error = run("teach", "--language", "en", "--language-words", 50, "-o", tmp_path / "m").error()
    assert "needs the teach extra" in error and "pip install" in error
    assert list(tmp_path.iterdir()) == []
