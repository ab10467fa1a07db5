"""One writer at a time, and nothing left behind."""

import errno
import fcntl
import os
import signal
import subprocess
import sys

import pytest

import gramvec
from gramvec._store.atomic import explain_write_errors, scratch_beside

WRITER = """
import pathlib, sys
from gramvec._store.atomic import scratch_beside
with scratch_beside(pathlib.Path(sys.argv[1])) as folder:
    (folder / "half").write_text("written")
    print(folder, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def writer(tmp_path):
    """A process that is writing `out`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "out"], **pipes) as process:
        assert process.stdout.readline()
        yield process


def test_a_second_writer_is_refused_until_the_first_is_killed(tmp_path, writer):
    with pytest.raises(gramvec.InputError, match="another run"), scratch_beside(tmp_path / "out"):
        pass
    with scratch_beside(tmp_path / "other"):
        assert len(list(tmp_path.glob("*/half"))) == 1
    writer.kill()
    writer.wait()
    with scratch_beside(tmp_path / "out"):
        assert not list(tmp_path.glob("*/half"))
    assert not list(tmp_path.iterdir())


def test_sigterm_leaves_nothing(tmp_path, writer):
    writer.terminate()
    assert writer.wait() == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_program_keeps_its_handling_of_sigterm(tmp_path, handler):
    previous = signal.signal(signal.SIGTERM, handler)
    with scratch_beside(tmp_path / "out"):
        during = signal.getsignal(signal.SIGTERM)
    assert signal.signal(signal.SIGTERM, previous) == handler
    assert (during == handler) == (handler != signal.SIG_DFL)


def test_folders_named_like_leftovers_are_kept(tmp_path):
    mine = {tmp_path / f".out.partial-{ending}" for ending in ("notes", "20260101")}
    for folder in mine:
        folder.mkdir()
    with scratch_beside(tmp_path / "out"):
        pass
    assert set(tmp_path.iterdir()) == mine


def test_without_locks_writers_go_on_and_spare_each_other(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", fail)
    with scratch_beside(tmp_path / "out") as first, scratch_beside(tmp_path / "out") as second:
        assert set(tmp_path.glob("*/")) == {first, second}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("number", "may_pass"),
    [(errno.ENOSPC, True), (errno.EDQUOT, True), (errno.EIO, True), (errno.EACCES, False)],
)
def test_only_failures_that_may_pass_are_resource_errors(tmp_path, number, may_pass):
    with pytest.raises(gramvec.InputError) as caught, explain_write_errors(tmp_path):
        raise OSError(number, os.strerror(number))
    assert isinstance(caught.value, gramvec.ResourceError) == may_pass
