"""What every command shares: errors, exit statuses, safe output and progress."""

import os
import pty
import signal
import subprocess
import sys

import pytest

import gramvec
import gramvec_trainer
from gramvec import ProgressEvent
from gramvec_app.cli import COMMANDS
from gramvec_app.cli.meters import PlainLines
from tests.app.in_process import run
from tests.helpers import gramvec_command, run_gramvec, write_random_model

ODD_WORDS = ["plain", "[bold]x[/bold]", "\x1b[2Jgone", "\x9b31m", "東京"]


@pytest.fixture(scope="module")
def odd_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("odd") / "model"
    return write_random_model(path, ODD_WORDS, tokenizer="whitespace")


def test_help_imports_nothing_heavy():
    result = run_gramvec("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "faiss", "fastapi", "uvicorn", "pydantic"}
    assert all(name in result.stdout for name in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    result = run(command, "--help")
    assert result.status == 0
    assert f"gramvec {command}" in result.stdout


def test_version():
    assert run("--version") == (0, f"gramvec {gramvec.__version__}\n", "")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["neighbours"], "neighbors"),
        (["neighbors", "model"], "WORD"),
        (["neighbors", "model", "word", "-k", "many"], "gramvec neighbors --help"),
        (["train", "text", "-o", "model", "--loss", "hinge"], "sampled-softmax"),
        (["info", "no\nsuch\x1b[0m"], "no\\u000asuch\\u001b[0m does not exist"),
        (["info", __file__], "gramvec import"),
    ],
)
def test_a_mistake_gets_one_line(arguments, expected):
    result = run(*arguments)
    assert expected in result.error()
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_the_process_exits_with_the_status(tmp_path):
    result = run_gramvec("train", "text", "-o", tmp_path / "model", "--dim", "0")
    assert result.returncode == 2
    assert result.stderr.startswith("error: --dim must be")


@pytest.mark.parametrize(
    ("interruption", "status", "stderr"),
    [
        (gramvec_trainer.TrainingInterrupted("saved", signal.SIGTERM), 143, "saved\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_interruptions(monkeypatch, interruption, status, stderr):
    def interrupt(*arguments, **options):
        raise interruption

    monkeypatch.setattr(gramvec_trainer, "train", interrupt)
    assert run("train", "text", "-o", "model") == (status, "", stderr)


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    result = run_gramvec("--version", capture_output=False, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, "")


def test_closed_streams_are_no_error():
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *gramvec_command("--version")]
    assert subprocess.run(command, check=False).returncode == 0


def test_words_stay_text(odd_model):
    text = run("neighbors", odd_model, "plain").stdout
    assert "[bold]x[/bold]" in text
    assert "\\u001b[2Jgone" in text
    result = run("neighbors", odd_model, "plain", "--json")
    assert {each["word"] for each in result.json()["neighbors"]} == set(ODD_WORDS[1:])
    assert not {"\x1b", "\x9b"} & set(text + result.stdout)


def test_an_ascii_terminal_gets_escapes(odd_model):
    assert "\\u6771\\u4eac" in run("neighbors", odd_model, "plain", encoding="ascii").stdout


def test_an_argument_that_is_not_unicode_is_refused(odd_model):
    assert "not valid Unicode" in run("vector", odd_model, os.fsdecode(b"caf\xe9")).error()


def test_plain_progress_is_occasional_and_leaves_compiling_out_of_the_speed():
    lines, now = [], 0
    report = PlainLines(lines.append, clock=lambda: now)
    report(ProgressEvent("training", 0, 26_000))
    for second in range(26):
        now = 5 + second
        report(ProgressEvent("training", 1000 * (second + 1), 26_000, loss=2.5))
    report(ProgressEvent("indexing"))
    assert lines == [
        "training",
        "training: 23%, 1.0k words/s, loss 2.500, 0:00:20 left",
        "training: 62%, 1.0k words/s, loss 2.500, 0:00:10 left",
        "training: 100%, 1.0k words/s, loss 2.500",
        "indexing",
    ]


def test_a_terminal_gets_a_bar():
    program = (
        "from gramvec import ProgressEvent\n"
        "from gramvec_app.cli.console import show_progress\n"
        "with show_progress() as report:\n"
        "    for done in (1, 50):\n"
        "        report(ProgressEvent('training', done, 100, loss=2.5))\n"
    )
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"}
    subprocess.run([sys.executable, "-c", program], stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 1 << 16).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert all(part in shown for part in ("training", "━", "50%", "words/s", "loss 2.500", "left"))
