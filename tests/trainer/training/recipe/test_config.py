import copy
import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import orjson
import pytest
import yaml

from gramvec_trainer import TrainConfig

ROUND_TRIPS = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda config: pickle.loads(pickle.dumps(config)),
    "asdict": lambda config: TrainConfig(**dataclasses.asdict(config)),
    "json": lambda config: TrainConfig(**json.loads(json.dumps(vars(config)))),
    "orjson": lambda config: TrainConfig(**orjson.loads(orjson.dumps(config))),
    "yaml": lambda config: TrainConfig(**yaml.safe_load(yaml.safe_dump(vars(config)))),
}


@pytest.mark.parametrize("way", ROUND_TRIPS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"epochs": 5, "sample": 1e-5, "field": ["title", "body"], "deterministic": False},
        {"context_weight": {-1: 0.5, 2: 1}, "field": "text"},
        {"dim": np.int64(7), "lr": np.float32(0.5), "model": np.str_("cbow")},
    ],
    ids=["open", "given", "offsets", "numpy"],
)
def test_a_config_round_trips_and_what_was_open_stays_open(way, settings):
    config = ROUND_TRIPS[way](TrainConfig(**settings))
    assert config == TrainConfig(**settings)
    assert {name for name, value in vars(config).items() if value is not None} == settings.keys()


def test_the_defaults_of_a_pickle_from_0_3_0_stay_open():
    path = Path(__file__).parents[3] / "fixtures" / "release-0.3.0" / "values.pickle"
    expected = TrainConfig(dim=7, tokenizer="words", deterministic=False)
    assert pickle.loads(path.read_bytes())["config"] == expected


@pytest.mark.parametrize(
    ("settings", "lengths"),
    [
        ({}, (3, 6)),
        ({"tokenizer": "sudachi"}, (1, 3)),
        ({"minn": 8}, (8, 8)),
        ({"maxn": 2}, (2, 2)),
        ({"minn": 0}, (1, 6)),
        ({"minn": 3, "maxn": 0}, (0, 0)),
    ],
)
def test_an_open_ngram_length_gives_way_to_a_given_one(settings, lengths):
    config = TrainConfig(**settings).with_defaults()
    assert (config.minn, config.maxn) == lengths
