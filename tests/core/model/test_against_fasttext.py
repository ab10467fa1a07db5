"""The query path beside real fastText, on a model that fastText trained."""

import fasttext
import numpy as np
import pytest

import gramvec
from gramvec._tables.strings import pack
from gramvec._tables.subwords import Subwords, list_buckets, spell_ngrams
from tests.core.references import assert_same_neighbors, unit
from tests.helpers import topic_lines

FOREIGN = "日本語 日本人 東京都 straße größe привет приветы 😀😀 cafe\u0301 हिन्दी"
UNKNOWN = ["goverment", "cafés😀", "日本語学校", "großstraße", "приветствие", "violin" * 30]
BUCKETS = 30_011


@pytest.fixture(scope="module", params=[(3, 6), (1, 2)], ids=str)
def pair(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fasttext")
    (folder / "corpus").write_text("\n".join(topic_lines(200) + [FOREIGN] * 6), encoding="utf-8")
    minn, maxn = request.param
    # With fewer than ten threads fastText leaves part of its table uninitialised.
    settings = {"dim": 21, "epoch": 1, "bucket": BUCKETS, "thread": 11, "verbose": 0}
    real = fasttext.train_unsupervised(str(folder / "corpus"), minn=minn, maxn=maxn, **settings)
    real.save_model(str(folder / "model.bin"))
    gramvec.import_model(folder / "model.bin", folder / "model", tokenizer="whitespace")
    return gramvec.load(folder / "model"), real, Subwords(minn, maxn, BUCKETS)


def test_ngrams_and_rows(pair):
    _, real, subwords = pair
    for word in [*real.words, *UNKNOWN, "a", "é", "aaaa"]:
        own_row = word in real.words
        ngrams, rows = (list(part[own_row:]) for part in real.get_subwords(word))
        assert spell_ngrams(word, subwords) == ngrams
        buckets = list_buckets(pack([word.encode()]), subwords)[1]
        assert (buckets + len(real.words)).tolist() == rows


def test_word_vectors(pair):
    model, real, _ = pair
    words = real.words + UNKNOWN
    # fasttext-community scales its word vectors to length 1, so take the mean of its rows.
    rows = real.get_input_matrix()
    expected = np.array([rows[real.get_subwords(word)[1]].mean(axis=0) for word in words])
    directions = unit(np.array([real[word] for word in words]))
    np.testing.assert_allclose(unit(model.vectors(words)), directions, atol=1e-5)
    np.testing.assert_allclose(model.vectors(words), expected, atol=1e-6)
    np.testing.assert_allclose([model.vector(word) for word in words], expected, atol=1e-6)


def test_text_vectors(pair):
    model, real, _ = pair
    texts = [*topic_lines(5), FOREIGN, " ".join(UNKNOWN), "sushi </s>\tpiano  ", ""]
    expected = [real.get_sentence_vector(text) for text in texts]
    np.testing.assert_allclose(model.embed(texts, "mean"), expected, atol=1e-5)


def test_neighbors_and_analogies(pair):
    model, real, _ = pair
    for word in ["sushi", "日本語", *UNKNOWN]:
        expected = [(found, score) for score, found in real.get_nearest_neighbors(word, 3)]
        assert_same_neighbors(model.neighbors(word, 3), expected)
    answers = real.get_analogies("violins", "violin", "whale", 3)
    expected = [(found, score) for score, found in answers]
    assert_same_neighbors(model.analogy("violin", "violins", "whale", 3), expected)
