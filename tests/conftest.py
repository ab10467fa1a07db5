import pytest
from hypothesis import settings

import gramvec
import gramvec_trainer
from tests.helpers import labelled_records, topic_lines

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def topic_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text("\n".join(topic_lines()) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def model_path(tmp_path_factory, topic_corpus):
    """A trained model of the 80 words in `TOPIC_WORDS`. Tests must not change it."""
    path = tmp_path_factory.mktemp("models") / "topics"
    config = gramvec_trainer.TrainConfig(
        recipe="fasttext", dim=24, sample=0, buckets=20_000, threads=1
    )
    gramvec_trainer.train(topic_corpus, path, config)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return gramvec.load(model_path)


@pytest.fixture(scope="session")
def tuned(tmp_path_factory, model):
    """`model`, tuned on the labels of `LABEL_OF`. Tests must not change it."""
    path = tmp_path_factory.mktemp("models") / "tuned"
    return gramvec_trainer.tune(model, path, labelled_records(600), field="text", label="label")
