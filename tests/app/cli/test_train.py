import dataclasses

import pytest
import typer

import gramvec
from gramvec_app.cli import app
from gramvec_trainer import TrainConfig
from tests.app.in_process import run

# Those of the `model` fixture.
SETTINGS = ["--recipe", "fasttext", "--dim", 24, "--sample", 0, "--buckets", 20_000, "--threads", 1]
CHOSEN = ("minn", "maxn", "field", "sheet", "threads", "replicas", "rounds")


def test_every_setting_is_a_flag_with_the_same_default():
    options = {each.name: each for each in typer.main.get_command(app).commands["train"].params}
    defaults = TrainConfig().with_defaults()
    for field in dataclasses.fields(TrainConfig):
        assert options[field.name].opts == ["--" + field.name.replace("_", "-")]
        assert options[field.name].default in (None, getattr(defaults, field.name))
        assert options[field.name].default is not None or field.name in CHOSEN


def test_standard_input_gives_the_model_that_python_does(model, topic_corpus, tmp_path):
    result = run("train", "-", "-o", tmp_path / "m", *SETTINGS, stdin=topic_corpus.read_bytes())
    assert result.status == 0
    assert gramvec.load(tmp_path / "m").fingerprint == model.fingerprint
    assert all(fact in result.stdout for fact in ("80 words", "18,000 tokens", model.fingerprint))
    assert "loss" in result.stderr


def test_a_model_is_replaced_only_with_force(topic_corpus, tmp_path):
    command = ["train", topic_corpus, "-o", tmp_path / "m", *SETTINGS, "--json"]
    first = run(*command).json()["fingerprint"]
    assert "--force" in run(*command, "--seed", 1).error()
    assert gramvec.load(tmp_path / "m").fingerprint == first
    assert run(*command, "--seed", 1, "--force").json()["fingerprint"] != first


def test_from_keeps_the_shape_of_the_model(model_path, tmp_path):
    command = ["train", "-", "--from", model_path, "-o", tmp_path / "m", "--epochs", 2, "--json"]
    text = b"piano cello violin\n" * 20
    # 100 is the default, and still a conflict when it is typed.
    assert "--dim" in run(*command, "--dim", 100, stdin=text).error()
    settings = run(*command, stdin=text).json()["settings"]
    assert (settings["dim"], settings["buckets"], settings["epochs"]) == (24, 20_000, 2)
    assert "cello" in gramvec.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (b"", [], "standard input|corpus"),
        (b"one two three\n", [], "--min-count"),
        ("東京 京都\n".encode("cp932"), [], "--encoding"),
        (b"one two\n", ["--minn", 7, "--maxn", 3], "--minn"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, text, flags, expected):
    message = run("train", "-", "-o", tmp_path / "m", *flags, stdin=text).error()
    assert any(part in message for part in expected.split("|"))
    assert not list(tmp_path.iterdir())
