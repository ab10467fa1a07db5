"""Which format version a model gets, and what its fingerprint covers."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gramvec
from gramvec._model.manifest import Description, Settings, fingerprint, format_version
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


def test_version_2_is_only_for_what_an_older_reader_would_get_wrong():
    old = [("whitespace", "none"), ("unicode", "nfkc-lower"), ("sudachi", "nfkc-lower")]
    new = [("words", "nfkc-lower"), ("unicode", "none"), ("sudachi", "none"), (*old[0], True)]
    new.append((*old[0], False, "weighted"))
    descriptions = [describe(*each) for each in old + new]
    assert list(map(format_version, descriptions)) == [1, 1, 1, 2, 2, 2, 2, 2]
    assert len({fingerprint(each, {}) for each in descriptions}) == len(descriptions)


@pytest.mark.parametrize("model", [PRUNED, FIXTURES / "format-1" / "float32"])
def test_pruned_counts_in_the_fingerprint_of_a_version_1_model(model, tmp_path):
    flipped = with_pruned_flipped(model, tmp_path / "flipped")
    assert gramvec.load(flipped).fingerprint != gramvec.load(model).fingerprint


def test_a_pruned_model_of_version_1_keeps_its_vectors_and_is_reindexed_to_version_2(tmp_path):
    old = gramvec.load(PRUNED, verify=True)
    new = gramvec.reindex(old, tmp_path / "new")
    assert [model.info()["format_version"] for model in (old, new)] == [1, 2]
    assert new.fingerprint == old.fingerprint
    np.testing.assert_array_equal(new.vectors(WORDS), old.vectors(WORDS))
    with pytest.raises(gramvec.ModelError, match="does not match its fingerprint"):
        gramvec.load(with_pruned_flipped(new.path, tmp_path / "flipped"))


def test_reindexing_keeps_an_unpruned_model_in_version_1(tmp_path):
    old = gramvec.load(FIXTURES / "format-1" / "float32")
    new = gramvec.reindex(old, tmp_path / "new")
    assert (new.info()["format_version"], new.fingerprint) == (1, old.fingerprint)
