import numpy as np
import pytest

import gramvec
from gramvec_trainer import TrainConfig, train
from tests.core.convert.samples import import_bytes

LOWER_CASE = b"the 1 0\nvote 0 1\nparis 1 1\n"
CASED = LOWER_CASE + b"Paris 1 -1\n"


def test_text_as_written_needs_a_tokeniser(tmp_path):
    _, plain = import_bytes(LOWER_CASE, tmp_path)
    _, model = import_bytes(LOWER_CASE, tmp_path, tokenizer="words")
    assert not plain.embed(["The Vote, Paris."]).any()
    np.testing.assert_allclose(model.embed(["The Vote, Paris."]), plain.embed(["the vote paris"]))


def test_cased_words_stay_apart_and_are_exported_as_they_came(tmp_path):
    _, model = import_bytes(CASED, tmp_path, tokenizer="words")
    assert model.vectors(["Paris", "paris", "PARIS"]).tolist() == [[1, -1], [1, 1], [1, 1]]
    gramvec.export_model(model, tmp_path / "out.vec")
    _, again = import_bytes((tmp_path / "out.vec").read_bytes(), tmp_path, tokenizer="words")
    assert again.fingerprint == model.fingerprint


def test_training_would_miss_cased_words_and_says_so(tmp_path):
    _, model = import_bytes(CASED, tmp_path, tokenizer="words")
    with pytest.raises(gramvec.InputError, match=r"never reach .* 'Paris'"):
        train(["The Vote, Paris."] * 50, tmp_path / "more", from_model=model.path)


@pytest.mark.filterwarnings("ignore:.*no context vectors")
def test_training_continues_from_folded_words(tmp_path):
    _, model = import_bytes(LOWER_CASE, tmp_path, tokenizer="words")
    config = TrainConfig(sample=0, threads=1)
    more = train(["The Vote, Paris. Rome!"] * 200, tmp_path / "more", config, from_model=model.path)
    assert set(more.words) == {*model.words, "rome"}
    assert more.info()["tokenizer"] == model.info()["tokenizer"]
