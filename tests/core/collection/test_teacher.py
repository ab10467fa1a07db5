"""Collections whose records the model's teacher encodes."""

import sys

import pytest

import gramvec
from gramvec._teacher import records as teacher_records
from gramvec_trainer import teach, tune
from tests.core.collection.samples import topic_records
from tests.helpers import labelled_records, topic_lines
from tests.teachers import write_onnx_teacher

RECORDS = [{"id": row, **record} for row, record in enumerate(topic_records(700))]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = write_onnx_teacher(tmp_path_factory.mktemp("teacher"))
    path = tmp_path_factory.mktemp("models") / "taught"
    return teach(None, path, teacher=folder, corpus=topic_lines(100))


def meanings(collection):
    hits = collection.search("trumpet", k=1000, meaning=1)
    return {hit.id: hit.meaning for hit in hits if hit.meaning > 0.5}


def test_searches_and_writes_of_the_same_text_need_no_teacher(build, taught, monkeypatch):
    by_lookups = meanings(build(RECORDS[:50], model=taught))
    path = build(RECORDS[:50], model=taught, teacher=True).path
    teacher_records._load.cache_clear()
    for runtime in ("onnxruntime", "sentence_transformers"):
        monkeypatch.setitem(sys.modules, runtime, None)
    collection = gramvec.load_collection(path)
    assert meanings(collection) != pytest.approx(by_lookups, abs=1e-4)
    assert {hit.record["topic"] for hit in collection.search("trumpet", k=5)} == {"music"}
    assert collection.search(RECORDS[3]["title"])[0].score == 1
    collection.upsert({**RECORDS[0], "price": 3})
    collection.delete(1)
    with pytest.raises(gramvec.InputError, match="pip install"):
        collection.upsert({"id": "new", "title": "sushi"})


def test_writes_give_the_scores_of_a_fresh_build(build, taught, many_segments):
    expected = meanings(build(RECORDS[2:60], model=taught, teacher=True))
    collection = build(RECORDS[:55], model=taught, teacher=True)
    collection.upsert(RECORDS[55:60])
    collection.delete([0, 1])
    assert len(collection.info()["segments"]) > 1
    assert meanings(collection) == pytest.approx(expected, abs=1e-5)


def test_an_interrupted_build_goes_on(build, taught, tmp_path):
    def press_ctrl_c(event):
        if "teacher" in event.stage and event.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(RECORDS, model=taught, teacher=True, progress=press_ctrl_c)
    events = []
    build(RECORDS, model=taught, teacher=True, progress=events.append)
    assert next(event.done for event in events if "teacher" in event.stage) > 0
    assert [path.name for path in tmp_path.iterdir()] == ["collection"]


def test_a_model_without_a_teacher_is_refused(build, model_path):
    with pytest.raises(gramvec.InputError, match="a transformer taught"):
        build(RECORDS, model=model_path, teacher=True)
    with pytest.raises(gramvec.InputError, match="teacher of a `model`"):
        build(RECORDS, teacher=True)


def test_what_tuning_taught_is_not_lost_to_the_teacher(build, taught, tmp_path):
    pairs = [{"q": x["text"], "a": x["label"]} for x in labelled_records(600)]
    tuned = tune(taught, tmp_path / "tuned", pairs, field="q", pair="a")
    collection = build(sorted({pair["a"] for pair in pairs}), model=tuned, teacher=True)
    found = [collection.search(x["q"], 1)[0].record["title"] == x["a"] for x in pairs[:100]]
    assert sum(found) > 90
