import copy
import json
import pickle
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import gramvec
from gramvec import ModelError
from tests.core.collection.samples import ids, word_salad
from tests.fixtures.make_collections import QUERIES, answers

FIXTURES = Path(__file__).parents[2] / "fixtures" / "collection-1"


@pytest.mark.parametrize("name", ["spelling", "meaning", "taught"])
def test_collections_of_format_1_find_what_they_did(name):
    expected = json.loads((FIXTURES / "expected.json").read_text())[name]
    found = answers(gramvec.load_collection(FIXTURES / name, verify=True))
    assert found["fingerprint"] == expected["fingerprint"]
    for now, then in zip(found["scores"], expected["scores"], strict=True):
        if isinstance(then, list):  # the rows that the lists propose
            assert now == then
        elif then and max(then.values()) > 0.2:  # Scores have changed, and faint hits are gone.
            assert next(iter(now)) == next(iter(then))


@pytest.mark.parametrize("name", ["changed", "numbered"])
def test_collections_of_format_2_give_the_same_answers(name):
    folder = FIXTURES.with_name("collection-2")
    expected = json.loads((folder / "expected.json").read_text())[name]
    found = answers(gramvec.load_collection(folder / name, verify=True))
    assert found["fingerprint"] == expected["fingerprint"]
    assert found["scores"] == [pytest.approx(each, abs=1e-3) for each in expected["scores"]]


def test_format_1_is_scored_by_spelling_as_a_new_collection_is(products):
    old = gramvec.load_collection(FIXTURES / "spelling")
    assert old.search_many(QUERIES) == products.search_many(QUERIES)


def test_models_and_collections_are_told_apart(products, model_path, tmp_path):
    paths = [products.path, model_path, tmp_path, tmp_path / "absent"]
    assert list(map(gramvec.is_collection, paths)) == [True, False, False, False]
    with pytest.raises(ModelError, match="is a collection, not a model"):
        gramvec.load(products.path)
    with pytest.raises(ModelError, match="is a model, not a collection"):
        gramvec.load_collection(model_path)


def test_a_collection_holds_only_what_it_needs_of_its_model(topics, model):
    held = {file.name.removeprefix("model.") for file in topics.path.glob("model.*")}
    assert model.info()["files"].keys() - held == {"index.faiss", "context_vectors.npy"}
    assert topics.model.neighbors("sushi") == model.neighbors("sushi", exact=True)


def test_an_open_collection_outlives_its_folder_and_a_pickle_does_not(build):
    old = build(["lamp"])
    pickled = pickle.dumps(old)
    assert ids(pickle.loads(pickled).search("lamp")) == ["0"]
    build(["desk", "lamp"])
    assert ids(copy.deepcopy(old).search("lamp")) == ["0"]
    with pytest.raises(ModelError, match="fingerprint"):
        pickle.loads(pickled)


def test_damage_to_any_file_is_named(topics, tmp_path):
    path = shutil.copytree(topics.path, tmp_path / "copy")
    for name in topics.info()["files"]:
        whole = (path / name).read_bytes()
        for damaged, verify in [(whole[:-1], False), (whole[:-1] + bytes([whole[-1] ^ 1]), True)]:
            (path / name).write_bytes(damaged)
            with pytest.raises(ModelError, match=f"collection .* is damaged: {name}"):
                gramvec.load_collection(path, verify=verify)
        (path / name).write_bytes(whole)


@pytest.mark.parametrize("edit", [lambda text: text[:50], lambda text: text.replace("title", "x")])
def test_a_collection_with_a_damaged_manifest_is_refused_and_can_be_replaced(
    build, model_path, edit
):
    manifest = build(["sushi"], model=model_path).path / "manifest.json"
    manifest.write_text(edit(manifest.read_text()))
    assert gramvec.is_collection(manifest.parent)
    with pytest.raises(ModelError, match=r"is damaged: manifest\.json"):
        gramvec.load_collection(manifest.parent)
    assert len(build(["lamp", "desk"])) == 2


def test_unverified_garbage_in_the_index_does_not_crash_a_search(build):
    [file] = build([{"title": text, "shop": "a"} for text in word_salad(600)]).path.glob("*.tar")
    whole = file.read_bytes()
    with tarfile.open(file) as archive:
        arrays = [each for each in archive if not each.name.startswith("record_")]
    for array in arrays:
        start, size = array.offset_data + 128, array.size - 128
        file.write_bytes(
            whole[:start] + np.random.default_rng(0).bytes(size) + whole[start + size :]
        )
        for where in (None, {"shop": "a"}):
            hits = gramvec.load_collection(file.parent).search_many(word_salad(3), filter=where)
            assert all(hit.record["shop"] == "a" for each in hits for hit in each)


@pytest.mark.parametrize(
    ("part", "message"), [(b'"lamp"}', "record 0"), (b"postings.npy", "has a broken header")]
)
def test_a_segment_that_cannot_be_read_is_reported(build, part, message):
    [file] = build(["lamp"]).path.glob("*.tar")
    file.write_bytes(file.read_bytes().replace(part, part[:-1] + b"!"))
    with pytest.raises(ModelError, match=f"is damaged: .*segment-0.*{message}"):
        gramvec.load_collection(file.parent).search("lamp")
