import pickle
import shutil

import numpy as np
import pytest

import gramvec
from gramvec._collection.dense import building, index
from tests.core.collection.samples import ids, topic_records
from tests.helpers import TOPICS, write_random_model


def test_meaning_finds_records_that_share_no_spelling(topics):
    assert topics.search("trumpet", meaning=0, filter={"topic": "music"}) == []
    hits = topics.search("trumpet")
    assert [(hit.record["topic"], hit.spelling) for hit in hits] == [("music", 0)] * 10


def test_meaning_is_the_cosine_around_the_mean_of_the_records(topics, model):
    pooling = model.info()["settings"]["pooling"].replace("mean", "sif")
    texts = ["sushi whale", *(record["title"] for record in topic_records(900))]
    vectors = gramvec.unit(model.embed(texts, pooling=pooling))
    query, *records = gramvec.unit(vectors - vectors[1:].sum(axis=0) / 910)
    hits = topics.search("sushi whale", k=100, meaning=1)
    assert [hit.meaning for hit in hits] == pytest.approx(
        np.sort(records @ query)[:-101:-1], abs=0.01
    )


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_the_score_is_a_weighted_mean_of_its_parts(topics, weight):
    hits = topics.search("violin concerts", meaning=weight)
    assert hits == topics.search("violin concerts", meaning=weight, exact=True)
    expected = [(1 - weight) * hit.spelling + weight * hit.meaning for hit in hits]
    assert [hit.score for hit in hits] == pytest.approx(expected, abs=2e-6)


def test_a_record_scores_one_for_its_own_text_and_nonsense_has_no_hits(topics):
    assert topics.search(topics.record(5)["title"])[0].score == 1
    assert topics.search("qqqq xzxz") == []


def test_a_query_without_a_vector_is_scored_by_spelling_at_any_weight(build, model_path):
    collection = build(["sushi", "zzqx9911"], model=model_path, meaning=0.6)
    assert collection.search("zzqx9911")[0].score == 1


def test_a_weight_can_be_stored_and_overridden(build, model_path):
    collection = build(topic_records(40), model=model_path, meaning=1)
    assert all(hit.score == hit.meaning for hit in collection.search("sushi"))
    assert all(hit.score == hit.spelling for hit in collection.search("sushi", meaning=0))


@pytest.mark.parametrize("most_scanned", [0, 10_000])
def test_a_filter_changes_no_score_and_loses_no_hit(build, model_path, monkeypatch, most_scanned):
    for module in (index, building):
        monkeypatch.setattr(module, "MOST_SCANNED", most_scanned)
    topics = build(topic_records(900), model=model_path)
    everything = topics.search("trumpet sailor", k=900)
    for allowed in (["music"], ["music", "food", "state"]):
        expected = [hit for hit in everything if hit.record["topic"] in allowed][:10]
        assert topics.search("trumpet sailor", filter={"topic": allowed}) == expected


def test_the_collection_holds_its_model(build, model_path, model, tmp_path):
    source = shutil.copytree(model_path, tmp_path / "model")
    path = build(topic_records(40), model=source).path
    before = gramvec.load_collection(path).search("trumpet")
    write_random_model(source, TOPICS["music"].split(), force=True)
    collection = gramvec.load_collection(path)
    assert collection.search("trumpet") == before != []
    held = pickle.loads(pickle.dumps(collection.model))
    assert held.fingerprint == model.fingerprint
    assert held.neighbors("sushi") == model.neighbors("sushi")
    assert ids(build(["sushi"], model=held).search("sushi")) == ["0"]


def test_records_that_the_model_cannot_read_are_found_by_spelling(build, model_path):
    with pytest.warns(UserWarning, match="knows no word of the records"):
        collection = build(["抹茶", "緑茶"], model=model_path)
    assert ids(collection.search("緑茶")) == ["1"]
