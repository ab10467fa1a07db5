import subprocess
import sys

import pytest

import gramvec
from tests.deploy.files import CHECKOUT
from tests.helpers import syllable_words, write_random_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the script is for the image")


def roll_out(models):
    command = ["sh", CHECKOUT / "deploy/roll-out.sh", models / "next", models / "default"]
    return subprocess.run(command, check=False).returncode


def test_each_model_is_served_in_turn_and_none_is_deleted(tmp_path):
    for dim in (2, 3, 4):
        write_random_model(tmp_path / "next", syllable_words(20), dim=dim)
        assert roll_out(tmp_path) == 0
        assert gramvec.load(tmp_path / "default").dim == dim
    versions = [gramvec.load(each, verify=True) for each in tmp_path.glob("versions/*")]
    assert {model.dim for model in versions} == {2, 3, 4}
    assert {each.name for each in tmp_path.iterdir()} == {"default", "versions"}
    assert not (tmp_path / "default").readlink().is_absolute()


def test_without_a_new_model_or_in_place_of_a_folder_nothing_moves(tmp_path):
    for name in ("default", "next"):
        write_random_model(tmp_path / name, syllable_words(20))
        before = set(tmp_path.iterdir())
        assert roll_out(tmp_path) == 2
        assert set(tmp_path.iterdir()) == before
