"""The weight of meaning that a collection chooses."""

import pytest

import gramvec
from gramvec_trainer import teach
from tests.core.collection.samples import topic_records
from tests.helpers import topic_teacher

NAMES = [record["title"] for record in topic_records(40)]
SENTENCES = [f"the {name.replace(' ', ' of the ')}" for name in NAMES]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    path, corpus = tmp_path_factory.mktemp("models") / "taught", gramvec.Lines(SENTENCES)
    options = {"language": "en", "language_words": 20_000, "max_spans": 0}
    return teach(None, path, teacher=topic_teacher, corpus=corpus, **options)


def weight_of(collection):
    return collection.info()["meaning"]["chosen_weight"]


def test_meaning_counts_more_in_sentences_than_in_names(build, taught):
    assert weight_of(build(NAMES, model=taught)) == 0.25
    assert weight_of(build(SENTENCES, model=taught)) == 0.6


def test_a_search_uses_the_chosen_weight(build, taught):
    hit = build(NAMES, model=taught).search(f"{NAMES[0]} trumpet")[0]
    assert hit.score == pytest.approx(0.75 * hit.spelling + 0.25 * hit.meaning, abs=2e-6)


def test_an_untaught_model_decides_only_close_calls(build, model):
    assert 0 < weight_of(build(SENTENCES, model=model)) <= 0.05


def test_a_model_that_cannot_tell_the_records_apart_has_no_say(build, taught):
    codes = [f"zq{number}x sushi" for number in range(100, 200)]
    assert weight_of(build(codes, model=taught)) == 0
