"""Every type of index against brute force."""

import functools
import shutil
import sys

import faiss
import numpy as np
import pytest

import gramvec
from gramvec._ann import building, faiss_internals, tuning
from gramvec._ann.building import choose_types
from gramvec._ann.trial_queries import SAMPLES, draw_queries
from gramvec._model.folder import ModelFolder
from gramvec._model.invented_words import unknown_vectors
from gramvec._model.neighbors import word_table
from gramvec._model.writer import draft_model
from tests.core.references import unit
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(9000)
UNKNOWN = [word[:3] + "l" + word[3:] for word in WORDS[::20] if len(word) > 4]


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "model"
    return gramvec.load(write_random_model(path, WORDS, dim=61))


def rewritten(model, path, vectors=None, **options):
    """The same model with a new index, and perhaps with other word vectors."""
    folder = ModelFolder(model.path)
    with draft_model(path) as draft:
        draft.write_vocabulary(folder.vocabulary)
        draft.write_ngram_index(folder.tables.ngram_index)
        vectors = folder.tables.vectors.floats if vectors is None else vectors
        draft.write_table("vectors", model.dim, [vectors])
        draft.write_table("ngram_vectors", model.dim, [folder.tables.ngram_vectors.floats])
        draft.publish(folder.manifest.description(), **options)
    return gramvec.load(path)


def recall(model, words, k=10):
    """Also checks that every answer is whole, in order, and scored by its true cosine."""
    table, hits = unit(model.vectors(model.words)), []
    ids = {word: index for index, word in enumerate(model.words)}
    for word, cosines in zip(words, unit(model.vectors(words)) @ table.T, strict=True):
        if cosines.any():
            names, scores = zip(*model.neighbors(word, k), strict=True)
            assert len(set(names) - {word}) == k
            assert list(scores) == sorted(scores, reverse=True)
            assert np.abs(cosines[[ids[name] for name in names]] - scores).max() < 1e-5
            last = -np.partition(-cosines, k - (word not in ids))[k - (word not in ids)]
            hits.append(np.mean(np.array(scores) >= last - 2e-6))
    return np.mean(hits)


def assert_promise_kept(model):
    recorded = model.info()["index"]["recall"]
    assert min(recorded["known"], recorded["unknown"]) >= 0.97
    assert recall(model, WORDS[::30]) >= 0.97
    assert recall(model, UNKNOWN) >= 0.97


def test_the_default_index(listed):
    assert listed.info()["index"]["type"] == "IVF94,PQ31x4fs"
    assert_promise_kept(listed)
    assert faiss.read_index(str(listed.path / "index.faiss")).ntotal == len(WORDS)


@pytest.mark.parametrize("k", [1, 50, 250])
def test_recall_holds_for_other_numbers_of_results(listed, k):
    assert recall(listed, WORDS[::90], k) >= 0.97


def test_a_flat_index_is_exact(tmp_path):
    model = gramvec.load(write_random_model(tmp_path / "model", WORDS[:1500], dim=9))
    index = model.info()["index"]
    assert (index["type"], index["recall"]["known"], index["recall"]["unknown"]) == ("Flat", 1, 1)
    assert recall(model, WORDS[:50] + UNKNOWN[:50]) == 1


@pytest.mark.parametrize("dim", [1, 3, 20])
def test_compact_indexes_of_few_dimensions(tmp_path, dim):
    source = gramvec.load(write_random_model(tmp_path / "source", WORDS, dim=dim))
    assert_promise_kept(rewritten(source, tmp_path / "model", compact_index=True))


def test_a_compact_index_is_smaller(listed, tmp_path):
    compact = rewritten(listed, tmp_path / "model", compact_index=True)
    sizes = [model.info()["files"]["index.faiss"]["bytes"] for model in (compact, listed)]
    assert sizes[0] < sizes[1]
    assert_promise_kept(compact)


def test_a_large_index_is_searched_in_the_mapped_file(listed, tmp_path, monkeypatch):
    monkeypatch.setattr(faiss_internals, "_MOST_COPIED_BYTES", 0)
    model = rewritten(listed, tmp_path / "model")
    shutil.rmtree(model.path)
    assert_promise_kept(model)
    file = np.frombuffer(model._folder.arrays.maps["index.faiss"], np.uint8)
    lists = model._finder.searcher._index.invlists
    for number in range(lists.nlist):
        for pointer in (lists.get_codes(number), lists.get_ids(number)):
            assert np.shares_memory(faiss.rev_swig_ptr(pointer, 1), file)


@pytest.mark.parametrize("kind", ["no structure", "half zero", "repeated", "nearly equal"])
def test_awkward_vectors(listed, tmp_path, kind):
    vectors = np.random.default_rng(0).standard_normal((len(WORDS), listed.dim), np.float32)
    if kind == "half zero":
        vectors[1::2] = 0
    elif kind == "repeated":
        vectors = vectors[np.arange(len(WORDS)) % 7]
    elif kind == "nearly equal":
        vectors = vectors[0] + np.float32(0.01) * vectors
    assert_promise_kept(rewritten(listed, tmp_path / "model", vectors))


def test_zero_vectors_score_zero_and_have_no_neighbors(listed, tmp_path):
    model = rewritten(listed, tmp_path / "model", np.zeros((len(WORDS), listed.dim), np.float32))
    assert model.lookup(WORDS[0]).status == "known"
    assert model.neighbors(WORDS[0]) == []
    assert [score for _, score in model.neighbors(np.ones(model.dim), 3)] == [0, 0, 0]
    assert not model.embed([WORDS[0]]).any()


def test_a_model_without_ngrams_records_no_recall_for_unknown_words(tmp_path):
    model = gramvec.load(write_random_model(tmp_path / "model", WORDS, 61, 0, 0, 0))
    assert model.info()["index"]["recall"]["unknown"] is None
    assert recall(model, WORDS[::30]) >= 0.97


@pytest.mark.skipif(sys.platform != "linux", reason="depends on the BLAS library")
def test_the_same_vectors_give_the_same_index_at_any_thread_count(listed, tmp_path):
    for threads in (1, 3):
        again = rewritten(listed, tmp_path / str(threads), threads=threads).info()
        assert (again["index"], again["files"]) == (listed.info()["index"], listed.info()["files"])


def test_settings_that_fall_short_on_fresh_queries_are_raised(listed, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_LIST_RECALL", 0.95)
    monkeypatch.setattr(tuning, "_TUNING_RECALL", 0.94)
    model = rewritten(listed, tmp_path / "model")
    assert model.info()["index"]["type"] != "Flat"
    assert_promise_kept(model)


def test_a_full_scan_replaces_an_index_that_cannot_reach_the_recall(listed, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_CANDIDATE_STEPS", (5,))
    model = rewritten(listed, tmp_path / "model")
    assert model.info()["index"]["type"] == "Flat"
    assert_promise_kept(model)


def test_trial_queries_have_exact_answers_and_are_not_reused(listed):
    folder, table = ModelFolder(listed.path), unit(listed.vectors(WORDS))
    unknown = functools.partial(unknown_vectors, folder.vocabulary, folder.tables)
    samples = [draw_queries(word_table(folder.tables), unknown, each) for each in range(SAMPLES)]
    known = [{*kinds["frequent"].own_ids, *kinds["any"].own_ids} for kinds in samples]
    assert len(set().union(*known)) == sum(map(len, known))
    for queries in samples[0].values():
        cosines = queries.vectors @ table.T
        cosines[queries.own_ids[:, None] == np.arange(len(WORDS))] = -1
        expected = -np.sort(-cosines)[:, :10]
        found = np.take_along_axis(cosines, queries.neighbors, axis=1)
        np.testing.assert_allclose(found, expected, atol=1e-6)
        np.testing.assert_allclose(queries.last_scores, expected[:, -1], atol=1e-6)


def test_the_shorter_codes_of_the_largest_models(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "_MOST_PAIRED_VALUES", 0)
    monkeypatch.setattr(faiss_internals, "_MOST_COPIED_BYTES", 0)
    model = gramvec.load(write_random_model(tmp_path / "model", WORDS, dim=132))
    assert model.info()["index"]["type"] == "IVF94,PQ33x4fs"
    assert_promise_kept(model)


@pytest.mark.parametrize(
    ("words", "dim", "first"),
    [
        (3000, 100, "Flat"),
        (73_000, 100, "IVF270,PQ50x4fs"),
        (2_000_000, 150, "IVF4000,PQ50x4fs"),
        (2_000_000, 300, "IVF4000,PQ75x4fs"),
        (9_000_000, 100, "IVF4096,PQ50x4fs"),
    ],
)
def test_the_type_follows_the_size(words, dim, first):
    types = choose_types(words, dim, compact=False)
    assert (types[0], types[-1]) == (first, "Flat")


def test_known_words_are_searched_within_their_own_reach(listed):
    index = listed.info()["index"]
    assert 1 <= index["known_reach"] <= index["reach"]
    model, reaches = gramvec.load(listed.path), []
    searcher = model._finder.searcher
    choose, searcher._known_reach = searcher._choose_lists, 1.001
    searcher._choose_lists = lambda *call: reaches.append(call[1]) or choose(*call)
    model.neighbors(WORDS[0])
    model.neighbors(WORDS[0] + "s")
    assert reaches == [1.001, index["reach"]]
