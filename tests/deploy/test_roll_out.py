import subprocess
import sys

import pytest

import gramvec
from deploy.image import CHECKOUT
from tests.helpers import syllable_words, write_random_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the script is for the image")


def roll_out(models):
    command = ["sh", CHECKOUT / "deploy/roll-out.sh", models / "next", models / "default"]
    return subprocess.run(command, check=False).returncode


@pytest.mark.parametrize("first", ["next", "default"])
def test_each_model_is_served_in_turn_and_none_is_deleted(tmp_path, first):
    for dim, name in enumerate([first, "next", "next"], 2):
        write_random_model(tmp_path / name, syllable_words(20), dim=dim)
        assert name == "default" or roll_out(tmp_path) == 0
        assert gramvec.load(tmp_path / "default").dim == dim
    assert {gramvec.load(each, verify=True).dim for each in tmp_path.glob("versions/*")} == {
        2,
        3,
        4,
    }
    assert {each.name for each in tmp_path.iterdir()} == {"default", "versions"}
    assert not (tmp_path / "default").readlink().is_absolute()


def test_without_a_new_model_the_served_one_stays(tmp_path):
    write_random_model(tmp_path / "default", syllable_words(20))
    assert roll_out(tmp_path) == 2
    assert [each.name for each in tmp_path.iterdir()] == ["default"]
