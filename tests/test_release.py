"""What a release stored must keep opening."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import gramvec
from gramvec_trainer import TrainConfig, train
from tests.fixtures.make_models import WORDS
from tests.fixtures.make_release import CHECKPOINTS, PICKLED, corpus_lines, teach_with_cache
from tests.helpers import TOPIC_WORDS

FIXTURES = Path(__file__).with_name("fixtures")
DEFAULT_TOKENIZERS = {
    "release-0.2.0": "unicode",
    "release-0.3.0": "words",
    "release-0.4.0": "words",
}

SINCE_COLLECTIONS = list(DEFAULT_TOKENIZERS)[1:]


@pytest.fixture(params=DEFAULT_TOKENIZERS)
def release(request):
    return FIXTURES / request.param


def relocated(*parts):
    parts = Path(*parts).parts
    [fixture] = [FIXTURES / name for name in PICKLED if Path(name).name in parts]
    return fixture.joinpath(*parts[parts.index(fixture.name) + 1 :])


class Relocating(pickle.Unpickler):
    """Finds a pickled folder among the fixtures."""

    def find_class(self, module, name):
        if module.partition(".")[0] == "pathlib":
            return relocated
        return super().find_class(module, name)


def test_a_pickled_model_opens(release):
    with (release / "model.pickle").open("rb") as file:
        model = Relocating(file).load()
    expected = json.loads((FIXTURES / "format-1" / "expected.json").read_text())["float32"]
    assert model.fingerprint == expected["fingerprint"]
    np.testing.assert_allclose(model.vectors(WORDS), expected["vectors"], atol=1e-5)


def test_pickled_answers_reports_and_settings_open(release):
    values = pickle.loads((release / "values.pickle").read_bytes())
    model = gramvec.load(FIXTURES / "format-1" / "float32")
    assert list(values["words"]) == list(model.words)
    assert isinstance(values["lookup"], gramvec.Lookup)
    np.testing.assert_allclose(values["lookup"].vector, model.vector("goverment"), atol=1e-5)
    assert isinstance(values["composition"].ngrams[0], gramvec.Ngram)
    assert values["neighbors"][0].word == model.neighbors("sushi", 1, exact=True)[0].word
    assert values["contexts"][0].word == model.contexts("sushi", 1)[0].word
    config = values["config"]
    assert (type(config), config.dim, config.with_defaults().tokenizer) == (
        TrainConfig,
        7,
        DEFAULT_TOKENIZERS[release.name],
    )
    assert all(type(each).__name__ in repr(each) for each in values["others"])


def test_an_index_in_the_layout_of_a_large_one_is_searched(release):
    model = gramvec.load(release / "large-index", verify=True)
    expected = json.loads((release / "large-index.json").read_text())
    # Were the lists misread, the search would find nothing and fall back on this.
    model._finder.searcher.exact = None
    for word, neighbors in zip(WORDS, expected["neighbors"], strict=True):
        scores = [score for _, score in model.neighbors(word, 3)]
        assert scores == pytest.approx(list(neighbors.values()), abs=1e-5)


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_resumes_under_its_own_settings(release, name, tmp_path):
    saved = shutil.copytree(release / f"{name}.checkpoint", tmp_path / "m.checkpoint")
    settings = json.loads((saved / "checkpoint.json").read_text())["run"]["settings"]
    events = []
    config = TrainConfig(**CHECKPOINTS[name])
    model = train(corpus_lines(), tmp_path / "m", config, resume=True, progress=events.append)

    info = model.info()
    assert info["tokenizer"]["name"] == settings["tokenizer"] == DEFAULT_TOKENIZERS[release.name]
    for setting in ("epochs", "lr", "sample", "min_count", "minn", "maxn", "replicas", "rounds"):
        assert info["settings"][setting] == settings[setting]
    assert not saved.exists()
    if name != "defaults":
        assert next(event for event in events if event.stage == "training").done > 0
        assert {each.word for each in model.neighbors("sushi", 5)} <= {*TOPIC_WORDS["food"]}


@pytest.mark.parametrize("release", SINCE_COLLECTIONS, indirect=True)
def test_a_pickled_collection_its_model_and_its_hits_open(release):
    with (release / "collection.pickle").open("rb") as file:
        collection, model = Relocating(file).load()
    values = pickle.loads((release / "values.pickle").read_bytes())
    assert model.fingerprint == collection.model.fingerprint
    found = collection.search("sony 40", 2)
    assert [hit.record for hit in values["hits"]] == [hit.record for hit in found]
    assert values["correction"].changes[0].replacement == "violin"


@pytest.mark.parametrize("release", SINCE_COLLECTIONS, indirect=True)
def test_a_teachers_kept_answers_are_not_asked_for_again(release, tmp_path):
    cache = shutil.copytree(release / "teacher-cache", tmp_path / "cache")
    events = []
    teach_with_cache(tmp_path / "taught", cache, events.append)
    asking = [event for event in events if event.stage.startswith("asking")]
    assert asking
    assert all(event.done == event.total for event in asking)
