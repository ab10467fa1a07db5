"""Quantising with a cutoff drops most words of a classifier, and keeps n-grams of theirs."""

from pathlib import Path

import fasttext
import numpy as np
import pytest

import gramvec
from tests.core.convert.samples import assert_same_vectors, corpus_lines, peer_vector

RELEASE = Path(__file__).parents[2] / "fixtures" / "release-0.2.0"
TRAINING_WORDS = sorted({word for line in corpus_lines() for word in line.split(" ")})


@pytest.fixture(scope="module")
def peer():
    return fasttext.load_model(str(RELEASE / "pruned.ftz"))


@pytest.fixture(scope="module", params=["imported now", "imported by 0.2.0"])
def model(request, tmp_path_factory):
    path = RELEASE / "pruned"
    if request.param == "imported now":
        path = tmp_path_factory.mktemp("pruned") / "model"
        gramvec.import_model(RELEASE / "pruned.ftz", path)
    return gramvec.load(path, verify=True)


@pytest.fixture(scope="module")
def dropped(peer):
    """The training words that share no kept n-gram with a kept word, and yet have a vector."""
    shared = {row for word in peer.words for row in peer.get_subwords(word)[1]}
    rows = {word: set(peer.get_subwords(word)[1]) for word in TRAINING_WORDS}
    words = [word for word in TRAINING_WORDS if rows[word] and not rows[word] & shared]
    assert len(words) > 5
    return words


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_training_words_have_fasttexts_vectors(model, peer, dropped):
    assert_same_vectors(model, peer, TRAINING_WORDS)
    assert {model.lookup(word).status for word in dropped} == {"composed"}
    expected = unit(np.array([peer_vector(peer, word) for word in dropped])).mean(axis=0)
    np.testing.assert_allclose(model.embed([" ".join(dropped)], "mean")[0], expected, atol=1e-5)


def test_an_ngram_is_seen_if_it_kept_its_row(model, peer, dropped):
    for word in dropped:
        composition = model.compose(word)
        seen = [ngram.seen for ngram in composition.ngrams]
        assert sum(seen) == len(peer.get_subwords(word)[1])
        assert seen == [ngram.share != 0 for ngram in composition.ngrams]
        assert composition.coverage == pytest.approx(np.mean(seen))


def test_compressing_keeps_every_row(model, peer, tmp_path):
    report = gramvec.compress(model, tmp_path / "small", "float16")
    assert report.ngram_rows_after == report.ngram_rows_before
    expected = [peer_vector(peer, word) for word in TRAINING_WORDS]
    found = gramvec.load(tmp_path / "small").vectors(TRAINING_WORDS)
    np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max())


def test_aligning_keeps_their_products(model, peer, tmp_path):
    gramvec.export_model(model, tmp_path / "words.vec")
    lines = (tmp_path / "words.vec").read_text().splitlines()[1:]
    turned = (" ".join([word, *reversed(values)]) for word, *values in map(str.split, lines))
    (tmp_path / "turned.txt").write_text("\n".join(turned))
    gramvec.import_model(tmp_path / "turned.txt", tmp_path / "turned")
    gramvec.align(model, tmp_path / "turned", tmp_path / "aligned")
    expected = np.array([peer_vector(peer, word) for word in TRAINING_WORDS])
    found = gramvec.load(tmp_path / "aligned").vectors(TRAINING_WORDS)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-5)
    assert not np.allclose(found, expected, atol=1e-3)


def test_an_exported_file_gives_them_the_same_directions(model, peer, dropped, tmp_path):
    gramvec.export_model(model, tmp_path / "out.bin")
    copy = fasttext.load_model(str(tmp_path / "out.bin"))
    found, expected = (unit(np.array([each[word] for word in dropped])) for each in (copy, peer))
    np.testing.assert_allclose(found, expected, atol=1e-5)
