import fasttext
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_model

import gramvec
import gramvec_trainer
from gramvec._base import arrays
from tests.core.convert.samples import (
    FOREIGN_WORDS,
    assert_same_vectors,
    composed,
    corpus_lines,
    import_bytes,
)
from tests.helpers import TOPIC_WORDS, write_random_model


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK_VALUES", 10_000)


@pytest.fixture
def random_model(tmp_path):
    words = [*TOPIC_WORDS["food"], *FOREIGN_WORDS]
    return gramvec.load(write_random_model(tmp_path / "random", words, tokenizer="whitespace"))


def assert_peers_agree(model, path, words):
    gramvec.export_model(model, path, "fasttext")
    real, gensim = fasttext.load_model(str(path)), load_facebook_model(str(path)).wv
    assert real.words == gensim.index_to_key == list(model.words)
    assert_same_vectors(model, real, words)
    assert_same_vectors(model, gensim, words)
    return real


@pytest.mark.parametrize("options", [{}, {"whole_words": 40}, {"maxn": 0}], ids=str)
def test_fasttext_and_gensim_return_a_trained_models_vectors(options, tmp_path):
    config = gramvec_trainer.TrainConfig(
        dim=24, sample=0, min_count=1, buckets=20_000, tokenizer="whitespace", threads=1, **options
    )
    model = gramvec_trainer.train(corpus_lines(), tmp_path / "trained", config)
    unknown = [] if "maxn" in options else composed(model)
    real = assert_peers_agree(model, tmp_path / "out.bin", [*model.words, *unknown])
    assert real.get_nearest_neighbors("sushi", 1)[0][1] == model.neighbors("sushi", 1)[0].word
    text = "sushi violin"
    [pooled] = model.embed([text], "mean")
    np.testing.assert_allclose(real.get_sentence_vector(text), pooled, atol=1e-5)

    _, again = import_bytes((tmp_path / "out.bin").read_bytes(), tmp_path)
    assert dict(again.contexts("sushi")) == pytest.approx(dict(model.contexts("sushi")), rel=1e-3)


def test_a_compressed_model_is_exported_exactly(random_model, tmp_path):
    gramvec.compress(random_model, tmp_path / "small")
    model = gramvec.load(tmp_path / "small")
    assert_peers_agree(model, tmp_path / "out.bin", [*model.words, *composed(model)])


def test_import_then_export_restores_both_matrices(real_bin, tmp_path):
    _, model = import_bytes(real_bin.read_bytes(), tmp_path)
    gramvec.export_model(model, tmp_path / "out.bin")
    original, copy = (fasttext.load_model(str(path)) for path in (real_bin, tmp_path / "out.bin"))
    np.testing.assert_allclose(copy.get_input_matrix(), original.get_input_matrix(), atol=1e-5)
    np.testing.assert_array_equal(copy.get_output_matrix(), original.get_output_matrix())


def test_a_pruned_model_keeps_known_vectors_and_unknown_directions(real_ftz, tmp_path):
    _, model = import_bytes(real_ftz.read_bytes(), tmp_path)
    known = [word for word in model.words if word != "</s>"]
    real = assert_peers_agree(model, tmp_path / "out.bin", known)
    assert model.combine(["goverment"]) @ real["goverment"] == pytest.approx(
        np.linalg.norm(real["goverment"]), rel=1e-5
    )


def test_a_model_without_counts_or_contexts_does_not_gain_them(tmp_path):
    _, model = import_bytes(b"one 1 2\n. . . 3 4\n", tmp_path)
    assert_peers_agree(model, tmp_path / "out.bin", model.words)
    report, again = import_bytes((tmp_path / "out.bin").read_bytes(), tmp_path)
    assert (report.has_contexts, again.fingerprint) == (False, model.fingerprint)


@pytest.mark.parametrize(
    ("name", "asked", "written"),
    [("out.vec", None, "vec"), ("out.vec.gz", None, "vec"), ("out.bin", "word2vec", "word2vec")],
)
def test_word_vectors_read_back_bit_for_bit(name, asked, written, random_model, tmp_path):
    path, words = tmp_path / name, list(random_model.words)
    report = gramvec.export_model(random_model.path, path, asked)
    assert report == gramvec.ExportReport(written, len(words), 16, False, path.stat().st_size)
    peer = KeyedVectors.load_word2vec_format(str(path), binary=written == "word2vec")
    _, again = import_bytes(path.read_bytes(), tmp_path)
    assert peer.index_to_key == list(again.words) == words
    np.testing.assert_array_equal(peer.vectors, random_model.vectors(words))
    np.testing.assert_array_equal(again.vectors(words), peer.vectors)


@pytest.mark.parametrize(
    ("word", "kind", "remedy"),
    [("a b", "vec", "fasttext"), ("a\nb", "word2vec", "fasttext"), ("a\0", "fasttext", "word2vec")],
)
def test_a_word_that_the_format_cannot_hold_is_named(word, kind, remedy, tmp_path):
    path = write_random_model(tmp_path / "odd", ["first", word, "last"])
    with pytest.raises(gramvec.InputError, match=f"`format={remedy!r}`") as refusal:
        gramvec.export_model(path, tmp_path / "out", kind)
    assert repr(word) in str(refusal.value)


def test_a_file_is_replaced_only_with_force_and_only_when_complete(random_model, tmp_path):
    (path := tmp_path / "out.bin").write_bytes(b"precious")

    def interrupt(event):
        raise KeyboardInterrupt

    with pytest.raises(gramvec.InputError, match="`force=True`"):
        gramvec.export_model(random_model, path)
    with pytest.raises(KeyboardInterrupt):
        gramvec.export_model(random_model, path, force=True, progress=interrupt)
    with pytest.raises(gramvec.InputError, match="folder"):
        gramvec.export_model(random_model, random_model.path, force=True)
    assert path.read_bytes() == b"precious"
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["out.bin", "random"]
    assert gramvec.export_model(random_model, path, force=True).bytes == path.stat().st_size > 8
