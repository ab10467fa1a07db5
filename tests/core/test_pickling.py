"""A pickled or copied model is the same model, or an error."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest

import gramvec
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(30)


@pytest.fixture
def path(tmp_path):
    return write_random_model(tmp_path / "model", WORDS)


def test_a_pickle_of_a_replaced_model_names_both_fingerprints(path):
    old = gramvec.load(path)
    before = pickle.dumps(old)
    new = gramvec.load(write_random_model(path, WORDS, seed=1, force=True))
    for pickled in (before, pickle.dumps(old)):
        with pytest.raises(gramvec.ModelError, match=f"{old.fingerprint}.*{new.fingerprint}"):
            pickle.loads(pickled)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_its_vectors(path, duplicate):
    model = gramvec.load(path)
    vectors = model.vectors(WORDS)
    write_random_model(path, WORDS, seed=1, force=True)
    np.testing.assert_array_equal(duplicate(model).vectors(WORDS), vectors)


def test_a_relative_path_survives_a_change_of_folder(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    model = gramvec.load(path.name)
    monkeypatch.chdir(path)
    assert pickle.loads(pickle.dumps(model)).fingerprint == model.fingerprint


def test_the_constructor_opens_a_path(path):
    assert list(gramvec.Model(str(path)).words) == WORDS


def test_a_used_model_is_freed_without_the_garbage_collector(model_path):
    model = gramvec.load(model_path)
    for ask in (model.vector, model.contexts, model.neighbors, model.compose):
        assert ask("goverment") is not None
    assert model.lookup("goverment", repair=True).spelling == "government"
    mapped = weakref.ref(model._folder.arrays.maps["vectors.npy"])
    gc.disable()
    try:
        del model, ask
        assert mapped() is None
    finally:
        gc.enable()
