"""The weight of meaning that a collection chooses."""

import pytest

import gramvec
from gramvec_trainer import teach, tune
from tests.core.collection.samples import topic_records
from tests.helpers import labelled_records, topic_teacher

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
    assert weight_of(build(NAMES, model=taught)) == 0.02
    assert weight_of(build(SENTENCES, model=taught)) == 0.55


def test_meaning_counts_less_in_long_records(build, taught):
    assert (
        weight_of(build([" ".join(SENTENCES[n : n + 12]) for n in range(9)], model=taught)) == 0.15
    )


def test_a_sentence_gets_the_chosen_weight_and_keywords_a_part_of_it(build, taught):
    collection = build(SENTENCES, model=taught)
    hits = collection.search(f"{SENTENCES[0]} trumpet")
    assert hits.meaning == 0.55
    assert hits[0].score == pytest.approx(
        0.45 * hits[0].spelling + 0.55 * hits[0].meaning, abs=2e-6
    )
    assert collection.search("sushi trumpet").meaning == 0.22


def test_an_untaught_model_decides_only_close_calls(build, model):
    assert 0 < weight_of(build(SENTENCES, model=model)) <= 0.02


def test_codes_are_matched_by_spelling(build, taught):
    collection = build([*SENTENCES, "71-864-300", "71-300-864 of the sushi"], model=taught)
    hits = collection.search("71-300-864")
    assert (hits.meaning, hits[0].record["title"]) == (0, "71-300-864 of the sushi")


def test_tuning_earns_more_weight_with_more_examples(build, taught, tmp_path):
    weights = []
    for count in (100, 5000):
        path, records = tmp_path / str(count), labelled_records(count)
        tuned = tune(taught, path, records, field="text", label="label")
        weights.append(weight_of(build(SENTENCES, model=tuned)))
    assert 0.55 < weights[0] < weights[1] == 0.95
    assert build(SENTENCES, model=tuned).search("sushi trumpet").meaning == 0.9
