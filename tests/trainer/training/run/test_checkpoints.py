import dataclasses
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import gramvec
from gramvec import InputError
from gramvec_trainer import TrainConfig, TrainingInterrupted, train
from gramvec_trainer._training.run.checkpoints import Checkpoint
from tests.helpers import (
    TOPIC_WORDS,
    gramvec_command,
    run_gramvec,
    topic_lines,
    wait_until,
)

FIXTURES = Path(__file__).parents[3] / "fixtures"
# Long enough for updates to be deferred. Only words that share few n-grams are.
LONG_TEXT = [f"{line} {number % 50}" for number, line in enumerate(topic_lines() * 52)]
CONFIG = TrainConfig(dim=24, sample=0, buckets=20_000, threads=1, epochs=100)
FLAGS = ["--dim", 24, "--sample", 0, "--buckets", 20_000, "--threads", 1, "--epochs", 100]


@pytest.fixture(scope="module")
def unbroken(topic_corpus, tmp_path_factory):
    return train(topic_corpus, tmp_path_factory.mktemp("unbroken") / "m", CONFIG).fingerprint


def interrupt(corpus, output, config=CONFIG, stage="training", **options):
    def press_ctrl_c(event):
        if event.stage == stage and (event.done or stage != "training"):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(TrainingInterrupted) as stop:
        train(corpus, output, config, progress=press_ctrl_c, **options)
    return str(stop.value)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_resumes_bit_for_bit(topic_corpus, tmp_path, unbroken, number):
    output = tmp_path / "m"
    earlier = train(topic_corpus, output, dataclasses.replace(CONFIG, epochs=1)).fingerprint
    arguments = ["train", topic_corpus, "-o", output, *FLAGS, "--checkpoint-seconds", 0.05]
    command = gramvec_command(*arguments, "--force")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until((tmp_path / "m.checkpoint").exists)
        process.send_signal(number)
        message = process.stderr.read()
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert "--resume" in message
    assert gramvec.load(output, verify=True).fingerprint == earlier

    events = []
    assert (
        train(topic_corpus, output, CONFIG, resume=True, progress=events.append).fingerprint
        == unbroken
    )
    assert next(event for event in events if event.stage == "training").done > 0
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_replicas_resume_bit_for_bit_on_other_threads(topic_corpus, tmp_path):
    config = dataclasses.replace(CONFIG, deterministic=True, threads=2, epochs=40)
    interrupt(topic_corpus, tmp_path / "m", config)
    resumed = train(
        topic_corpus, tmp_path / "m", dataclasses.replace(config, threads=3), resume=True
    )
    assert resumed.fingerprint == train(topic_corpus, tmp_path / "whole", config).fingerprint


def test_a_stop_while_indexing_keeps_all_the_training(topic_corpus, tmp_path, unbroken):
    assert "stopped at 100%" in interrupt(topic_corpus, tmp_path / "m", stage="indexing")
    assert train(topic_corpus, tmp_path / "m", CONFIG, resume=True).fingerprint == unbroken


def test_a_checkpoint_that_failed_is_not_promised(topic_corpus, tmp_path, monkeypatch):
    def fail(*_):
        raise InputError("the disk is full")

    monkeypatch.setattr(Checkpoint, "save", fail)
    config = dataclasses.replace(CONFIG, epochs=1)
    with pytest.warns(UserWarning, match="no checkpoint was saved: the disk is full"):
        message = interrupt(topic_corpus, tmp_path / "m", config, stage="indexing")
    assert "checkpoint had failed" in message
    assert "resume" not in message


def test_a_stop_while_reading_leaves_nothing(topic_corpus, tmp_path):
    handler = signal.getsignal(signal.SIGINT)
    assert "nothing was changed" in interrupt(topic_corpus, tmp_path / "m", stage="reading")
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_checkpoint_is_not_used_for_another_run_or_lost(topic_corpus, model_path, tmp_path):
    output = tmp_path / "m"
    interrupt(topic_corpus, output)
    with pytest.raises(InputError, match=r"unfinished run.*`resume=True`"):
        train(topic_corpus, output, CONFIG)
    with pytest.raises(InputError, match="`window=5`, not 4"):
        train(topic_corpus, output, dataclasses.replace(CONFIG, window=4), resume=True)
    with pytest.raises(InputError, match="different corpus"):
        train(topic_lines()[::-1], output, CONFIG, resume=True)
    with pytest.raises(InputError, match="`from_model`"):
        train(topic_corpus, output, CONFIG, resume=True, from_model=model_path)

    with (tmp_path / "m.checkpoint" / "weights.f32").open("r+b") as file:
        file.write(b"damage")
    with pytest.raises(InputError, match=r"damaged weights\.f32"):
        train(topic_corpus, output, CONFIG, resume=True)
    train(topic_corpus, output, dataclasses.replace(CONFIG, epochs=1), force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_resuming_without_a_checkpoint_starts_over(topic_corpus, tmp_path, unbroken):
    with pytest.warns(UserWarning, match="from the beginning"):
        assert train(topic_corpus, tmp_path / "m", CONFIG, resume=True).fingerprint == unbroken


def test_a_full_disk_keeps_the_last_checkpoint(tmp_path):
    # The file size limit lets the small corpus through, but not the weights.
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(topic_lines(100)))
    config = dataclasses.replace(CONFIG, epochs=1500)
    interrupt(corpus, tmp_path / "m", config)
    saved = (tmp_path / "m.checkpoint" / "weights.f32").read_bytes()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved) - 1,) * 2)

    arguments = [*FLAGS, "--epochs", 1500, "--resume", "--checkpoint-seconds", 0.01]
    result = run_gramvec("train", corpus, "-o", tmp_path / "m", *arguments, preexec_fn=limit_files)
    assert result.returncode == 2
    assert "cannot write" in result.stderr
    assert (tmp_path / "m.checkpoint" / "weights.f32").read_bytes() == saved


def test_settings_left_open_come_from_the_checkpoint(topic_corpus, tmp_path):
    config = dataclasses.replace(CONFIG, context_weight={-1: 0.5, 2: 1}, negatives=3, epochs=60)
    interrupt(topic_corpus, tmp_path / "m", config)
    with pytest.raises(InputError, match="`negatives=3`, not 5"):
        train(topic_corpus, tmp_path / "m", TrainConfig(negatives=5), resume=True)
    resumed = train(topic_corpus, tmp_path / "m", TrainConfig(threads=1), resume=True)
    assert resumed.fingerprint == train(topic_corpus, tmp_path / "whole", config).fingerprint


def test_a_checkpoint_of_a_newer_format_is_refused(topic_corpus, tmp_path):
    interrupt(topic_corpus, tmp_path / "m")
    path = tmp_path / "m.checkpoint" / "checkpoint.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="upgrade gramvec"):
        train(topic_corpus, tmp_path / "m", CONFIG, resume=True)


def test_resuming_reads_and_runs_as_the_stopped_run_did(model_path, tmp_path):
    corpus = tmp_path / "records.csv"
    rows = ["id,題", *(f"7,{line} 寿司" for line in topic_lines())]
    corpus.write_text("\n".join(rows), "cp932", "ignore")
    config = TrainConfig(field="題", encoding="cp932", deterministic=True, replicas=2, threads=1)
    interrupt(corpus, tmp_path / "m", config, stage="saving", from_model=model_path)
    resumed = train(corpus, tmp_path / "m", resume=True)
    whole = train(corpus, tmp_path / "whole", config, from_model=model_path)
    assert resumed.fingerprint == whole.fingerprint
    assert resumed.info()["training"]["threads"] == 1


def test_a_stored_checkpoint_with_stand_ins_resumes(tmp_path):
    shutil.copytree(FIXTURES / "checkpoint-3", tmp_path / "m.checkpoint")
    events = []
    model = train(LONG_TEXT, tmp_path / "m", resume=True, progress=events.append)
    assert next(event for event in events if event.stage == "training").done > 0
    assert {each.word for each in model.neighbors("sushi", 5)} <= {*TOPIC_WORDS["food"]}


@pytest.mark.parametrize("settings", [{}, {"deterministic": True, "replicas": 2}], ids=str)
def test_deferred_updates_resume_bit_for_bit(tmp_path, settings):
    config = dataclasses.replace(CONFIG, epochs=2, **settings)
    assert "100%" not in interrupt(LONG_TEXT, tmp_path / "m", config)
    resumed = train(LONG_TEXT, tmp_path / "m", resume=True)
    config = dataclasses.replace(config, threads=2 if settings else 1)
    assert resumed.fingerprint == train(LONG_TEXT, tmp_path / "whole", config).fingerprint
