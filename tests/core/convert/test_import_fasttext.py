import bz2
import gzip
import lzma
import struct
from pathlib import Path

import fasttext
import numpy as np
import pytest
from gensim.models.fasttext import FastText, load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

import gramvec
import gramvec_trainer
from gramvec._base import arrays
from tests.core.convert.samples import (
    FOREIGN_WORDS,
    UNKNOWN_WORDS,
    assert_same_vectors,
    composed,
    fasttext_bytes,
    import_bytes,
    peer_vector,
    train_fasttext,
)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK_VALUES", 1000)


def import_beside_fasttext(path, folder, **options):
    options = {"tokenizer": "whitespace", **options}
    return *import_bytes(Path(path).read_bytes(), folder, **options), fasttext.load_model(str(path))


def context_rows(model):
    return np.load(model.path / "context_vectors.npy")


def test_a_real_model_keeps_its_vectors_counts_and_settings(real_bin, tmp_path):
    report, model, peer = import_beside_fasttext(real_bin, tmp_path)
    words, counts = peer.get_words(include_freq=True)
    assert list(model.words) == words
    assert {"</s>", *FOREIGN_WORDS} <= set(words)
    assert [model.count(word) for word in words] == list(counts)
    assert composed(model) == UNKNOWN_WORDS
    assert_same_vectors(model, peer, words + UNKNOWN_WORDS)
    np.testing.assert_array_equal(context_rows(model), peer.get_output_matrix())
    text = "sushi goverment\t日本語学 a\u00a0b"
    np.testing.assert_allclose(
        model.embed([text], "mean")[0], peer.get_sentence_vector(text), atol=1e-5
    )
    assert report == gramvec.ImportReport("fasttext", len(words), 10, True, True, 0, 0)
    info = model.info()
    recorded = {"model": "skipgram", "loss": "ns", "window": 5, "negatives": 5, "sample": 1e-4}
    assert recorded.items() <= info["settings"].items()
    assert (info["tokens"], info["tokenizer"]["name"]) == (sum(counts), "whitespace")
    assert [step["step"] for step in info["history"]] == ["import"]


def test_coverage_counts_ngrams_of_the_vocabulary_and_not_buckets(real_bin, tmp_path):
    _, model, peer = import_beside_fasttext(real_bin, tmp_path)
    seen = {ngram for word in peer.words for ngram in peer.get_subwords(word)[0][1:]}
    for word in UNKNOWN_WORDS:
        share = np.mean([ngram in seen for ngram in peer.get_subwords(word)[0]])
        assert model.lookup(word).coverage == pytest.approx(share)
    assert model.lookup("한국어").status == "empty"


@pytest.mark.parametrize(
    "options",
    [
        {"model": "cbow", "loss": "hs", "minn": 1, "maxn": 2},
        {"supervised": True, "minn": 2, "maxn": 5, "wordNgrams": 2},
        {"supervised": True, "minn": 3, "maxn": 4, "quantize": {"dsub": 3}},
    ],
    ids=["cbow-hs", "supervised", "quantised"],
)
def test_other_kinds_of_model_give_fasttexts_vectors(options, tmp_path):
    path = train_fasttext(tmp_path / "other.bin", **options)
    report, model, peer = import_beside_fasttext(path, tmp_path)
    assert list(model.words) == peer.words
    assert report.has_contexts == ("supervised" not in options)
    assert_same_vectors(model, peer, peer.words + composed(model))


def test_pruned_ngrams_do_not_count_in_the_mean(real_ftz, tmp_path):
    report, model, peer = import_beside_fasttext(real_ftz, tmp_path)
    assert report.format == "ftz"
    assert 0 < model.info()["ngram_rows"] < 900
    assert_same_vectors(model, peer, peer.words + composed(model))
    assert sum(ngram.share for ngram in model.compose("goverment").ngrams) == pytest.approx(1)


def test_classifiers_without_character_ngrams_have_none(tmp_path):
    bigrams = train_fasttext(tmp_path / "bigrams.bin", supervised=True, wordNgrams=2)
    version_11 = train_fasttext(tmp_path / "old.bin", supervised=True, minn=3, maxn=6)
    content = version_11.read_bytes()
    version_11.write_bytes(content[:4] + struct.pack("<i", 11) + content[8:])
    for path in (bigrams, version_11):
        report, model, peer = import_beside_fasttext(path, tmp_path)
        assert not report.has_ngrams
        assert model.lookup("goverment").status == "empty"
        assert_same_vectors(model, peer, peer.words + UNKNOWN_WORDS)


@pytest.mark.parametrize("name", ["lee_fasttext_new.bin", "crime-and-punishment.bin"])
def test_files_from_earlier_releases(name, tmp_path):
    _, model, peer = import_beside_fasttext(datapath(name), tmp_path)
    assert_same_vectors(model, peer, [*peer.words, peer.words[-1] + "é"])


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "non_ascii_fasttext.bin"])
def test_files_without_a_magic_number(name, tmp_path):
    _, model = import_bytes(Path(datapath(name)).read_bytes(), tmp_path)
    peer = load_facebook_vectors(datapath(name))
    assert list(model.words) == peer.index_to_key
    # gensim gives </s> n-grams, unlike fastText.
    words = [word for word in model.words if word != "</s>"]
    assert_same_vectors(model, peer, [*words, words[-1] + "é"])


def test_words_that_are_not_utf8_are_escaped_and_keep_their_vectors(tmp_path):
    path = train_fasttext(tmp_path / "latin.bin", extra=b"caf\xe9 \x80\x80ab \xe6\x97\n" * 50)
    report, model, peer = import_beside_fasttext(path, tmp_path)
    assert report.escaped_keys == 3
    assert list(model.words) == peer.get_words(on_unicode_error="backslashreplace")
    originals = peer.get_words(on_unicode_error="surrogateescape")
    expected = [peer_vector(peer, word.encode(errors="surrogateescape")) for word in originals]
    np.testing.assert_allclose(model.vectors(model.words), expected, atol=1e-5)


def test_words_in_another_encoding_keep_the_vectors_of_their_bytes(tmp_path):
    words = ["中文", "天气预报"]
    path = tmp_path / "gbk.bin"
    path.write_bytes(fasttext_bytes([(word.encode("gbk"), 5) for word in words]))
    _, model, peer = import_beside_fasttext(path, tmp_path, encoding="gbk")
    expected = [peer_vector(peer, word.encode("gbk")) for word in words]
    np.testing.assert_allclose(model.vectors(words), expected, atol=1e-5)


def test_a_repeated_key_leaves_the_other_rows_aligned(tmp_path):
    entries = [(rb"a\xe9", 9), (b"a\xe9", 8), (b"last", 7)]
    (path := tmp_path / "twice.bin").write_bytes(fasttext_bytes(entries))
    report, model, peer = import_beside_fasttext(path, tmp_path)
    assert (list(model.words), report.skipped_keys) == ([r"a\xe9", "last"], 1)
    assert_same_vectors(model, peer, model.words)
    np.testing.assert_array_equal(context_rows(model), peer.get_output_matrix()[[0, 2]])


def test_words_that_gensim_added_later_are_put_in_order(tmp_path):
    trained = FastText([["rare", "seldom", "rare"]], vector_size=4, min_count=1, bucket=50)
    trained.build_vocab([["common"] * 9], update=True)
    trained.syn1neg[:] = np.arange(1, 4)[:, None]
    save_facebook_model(trained, str(path := tmp_path / "gensim.bin"))
    _, model = import_bytes(path.read_bytes(), tmp_path)
    assert list(model.words) == ["common", "rare", "seldom"]
    assert_same_vectors(model, load_facebook_vectors(str(path)), [*model.words, "commoner"])
    assert context_rows(model)[:, 0].tolist() == [3, 1, 2]


def test_max_words_keeps_the_most_frequent_and_all_ngrams(real_bin, tmp_path):
    _, model, peer = import_beside_fasttext(real_bin, tmp_path, max_words=50)
    assert list(model.words) == peer.words[:50]
    assert_same_vectors(model, peer, peer.words[:50] + UNKNOWN_WORDS)
    assert (model.lookup("日本語").status, model.lookup("日本語").coverage) == ("composed", 1)
    np.testing.assert_array_equal(context_rows(model), peer.get_output_matrix()[:50])


def test_max_words_drops_the_rows_of_a_huffman_tree(tmp_path):
    content = fasttext_bytes([(b"one", 3), (b"two", 2), (b"three", 1)], loss=1)
    assert import_bytes(content, tmp_path, max_words=3)[0].has_contexts
    assert not import_bytes(content, tmp_path, max_words=2)[0].has_contexts


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compression_changes_nothing(module, real_bin, tmp_path):
    _, plain = import_bytes(real_bin.read_bytes(), tmp_path)
    _, packed = import_bytes(module.compress(real_bin.read_bytes()), tmp_path)
    assert packed.fingerprint == plain.fingerprint


def test_training_continues_from_an_imported_model(real_bin, tmp_path):
    _, imported = import_bytes(real_bin.read_bytes(), tmp_path)
    config = gramvec_trainer.TrainConfig(epochs=1, lr=1e-4, min_count=1, threads=1)
    lines = ["sushi ramen noodle dinner"] * 50
    model = gramvec_trainer.train(lines, tmp_path / "more", config, from_model=imported.path)
    assert set(model.words) == {*imported.words, "ramen"}
    words = ["violin", "日本語", "goverment"]
    np.testing.assert_allclose(model.vectors(words), imported.vectors(words), atol=1e-3)
