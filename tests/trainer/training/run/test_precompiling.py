"""The second process that compiles for a machine's first run."""

import subprocess
import sys

import psutil
import pytest

import gramvec
from gramvec_trainer._training.run import precompiling
from gramvec_trainer._training.run.precompiling import precompiling_meanwhile
from tests.helpers import syllable_words, wait_until

KERNELS_LEFT = """
import sys
from pathlib import Path
import gramvec_trainer
from gramvec_trainer._training.run.precompiling import precompile

def compiled():
    return {
        (name, str(signature))
        for module_name, module in list(sys.modules.items()) if module_name.startswith("gramvec.")
        for name, value in vars(module).items() if hasattr(value, "py_func")
        for signature in value.signatures
    }

before = set()
def note(event):
    if event.stage == "saving":
        before.update(compiled())

folder = Path(sys.argv[1])
precompile(folder / "precompiling")
config = gramvec_trainer.TrainConfig(min_count=1, epochs=1, threads=1)
model = gramvec_trainer.train(folder / "corpus.txt", folder / "model", config, progress=note)
print(model.info()["index"]["type"][:3], sorted(compiled() - before))
"""


@pytest.fixture
def first_run(tmp_path, monkeypatch):
    """Makes the cache look new, and returns a function that lists the processes started since."""
    monkeypatch.setattr(precompiling, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(precompiling, "memory_limit", lambda: 8 << 30)
    earlier = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - earlier


def test_precompiling_leaves_nothing_to_compile_for_writing_a_trained_model(tmp_path):
    (tmp_path / "corpus.txt").write_text(" ".join(syllable_words(6000) * 5))
    command = [sys.executable, "-c", KERNELS_LEFT, tmp_path]
    assert subprocess.check_output(command, text=True) == "IVF []\n"


def test_only_the_first_run_precompiles(tmp_path, first_run):
    with precompiling_meanwhile(tmp_path, 2):
        wait_until((tmp_path / "precompiling" / "model").exists)
    with precompiling_meanwhile(tmp_path, 2):
        assert not first_run()


def test_a_stopped_run_ends_its_precompiling_and_the_next_one_starts_another(tmp_path, first_run):
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt), precompiling_meanwhile(tmp_path, 2):
            assert len(first_run()) == 1
            raise KeyboardInterrupt
        assert not first_run()


@pytest.mark.parametrize(
    ("threads", "memory", "executable"),
    [
        (1, 8 << 30, sys.executable),
        (2, 1 << 30, sys.executable),
        (2, 8 << 30, "/bin/sleep"),
        (2, 8 << 30, "/missing/python"),
    ],
)
def test_no_process_starts_without_room_or_a_python(
    tmp_path, first_run, monkeypatch, threads, memory, executable
):
    monkeypatch.setattr(precompiling, "memory_limit", lambda: memory)
    monkeypatch.setattr(sys, "executable", executable)
    with precompiling_meanwhile(tmp_path, threads):
        assert not first_run()


def test_the_second_process_also_queries_a_collection(tmp_path):
    precompiling.precompile_search(tmp_path)
    assert gramvec.is_collection(tmp_path / "collection")
