import numpy as np
import pytest

import gramvec
from gramvec_trainer import TrainConfig, train
from tests.core.convert.samples import import_bytes

LOWER_CASE = b"the 1 0\nvote 0 1\nparis 1 1\n"
CASED = LOWER_CASE + b"Paris 1 -1\n"


KEYS = ["the", "paris", "Paris", "e-mail", "u.s.", "New_York", "</s>", ",", "C#", "C", "king", "s"]
KEYS += ["東京", "大学", "東京大学", "へ", "New York"]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    lines = [f"{key} {number}.125 1.125" for number, key in enumerate(KEYS)]
    return import_bytes("\n".join(lines).encode(), tmp_path_factory.mktemp("imported"))[1]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("The Paris. PARIS!", "the Paris paris"),
        ("(E-mail), U.S. New_York , </s> C#,", "e-mail u.s. New_York , </s> C#"),
        ("the king’s paris/Paris", "the king s paris Paris"),
        ("東京大学 東京へ。", "東京大学 東京 へ"),
        ("“Zürich-Nord” — unknown", "Zürich-Nord unknown"),
    ],
)
def test_by_default_ordinary_sentences_find_their_words(imported, text, keys):
    assert imported.tokenize(text) == keys.split()


def test_by_default_every_key_of_the_file_is_found(imported):
    queries = [*KEYS, "Paris.", "KING", "the King", "nothing"]
    keys = [*KEYS, "Paris", "king", "the king", "nothing"]
    found = imported.lookups(queries)
    assert [each.key for each in found] == [imported.lookup(each).key for each in queries] == keys
    assert [each.status for each in found[-4:]] == ["known", "known", "composed", "empty"]
    np.testing.assert_array_equal(list(map(imported.vector, queries)), imported.vectors(keys))
    assert imported.vectors(KEYS)[:, 0].tolist() == [n + 0.125 for n in range(len(KEYS))]


def test_whitespace_reads_as_fasttext_does(tmp_path):
    _, plain = import_bytes(LOWER_CASE, tmp_path, tokenizer="whitespace")
    _, model = import_bytes(LOWER_CASE, tmp_path, tokenizer="words")
    assert not plain.embed(["The Vote, Paris."]).any()
    np.testing.assert_allclose(model.embed(["The Vote, Paris."]), plain.embed(["the vote paris"]))


@pytest.mark.filterwarnings("ignore:.*no context vectors")
def test_training_continues_from_a_default_import_with_its_cased_words(tmp_path):
    _, model = import_bytes(CASED, tmp_path)
    config = TrainConfig(sample=0, threads=1)
    more = train(["the vote Paris Rome"] * 200, tmp_path / "more", config, from_model=model.path)
    assert more.tokenize("The Vote, Rome.") == ["the", "vote", "Rome"]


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
