"""The cache of compiled code, seen from new processes."""

import os
import subprocess
import sys

import pytest

CALLEE = """
from gramvec._native.jit import inline

@inline
def factor():
    return {}
"""
CALLER = """
from gramvec._native.jit import kernel
from gramvec_callee import factor

@kernel
def scaled(value):
    return factor() * value
"""
REPORT = """
from gramvec_caller import scaled
print(scaled(10), "cached" if scaled.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "gramvec_callee.py").write_text(CALLEE.format(2))
    (tmp_path / "gramvec_caller.py").write_text(CALLER)
    (tmp_path / "temporary").mkdir()
    # Even the superuser can make no folder inside a file.
    (tmp_path / "__pycache__").touch()
    nowhere = str(tmp_path / "__pycache__" / "folder")
    unwritable = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)

    def run_script(before="", **variables):
        variables = {**os.environ, **unwritable, "TMPDIR": tmp_path / "temporary", **variables}
        command = [sys.executable, "-c", before + REPORT]
        return subprocess.check_output(command, env=variables, cwd=tmp_path, text=True).strip()

    return run_script


def test_code_is_cached_until_a_callee_in_another_file_changes(run, tmp_path):
    cache = {"NUMBA_CACHE_DIR": tmp_path / "cache"}
    assert [run(**cache), run(**cache)] == ["20 compiled", "20 cached"]
    assert list((tmp_path / "cache" / "gramvec").rglob("*.nbc"))
    (tmp_path / "gramvec_callee.py").write_text(CALLEE.format(3))
    assert run(**cache) == "30 compiled"


def test_without_a_home_the_temporary_folder_is_used(run, tmp_path):
    assert run() == "20 compiled"
    assert list((tmp_path / "temporary").rglob("*.nbc"))


def test_kernels_run_with_no_writable_folder(run, tmp_path):
    assert run("import tempfile; tempfile.tempdir = '__pycache__'") == "20 compiled"
    assert not list(tmp_path.rglob("*.nbc"))


def test_kernels_run_when_the_disk_is_full(run, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))"
    assert run(limit, NUMBA_CACHE_DIR=tmp_path / "cache") == "20 compiled"


@pytest.mark.parametrize(
    "imports",
    [
        "from gramvec_folder.constants import FACTOR",
        "from gramvec_folder import (\n    FACTOR,\n)",
        "from gramvec_folder import constants\nFACTOR = constants.FACTOR",
    ],
)
def test_a_changed_constant_is_noticed_however_it_was_imported(run, tmp_path, imports):
    (folder := tmp_path / "gramvec_folder").mkdir()
    (folder / "__pycache__").touch()
    is_passed_on = "constants" not in imports
    (folder / "__init__.py").write_text("from gramvec_folder.constants import *" * is_passed_on)
    (tmp_path / "gramvec_callee.py").write_text(imports + CALLEE.format("FACTOR"))
    for factor in (2, 3):
        (folder / "constants.py").write_text(f"FACTOR = {factor}")
        assert run() == f"{factor}0 compiled"


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:900] + code[900:][::-1]])
def test_a_damaged_file_is_a_miss_and_is_written_again(run, tmp_path, damage):
    run()
    for file in (tmp_path / "temporary").rglob("*.nb*"):
        file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == ["20 compiled", "20 cached"]


def test_a_failed_write_after_an_upgrade_never_leads_to_other_code(run):
    run("from gramvec_caller import scaled; scaled(0.5)")
    upgrade = "import numba; numba.__version__ += '.1'\n"
    # There is room for a small file, such as an index, but not for code.
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    assert [run(upgrade + limit), run(upgrade)] == ["20 compiled", "20 compiled"]
