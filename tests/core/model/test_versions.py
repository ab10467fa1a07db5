"""What a model's fingerprint covers, in each version of the format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gramvec
from gramvec._model.manifest import FORMAT_VERSION, Description, Settings, fingerprint
from tests.fixtures.make_models import WORDS

FIXTURES = Path(__file__).parents[2] / "fixtures"
PRUNED = FIXTURES / "release-0.2.0" / "pruned"


def describe(name, normalizer, pruned=False, pooling="mean"):
    tokenizer = {"name": name, "normalizer": normalizer, "versions": {}}
    settings = Settings(dim=2, pruned=pruned, pooling=pooling)
    return Description(settings=settings, tokenizer=tokenizer)


def with_pruned_flipped(model, copy):
    manifest = shutil.copytree(model, copy) / "manifest.json"
    fields = json.loads(manifest.read_text())
    fields["settings"]["pruned"] ^= True
    manifest.write_text(json.dumps(fields))
    return copy


def test_the_fingerprint_covers_the_tokenizer_pruning_and_pooling():
    old = [("whitespace", "none"), ("unicode", "nfkc-lower"), ("sudachi", "nfkc-lower")]
    new = [("words", "nfkc-lower"), ("unicode", "none"), ("sudachi", "none"), (*old[0], True)]
    new.append((*old[0], False, "weighted"))
    descriptions = [describe(*each) for each in old + new]
    assert len({fingerprint(each, {}) for each in descriptions}) == len(descriptions)


@pytest.mark.parametrize("model", [PRUNED, FIXTURES / "format-1" / "float32"])
def test_pruned_counts_in_the_fingerprint_of_a_version_1_model(model, tmp_path):
    flipped = with_pruned_flipped(model, tmp_path / "flipped")
    assert gramvec.load(flipped).fingerprint != gramvec.load(model).fingerprint


def test_a_pruned_model_of_version_1_keeps_its_vectors_when_it_is_reindexed(tmp_path):
    old = gramvec.load(PRUNED, verify=True)
    new = gramvec.reindex(old, tmp_path / "new")
    assert [model.info()["format_version"] for model in (old, new)] == [1, FORMAT_VERSION]
    assert new.fingerprint == old.fingerprint
    np.testing.assert_array_equal(new.vectors(WORDS), old.vectors(WORDS))
    with pytest.raises(gramvec.ModelError, match="does not match its fingerprint"):
        gramvec.load(with_pruned_flipped(new.path, tmp_path / "flipped"))


def test_reindexing_keeps_the_fingerprint_of_version_1(tmp_path):
    old = gramvec.load(FIXTURES / "format-1" / "float32")
    new = gramvec.reindex(old, tmp_path / "new")
    assert (new.info()["format_version"], new.fingerprint) == (FORMAT_VERSION, old.fingerprint)
