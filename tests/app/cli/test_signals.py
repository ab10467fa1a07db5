"""SIGTERM ends a command as Ctrl-C does."""

import os
import signal
import subprocess

import pytest

from gramvec_app.cli import main
from tests.helpers import gramvec_command, wait_until


@pytest.mark.parametrize("command", ["compress", "align", "reindex", "export"])
def test_a_writer_stopped_at_the_last_moment_leaves_nothing(
    command, model_path, tmp_path, monkeypatch
):
    def terminate(_):
        assert callable(signal.getsignal(signal.SIGTERM))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(os, "fsync", terminate)
    more = ["--to", str(model_path)] if command == "align" else []
    before = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit, match="143"):
        main([command, str(model_path), "-o", str(tmp_path / "out.bin"), *more])
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(signal.SIGTERM) == before


def test_an_import_that_waits_for_its_input_leaves_nothing(tmp_path):
    command = gramvec_command("import", "-", "-o", tmp_path / "model")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_until(lambda: list(tmp_path.glob(".model.partial-*/model")))
        process.terminate()
        assert (process.wait(60), process.stderr.read()) == (143, b"")
    assert not list(tmp_path.iterdir())


def test_embed_ends_quietly(model_path, tmp_path):
    os.mkfifo(pipe := tmp_path / "texts")
    command = gramvec_command("embed", model_path, pipe)
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, pipe.open("w"):
        process.terminate()
        assert (process.wait(60), process.stderr.read()) == (143, b"")
