import dataclasses
import os

import numpy as np
import pytest

import gramvec
from gramvec import InputError
from gramvec_trainer import TrainConfig, TrainingDiverged, train
from gramvec_trainer._training.engines import plan
from tests.helpers import TOPIC_WORDS, run_gramvec, syllable_words, topic_lines

CONFIG = TrainConfig(dim=24, epochs=5, sample=0, buckets=20_000, threads=1)


def configured(**changes):
    return dataclasses.replace(CONFIG, **changes)


def share_in_topic(model):
    hits = [
        neighbor.word in words
        for words in TOPIC_WORDS.values()
        for word in words
        for neighbor in model.neighbors(word, 10)
    ]
    return np.mean(hits)


@pytest.mark.parametrize(
    "changes",
    [
        {"model": "cbow", "recipe": "fasttext"},
        {"context_weight": "uniform"},
        {"context_weight": "harmonic"},
        {"whole_words": 40},
        {"maxn": 0},
        {"threads": 2},
        {"threads": 16},
        {"window": 50},
        {"negatives": 40},
        {"deterministic": True},
    ],
    ids=str,
)
def test_every_choice_learns_the_topics(topic_corpus, tmp_path, changes):
    assert share_in_topic(train(topic_corpus, tmp_path / "m", configured(**changes))) > 0.97


@pytest.mark.parametrize(
    ("size", "repeats", "threads"), [(50, 1, 1), (50, 26, 2), (500, 26, 1), (500, 26, 16)]
)
def test_words_that_share_most_ngrams_train_stably(tmp_path, size, repeats, threads):
    """From a million words on, updates may be deferred."""
    chance = np.random.default_rng(0)
    topics = [[f"product{topic}x{n:03}" for n in range(size)] for topic in range(4)]
    lines = [" ".join(chance.choice(topics[line % 4], 40)) for line in range(1000)] * repeats
    model = train(
        lines, tmp_path / "m", configured(threads=threads, epochs=5 if repeats == 1 else 1)
    )
    assert {neighbor.word for neighbor in model.neighbors("product2x007")} < set(topics[2])
    assert model.info()["training"]["loss"] < 2.2


def test_progress_counts_every_word_and_the_loss_falls(topic_corpus, tmp_path):
    events = []
    model = train(topic_corpus, tmp_path / "m", CONFIG, progress=events.append)
    last = [event for event in events if event.stage == "training"][-1]
    assert last.done == last.total == 5 * 18_000
    assert last.loss < 0.6 * 6 * np.log(2)
    assert model.info()["training"]["loss"] == pytest.approx(last.loss, abs=1e-3)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_a_lopsided_window_looks_one_way(tmp_path, model):
    lines = ["one two three four"] * 2000
    config = configured(model=model, loss="softmax", maxn=0, context_weight={1: 1.0})
    [best] = train(lines, tmp_path / "m", config).contexts("two", 1)
    # Skip-gram predicts the word at the offset; CBOW predicts a word from the one at the offset.
    assert best.word == {"skipgram": "three", "cbow": "one"}[model]
    assert best.probability > 0.9


def test_windows_end_at_line_breaks(tmp_path):
    model = train(["left right", "up down"] * 2000, tmp_path / "m", configured(loss="softmax"))
    assert model.contexts("right", 1)[0] == ("left", pytest.approx(1, abs=0.02))


def test_whole_words_for_all_is_word2vec(topic_corpus, tmp_path):
    whole = train(topic_corpus, tmp_path / "whole", configured(whole_words=80))
    plain = train(topic_corpus, tmp_path / "plain", configured(maxn=0))
    np.testing.assert_array_equal(whole.vectors(whole.words), plain.vectors(plain.words))
    assert whole.lookup("governmen").status == plain.lookup("governmen").status == "empty"


def test_the_seed_decides_the_vectors(topic_corpus, tmp_path):
    flags = ["--dim", 24, "--epochs", 5, "--sample", 0, "--buckets", 20_000, "--threads", 1]
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    run_gramvec("train", topic_corpus, "-o", tmp_path / "same", *flags, env=environment)
    model = train(topic_corpus, tmp_path / "a", CONFIG)
    assert gramvec.load(tmp_path / "same").fingerprint == model.fingerprint
    assert train(topic_corpus, tmp_path / "b", configured(seed=1)).fingerprint != model.fingerprint


def test_deterministic_runs_agree_at_any_thread_count(topic_corpus, tmp_path):
    def fingerprint(**changes):
        config = configured(deterministic=True, **changes)
        return train(topic_corpus, tmp_path / "m", config, force=True).fingerprint

    assert len({fingerprint(threads=threads) for threads in (1, 2, 3, 8, 8)}) == 1
    assert fingerprint(replicas=2) != fingerprint()


def test_replicas_without_a_pair_of_words_do_no_harm(tmp_path):
    config = configured(deterministic=True, replicas=4, min_count=1)
    with pytest.warns(UserWarning, match="barely moved"):
        assert list(train(["a b c", "a b"], tmp_path / "m", config).words) == ["a", "b", "c"]


@pytest.mark.parametrize("changes", [{}, {"loss": "softmax"}, {"deterministic": True}], ids=str)
def test_a_huge_learning_rate_stops_soon(topic_corpus, tmp_path, changes):
    events = []
    with pytest.raises(TrainingDiverged, match=r"`lr=50`.*try `lr=0\.05`"):
        config = configured(lr=50, epochs=1000, **changes)
        train(topic_corpus, tmp_path / "m", config, progress=events.append)
    assert events[-1].done < events[-1].total / 100
    assert not list(tmp_path.iterdir())


def test_a_table_above_the_memory_limit_is_refused(topic_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "memory_limit", lambda: 401_000_000)
    with pytest.raises(InputError, match=r"needs about 0\.4 GB .* rows of 4000 values"):
        train(topic_corpus, tmp_path / "m", configured(dim=4000))


def test_softmax_refuses_a_large_vocabulary(tmp_path):
    lines = [" ".join(syllable_words(20_001))]
    with pytest.raises(InputError, match="20,001 words is too large for `loss='softmax'`"):
        train(lines, tmp_path / "m", configured(loss="softmax", min_count=1))


def test_an_existing_model_needs_force_and_is_checked_first(topic_corpus, tmp_path):
    first = train(topic_corpus, tmp_path / "m", CONFIG)
    lines = iter(topic_lines())
    with pytest.raises(InputError, match="`force=True`"):
        train(lines, tmp_path / "m", CONFIG)
    second = train(lines, tmp_path / "m", configured(seed=5), force=True)
    assert second.info()["tokens"] == 18_000
    assert second.fingerprint != first.fingerprint


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dim": 0}, "`dim` must be"),
        ({"epochs": 2.5}, "`epochs` must be"),
        ({"lr": float("nan")}, "`lr` must be"),
        ({"lr": 0}, "`lr` must be"),
        ({"decay": -1}, "`decay` must be"),
        ({"decay": 31}, "`decay` must be at most 30"),
        ({"recipe": "best"}, "`recipe` must be one of"),
        ({"loss": "ova"}, "`loss` must be one of"),
        ({"minn": 5, "maxn": 4}, "`minn=5` is above `maxn=4`"),
        ({"buckets": 0}, "`maxn=0`"),
        ({"encoding": "klingon"}, "`encoding`"),
        ({"context_weight": {0: 1}}, "other than 0"),
        ({"context_weight": {1: -1}}, "offset 1"),
        ({"context_weight": {1: 0}}, "above 0"),
    ],
    ids=str,
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        TrainConfig(**settings)


class TestContinuing:
    LINES = ("ramen sushi noodle dinner salad udon",) * 400

    @pytest.mark.parametrize("whole_words", [0, 30])
    def test_it_starts_from_the_old_vectors(self, topic_corpus, tmp_path, whole_words):
        model = train(topic_corpus, tmp_path / "old", configured(whole_words=whole_words))
        continued = train(self.LINES, tmp_path / "m", TrainConfig(lr=1e-12), from_model=model.path)
        assert continued.info()["settings"]["whole_words"] == whole_words
        words = [*model.words, *(["governmnt"] if not whole_words else [])]
        np.testing.assert_allclose(continued.vectors(words), model.vectors(words), atol=1e-5)
        old_contexts = [word for word, _ in continued.contexts("violin", 12) if word in model]
        assert set(old_contexts) < set(TOPIC_WORDS["music"])

    def test_new_words_join_their_topic(self, model, tmp_path):
        continued = train(self.LINES, tmp_path / "m", TrainConfig(sample=0), from_model=model.path)
        assert set(continued.words) == {*model.words, "ramen", "udon"}
        assert continued.count("sushi") == model.count("sushi") + 400
        assert continued.similarity("udon", "bread") > continued.similarity("udon", "violin") + 0.1
        assert continued.info()["history"][-1]["new_words"] == 2

    def test_it_can_replace_its_own_base(self, topic_corpus, tmp_path):
        train(topic_corpus, tmp_path / "m", configured(loss="hs"))
        with pytest.warns(UserWarning, match="new Huffman tree"):
            continued = train(self.LINES, tmp_path / "m", from_model=tmp_path / "m", force=True)
        assert "ramen" in continued
        assert continued.info()["settings"]["loss"] == "hs"

    def test_a_softmax_may_give_way_to_its_estimate(self, topic_corpus, tmp_path):
        train(topic_corpus, tmp_path / "old", configured(model="cbow", loss="softmax"))
        config = TrainConfig(model="cbow", loss="nce")
        continued = train(self.LINES, tmp_path / "m", config, from_model=tmp_path / "old")
        assert continued.info()["settings"]["loss"] == "nce"

    @pytest.mark.parametrize(
        "settings", [{"dim": 50}, {"dim": 100}, {"buckets": 2_000_000}, {"tokenizer": "unicode"}]
    )
    def test_another_shape_is_refused_even_if_it_is_the_default(self, model, tmp_path, settings):
        [(name, value)] = settings.items()
        with pytest.raises(InputError, match=f"`{name}={value!r}` conflicts with .* which has"):
            train(self.LINES, tmp_path / "m", TrainConfig(**settings), from_model=model.path)
