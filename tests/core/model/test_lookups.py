import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st

import gramvec
from tests.core.references import PlainModel
from tests.helpers import syllable_words, write_random_model

WORDS = [*syllable_words(300), "sushi", "café", "日本語", "</s>"]
PIECES = st.sampled_from([*WORDS[:5], *WORDS[-4:], "ba", "ko", "日本", "é", "😀", "x", "\0"])
KEYS = st.lists(PIECES, max_size=4).map("".join)


@pytest.fixture(scope="module", params=[(16, 3, 6), (7, 1, 3), (1, 2, 2), (5, 0, 0)], ids=str)
def models(request, tmp_path_factory):
    dim, minn, maxn = request.param
    path = tmp_path_factory.mktemp("lookups") / "model"
    write_random_model(path, WORDS, dim, minn, maxn, 5000 if maxn else 0, "whitespace")
    return gramvec.load(path), PlainModel(path)


@pytest.fixture(scope="module")
def lower_cased(tmp_path_factory):
    path = tmp_path_factory.mktemp("lookups") / "model"
    return gramvec.load(write_random_model(path, WORDS[:-2], buckets=500))


@given(st.lists(KEYS, max_size=6))
def test_lookups_equal_the_reference_alone_and_in_batches(models, words):
    model, plain = models
    batch = model.vectors(iter(words))
    assert (batch.shape, batch.dtype) == ((len(words), model.dim), np.float32)
    for word, row, listed in zip(words, batch, model.lookups(words), strict=True):
        coverage = 1 if word in plain.ids else plain.coverage(word)
        status = "known" if word in plain.ids else "composed" if coverage else "empty"
        for lookup in (listed, model.lookup(word)):
            assert (lookup.key, lookup.status, lookup.coverage) == (word, status, coverage)
            np.testing.assert_array_equal(lookup.vector, row)
        np.testing.assert_array_equal(model.vector(word), row)
        np.testing.assert_allclose(row, plain.vector(word), atol=1e-6)


@pytest.mark.parametrize("length", [20, 21, 22, 43, 500])
def test_words_longer_than_one_stretch_of_hashing(models, length):
    model, plain = models
    for word in ("日本語" * length)[:length], ("sushicafé" * length)[: 3 * length]:
        np.testing.assert_allclose(model.vector(word), plain.vector(word), atol=1e-5)
        np.testing.assert_array_equal(model.vectors([word])[0], model.vector(word))
        assert model.lookup(word).coverage == plain.coverage(word)


@given(KEYS)
def test_compose_explains_a_vector(models, word):
    model, plain = models
    composed = model.compose(word)
    np.testing.assert_allclose(composed.vector, plain.compose(word), atol=1e-6)
    listed = [(ngram.ngram, ngram.seen) for ngram in composed.ngrams]
    assert listed == [(ngram, ngram in plain.seen) for ngram in plain.ngrams(word)]
    total = sum(ngram.share for ngram in composed.ngrams)
    assert total == pytest.approx(float(composed.vector.any()), abs=1e-3)


@pytest.mark.parametrize("pooling", ["mean", "sif", "centered"])
@given(texts=st.lists(st.lists(KEYS, max_size=5).map(" \n".join), max_size=3))
def test_embed_equals_the_reference(models, pooling, texts):
    model, plain = models
    tokens = [text.replace("\0", " ").split() for text in texts]
    expected = np.reshape([plain.embed(each, pooling) for each in tokens], (-1, model.dim))
    np.testing.assert_allclose(model.embed(texts, pooling), expected, atol=1e-5)


def test_a_word_in_an_unseen_script_is_empty_though_its_buckets_have_rows(lower_cased):
    assert lower_cased.info()["ngram_rows"] > 490
    lookup = lower_cased.lookup("東京")
    assert (lookup.status, lookup.coverage, lookup.vector.any()) == ("empty", 0, False)
    assert lower_cased.neighbors("東京") == lower_cased.analogy("sushi", "東京", "café") == []
    assert lower_cased.similarity("東京", "sushi") == 0


def test_a_word_shorter_than_any_ngram_is_empty(tmp_path):
    model = gramvec.load(write_random_model(tmp_path / "model", WORDS, minn=5))
    assert model.lookup("ba").status == "empty"
    assert model.neighbors("ba") == []


@pytest.mark.parametrize(
    ("word", "key"), [("Sushi", "sushi"), ("ＳＵＳＨＩ", "sushi"), ("CAFE\u0301", "café")]
)
def test_queries_are_normalised(lower_cased, word, key):
    for lookup in (lower_cased.lookup(word), *lower_cased.lookups([word])):
        assert (lookup.word, lookup.key, lookup.status) == (word, key, "known")
    assert word in lower_cased
    assert lower_cased.count(word) == lower_cased.count(key) > 0
    assert lower_cased.neighbors(word) == lower_cased.neighbors(key)
    np.testing.assert_array_equal(lower_cased.embed([f"{word}!"]), lower_cased.embed([key]))


def test_odd_inputs_keep_their_place_in_a_batch(lower_cased):
    inputs = ["sushi", "", "a </s> b", "\n", "\0", "café"]
    for answer in (lower_cased.vectors, lower_cased.embed):
        np.testing.assert_array_equal(answer(inputs), [answer([each])[0] for each in inputs])


@pytest.mark.parametrize(
    ("method", "arguments", "param"),
    [
        ("vector", [None], "word"),
        ("vector", [b"sushi"], "word"),
        ("vector", ["\ud800"], "word"),
        ("vectors", ["sushi"], "words"),
        ("vectors", [None], "words"),
        ("vectors", [["sushi", 1]], "words"),
        ("vectors", [["\ud800"]], "words"),
        ("embed", ["one text"], "texts"),
        ("embed", [[float("nan")]], "texts"),
        ("embed", [["\ud800"]], "texts"),
        ("embed", [["sushi"], "max"], "pooling"),
        ("compose", ["ba" * 6000], "word"),
    ],
)
def test_a_bad_argument_is_named(models, lower_cased, method, arguments, param):
    for model in (models[0], lower_cased):
        with pytest.raises(gramvec.QueryError, match=param) as caught:
            getattr(model, method)(*arguments)
        assert caught.value.param == param


def test_results_belong_to_the_caller(lower_cased):
    before = lower_cased.vector("sushi")
    lower_cased.vector("sushi")[:] = 0
    lower_cased.neighbors(before)
    np.testing.assert_array_equal(lower_cased.vector("sushi"), before)


def test_threads_and_pickles_give_the_same_answers(lower_cased):
    words = [word + "ko" for word in WORDS]
    expected = list(map(lower_cased.neighbors, words))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(lower_cased)).neighbors, words)) == expected


def test_a_huge_word_or_text_takes_little_more_memory_than_itself(tmp_path):
    path = write_random_model(tmp_path / "model", WORDS, tokenizer="whitespace")
    script = """
import sys, tracemalloc, gramvec
model = gramvec.load(sys.argv[1])
for repeats in (20, 200_000):
    word, text = "sushi" * repeats, "sushi sushis " * (repeats // 3)
    tracemalloc.start()
    assert model.vector(word).any() and model.vectors([word]).any()
    assert model.embed([word]).any() and model.embed([text]).any()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
print(peak / len(word))
"""
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert float(output) < 8


def test_loading_builds_nothing_for_each_word(tmp_path):
    path = write_random_model(tmp_path / "model", syllable_words(100_000), 2, 0, 0, 0)
    gramvec.load(path).vector("baba")
    tracemalloc.start()
    model = gramvec.load(path)
    assert model.lookup(model.words[-1]).status == "known"
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(model.words)
