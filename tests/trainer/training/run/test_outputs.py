"""What a training may and may not write over."""

import json
import os
import signal
from pathlib import Path

import pytest

import gramvec
from gramvec import InputError
from gramvec_trainer import TrainConfig, TrainingInterrupted, train

CONFIG = TrainConfig(dim=24, sample=0, buckets=20_000, threads=1)
PRUNED = Path(__file__).parents[3] / "fixtures" / "release-0.2.0" / "pruned"


def when_saving(action):
    """A progress function that acts once, when the last checkpoint has been written."""
    return lambda event: event.stage == "saving" and action()


def stop_when_saving(corpus, output, config=CONFIG, **options):
    stop = when_saving(lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(TrainingInterrupted):
        train(corpus, output, config, progress=stop, **options)


def test_a_second_writer_is_refused_and_disturbs_nothing(topic_corpus, model_path, tmp_path):
    output, link = tmp_path / "m", tmp_path / "link"
    link.symlink_to(output)
    checkpoints = []

    def intrude():
        for options in ({}, {"force": True}, {"resume": True}):
            with pytest.raises(InputError, match="another run is writing"):
                train(topic_corpus, link, CONFIG, **options)
        with pytest.raises(InputError, match="another run is writing"):
            gramvec.compress(model_path, output, force=True)
        checkpoints.extend(tmp_path.glob("m.checkpoint/weights.f32"))

    train(topic_corpus, output, CONFIG, progress=when_saving(intrude))
    assert len(checkpoints) == 1
    assert set(tmp_path.iterdir()) == {output, link}


@pytest.mark.parametrize("names", [["checkpoint.json", "weights.f32"], ["weights.f32"]])
def test_the_checkpoint_of_another_program_is_kept(topic_corpus, tmp_path, names):
    (folder := tmp_path / "m.checkpoint").mkdir()
    for name in names:
        (folder / name).write_text('{"epoch": 3}')
    with pytest.raises(InputError, match="not a checkpoint"):
        train(topic_corpus, tmp_path / "m", CONFIG, force=True)
    assert [(folder / name).read_text() for name in names] == ['{"epoch": 3}'] * len(names)


def test_a_file_put_into_the_checkpoint_outlives_it(topic_corpus, tmp_path):
    notes = tmp_path / "m.checkpoint" / "notes.txt"
    train(topic_corpus, tmp_path / "m", CONFIG, progress=when_saving(notes.touch))
    assert list(notes.parent.iterdir()) == [notes]


def test_continuing_in_place_keeps_the_model_until_its_successor_is_whole(topic_corpus, tmp_path):
    output = tmp_path / "m"
    first = train(topic_corpus, output, CONFIG).fingerprint
    stop_when_saving(topic_corpus, output, from_model=output, force=True)
    assert gramvec.load(output, verify=True).fingerprint == first
    second = train(topic_corpus, output, CONFIG, from_model=output, resume=True)
    assert second.info()["history"][-1]["from"] == first != second.fingerprint


@pytest.mark.filterwarnings("ignore:.*no context vectors")
def test_a_checkpoint_may_name_a_pruned_model_by_its_stored_fingerprint(topic_corpus, tmp_path):
    config = TrainConfig(sample=0, threads=1)
    stop_when_saving(topic_corpus, tmp_path / "m", config, from_model=PRUNED)
    state = json.loads((path := tmp_path / "m.checkpoint" / "checkpoint.json").read_text())
    state["run"]["base_model"] = json.loads((PRUNED / "manifest.json").read_text())["fingerprint"]
    path.write_text(json.dumps(state))
    model = train(topic_corpus, tmp_path / "m", config, from_model=PRUNED, resume=True)
    assert model.info()["history"][-1]["from"] == gramvec.load(PRUNED).fingerprint
