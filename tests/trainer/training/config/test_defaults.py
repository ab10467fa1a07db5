import copy
import dataclasses
import pickle

import pytest

from gramvec_trainer import TrainConfig
from gramvec_trainer._training.config.config import given_settings


@pytest.mark.parametrize(
    "passed_on",
    [copy.copy, copy.deepcopy, dataclasses.replace, lambda each: pickle.loads(pickle.dumps(each))],
)
def test_a_given_value_is_told_from_the_same_default(passed_on):
    config = passed_on(TrainConfig(epochs=5))
    assert config == TrainConfig()
    assert given_settings(config) == {"epochs": 5, "deterministic": False}


def test_defaults_read_as_plain_values():
    assert (TrainConfig().dim + 1, f"{TrainConfig().lr:g}") == (101, "0.05")
    kinds = set(map(type, dataclasses.asdict(TrainConfig()).values()))
    assert kinds == {int, float, str, bool, type(None)}
