"""A language's words, and the default teacher. None of this needs PyTorch."""

import sys

import pytest

import gramvec
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import teach
from gramvec_trainer._teaching import languages, word_lists
from tests.app.in_process import run
from tests.helpers import TOPIC_OF, topic_teacher


def words_of(code, count=2000):
    return word_lists.common_words(languages.language_code(code), count, get_tokenizer("words"))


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


@pytest.mark.parametrize(
    ("code", "count", "written", "invented"),
    [
        ("en", 30_000, "don't 10 2015 3.5 20th 21st 11th 1990s", "0000 00th 21th 11st 1987s 45pm"),
        ("de", 30_000, "straße saß preußen maße masse 1990er", "kreißtadt waßer außage wißen"),
        ("el", 100, "της", "τησ"),
        ("ro", 100, "și şi", ""),
        ("sr", 2000, "људи ljudi између", "лјуди"),
        ("zh-TW", 6000, "這 臺灣 台灣 經濟 经济 頭髮", "頭發"),
        ("hr", 100, "što", "што"),
        ("bs", 100, "je", ""),
        ("no", 100, "ikke", ""),
        ("tl", 100, "ang", ""),
    ],
)
def test_words_are_spelt_as_people_write_them(code, count, written, invented):
    assert set(f"{written} {invented}".split()) & set(words_of(code, count)) == set(written.split())


@pytest.mark.parametrize(
    ("code", "text", "tokens"),
    [
        ("fr", "Aujourd’hui, l'eau qu'il boit", "aujourd'hui l eau qu il boit"),
        ("de", "Daß die Straße groß ist", "dass die straße groß ist"),
        ("ko", "사람은 학교에서 공부를", "사람 은 학교 에서 공부 를"),
    ],
)
def test_a_token_that_no_list_holds_is_read_as_known_words(tmp_path, code, text, tokens):
    options = {"teacher": topic_teacher, "max_spans": 20, "dim": 8}
    model = teach(None, tmp_path / "m", language=code, language_words=1500, **options)
    again = teach(model, tmp_path / "again", **options)
    assert model.tokenize(text) == again.tokenize(text) == tokens.split()
    assert set(tokens.split()) - set(model.words) <= {"boit"}
    assert model.correct(text := text.removesuffix(" boit")).text == text


def test_a_language_whose_list_misses_much_of_its_text_is_refused(tmp_path):
    with pytest.raises(gramvec.InputError, match="give a `corpus` of the language"):
        teach(None, tmp_path / "m", teacher=topic_teacher, language="ta")


@pytest.mark.parametrize(
    ("text", "teacher"),
    [
        ("Grey sofa. Steel kettle. Running shoes. Wireless mouse.", languages.ENGLISH_TEACHER),
        ("Ik ben mijn pas kwijt en wil een nieuwe aanvragen.", languages.MULTILINGUAL_TEACHER),
        ("カードをなくしたので、新しいものがほしい。", languages.MULTILINGUAL_TEACHER),
        ("Nimepoteza kadi yangu na ninahitaji nyingine.", languages.MULTILINGUAL_TEACHER),
        ("Ég týndi kortinu mínu og þarf að fá nýtt.", languages.WIDEST_TEACHER),
    ],
)
def test_the_default_teacher_suits_the_language_of_a_corpus(tmp_path, monkeypatch, text, teacher):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(gramvec.InputError, match=f"the teacher {teacher} needs the teach extra"):
        teach(None, tmp_path / "m", corpus=gramvec.Lines([text]))


@pytest.mark.parametrize("package", ["wordfreq", "huggingface_hub"])
def test_a_missing_extra_is_named(package, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    error = run("teach", "--language", "en", "--language-words", 50, "-o", tmp_path / "m").error()
    assert "needs the teach extra" in error and "pip install" in error
    assert list(tmp_path.iterdir()) == []
