"""Queries on models whose tokeniser tells a word from a text."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from hypothesis import given, settings

import gramvec
from gramvec import QueryError
from gramvec._base.arrays import unit
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import TrainConfig, train
from tests.core.text.samples import AWKWARD_TEXTS, SENTENCES
from tests.helpers import syllable_words, write_random_model

WORDS = ["new", "york", "government", "京都", "の", "寺院", "c++", "c", *syllable_words(40)]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("texts") / "model"
    return gramvec.load(write_random_model(path, WORDS, tokenizer="words"))


@pytest.fixture
def imported(tmp_path):
    def write(words, tokenizer="words"):
        path = write_random_model(tmp_path / tokenizer, words, tokenizer=tokenizer, as_written=True)
        return gramvec.load(path)

    return write


@pytest.mark.parametrize("tokenizer", ["words", "sudachi-normalized"])
def test_every_word_of_a_corpus_is_known_alone(tmp_path, tokenizer):
    lines = list(SENTENCES)

    @settings(max_examples=200)
    @given(AWKWARD_TEXTS)
    def collect(text):
        lines.append(text.replace("\n", " "))

    collect()
    config = TrainConfig(tokenizer=tokenizer, min_count=1, sample=0, dim=8, threads=1)
    model = train([f"{line}\n" for line in lines], tmp_path / "model", config)
    words = list(model.words)
    assert {token for line in lines for token in model.tokenize(line)} == set(words)
    found = model.lookups(words)
    assert [(one.key, one.status, one.tokens) for one in found] == [
        (w, "known", None) for w in words
    ]


def test_words_is_the_default_and_records_icus_version(model):
    tokenizer = model.info()["tokenizer"]
    assert (tokenizer["name"], set(tokenizer["versions"])) == ("words", {"unicode", "icu"})


def test_a_word_that_icu_cuts_alone_is_found_in_any_spelling(tmp_path):
    words = ["コンピューターサイエンス", "の"]
    model = gramvec.load(write_random_model(tmp_path / "model", words, tokenizer="words"))
    assert len(model.tokenize(words[0])) == 2
    found = model.lookup("「ｺﾝﾋﾟｭｰﾀｰｻｲｴﾝｽ」")
    assert (found.key, found.status, found.tokens) == (words[0], "known", None)
    assert model.lookup("コンピューター・サイエンス").tokens == ["コンピューター", "サイエンス"]


@pytest.mark.parametrize(
    ("query", "tokens"), [("New York!", ["new", "york"]), ("京都の寺院", ["京都", "の", "寺院"])]
)
def test_several_tokens_are_answered_as_a_text(small, query, tokens):
    embedded = small.embed([query])[0]
    for found in (small.lookup(query), small.lookups(["C++", query, "yorks"])[1]):
        assert (found.tokens, found.key) == (tokens, " ".join(tokens))
        assert (found.status, found.coverage) == ("composed", 1)
        np.testing.assert_array_equal(found.vector, embedded)
    np.testing.assert_array_equal(small.vector(query), embedded)
    np.testing.assert_array_equal(small.vectors(["", query, "new"])[1], embedded)
    assert [n.word for n in small.neighbors(query)] == [n.word for n in small.neighbors(embedded)]
    cosine = unit(embedded) @ unit(small.vector("york"))
    assert small.similarity(query, "york") == pytest.approx(cosine, abs=1e-6)
    assert query not in small


def test_a_single_word_has_no_tokens(small):
    found = small.lookups(["C++", " (York), ", "yorks", "?!", ""])
    assert [one.key for one in found] == ["c++", "york", "yorks", "", ""]
    assert [one.status for one in found] == ["known", "known", "composed", "empty", "empty"]
    assert all(one.tokens is None for one in found)


def test_a_texts_coverage_is_the_mean_of_its_tokens(small):
    assert small.lookup("new qqqq").coverage == 0.5
    nothing = small.lookup("qqqq xxxx")
    assert (nothing.status, nothing.tokens, nothing.vector.any()) == (
        "empty",
        ["qqqq", "xxxx"],
        False,
    )


def test_unicode_still_joins_a_query(tmp_path):
    found = gramvec.load(write_random_model(tmp_path / "model", WORDS)).lookup("New York")
    assert (found.key, found.tokens) == ("newyork", None)


def test_repair_mends_a_text_token_by_token(small):
    found = small.lookup("New goverment", repair=True)
    assert (found.status, found.spelling) == ("repaired", "new government")
    assert found.tokens == ["new", "goverment"]
    np.testing.assert_allclose(found.vector, small.embed(["new government"])[0], atol=1e-6)
    assert small.lookup("New York", repair=True).status == "composed"


def test_an_analogy_leaves_out_the_tokens_of_its_texts(small):
    answers = small.analogy("c", "New York", "the goverment", k=len(WORDS), repair=True, exact=True)
    assert {answer.word for answer in answers} == set(WORDS) - {"c", "new", "york", "government"}


def test_composing_a_text_lists_each_tokens_ngrams(small):
    text, parts = small.compose("New York"), [small.compose("new"), small.compose("york")]
    assert text.tokens == ["new", "york"]
    assert [n.ngram for n in text.ngrams] == [n.ngram for part in parts for n in part.ngrams]
    pooled = unit(np.array([part.vector for part in parts])).mean(axis=0)
    np.testing.assert_allclose(text.vector, pooled, atol=1e-6)
    assert sum(ngram.share for ngram in text.ngrams) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("bad", [b"new", None, 7, "new \ud800"])
def test_what_is_not_text_is_refused(small, imported, bad):
    for model in (small, imported(WORDS)):
        for call in (model.vector, model.lookup, model.tokenize):
            with pytest.raises(QueryError):
                call(bad)
        for call in (model.vectors, model.embed):
            with pytest.raises(QueryError):
                call(["new", bad])


def test_a_result_that_was_pickled_without_tokens_has_none(small):
    assert pickle.loads(pickle.dumps(small.lookup("New York"))).tokens == ["new", "york"]
    old = gramvec.Lookup.__new__(gramvec.Lookup)
    old.__setstate__((None, {"word": "new", "key": "new"}))
    assert (old.key, old.tokens) == ("new", None)


@pytest.mark.parametrize("tokenizer", ["words", "unicode", "sudachi"])
def test_an_imported_model_looks_up_as_written_and_then_folded(imported, tokenizer):
    model = imported(["Paris", "paris", "the", "vote", "Straße"], tokenizer)
    assert model.info()["tokenizer"]["normalizer"] != get_tokenizer(tokenizer).normalizer
    queries = ["Paris", "paris", "PARIS", "(Paris)", "Vote,", "Straße"]
    keys = ["Paris", "paris", "paris", "Paris", "vote", "Straße"]
    assert [(one.key, one.status) for one in model.lookups(queries)] == [(k, "known") for k in keys]
    text, tokens = "The Vote, Paris.\nparis/Paris", ["the", "vote", "Paris", "paris", "Paris"]
    assert model.tokenize(text) == model.lookup(text).tokens == tokens
    mean = unit(model.vectors(tokens)).mean(axis=0)
    np.testing.assert_allclose([model.embed([text])[0], model.vector(text)], [mean] * 2, atol=1e-6)


def test_an_imported_vocabulary_keeps_keys_that_the_tokeniser_would_cut(imported):
    words = ["e-mail", "u.s.", "u.s", ",", "windows 10", "❤\ufe0f", "C++", "می\u200cخواهم"]
    model = imported(words)
    assert [(one.key, one.tokens) for one in model.lookups(words)] == [(w, None) for w in words]
    found = model.lookups(["E-Mail", "U.S.", "Windows  10"])
    assert [one.key for one in found] == ["e-mail", "u.s.", "windows 10"]
    assert model.tokenize("C++,❤\ufe0fمی\u200cخواهم") == ["C++", "❤\ufe0f", "می\u200cخواهم"]


def test_imported_normal_forms_are_found_from_any_spelling(imported):
    model = imported(["林檎", "食べる", "JR", "を", "で", "た", "。"], "sudachi-normalized")
    found = model.lookups(["りんご", "リンゴ", "林檎", "ｊｒ", "。"])
    assert [one.key for one in found] == ["林檎", "林檎", "林檎", "JR", "。"]
    assert model.tokenize("ＪＲでりんごを食べた。") == ["JR", "で", "林檎", "を", "食べる", "た"]


def test_a_model_is_released_without_the_garbage_collector(imported):
    model = imported(WORDS)
    model.vector("New York")
    kernels = weakref.ref(model._resolver._kernels)
    gc.disable()
    try:
        del model
        assert kernels() is None
    finally:
        gc.enable()
