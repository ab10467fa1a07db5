import dataclasses
import json
import signal

import numpy as np
import pytest

from gramvec import InputError
from gramvec_trainer import TrainConfig, TrainingInterrupted, evaluate_objective, train
from gramvec_trainer._training.recipe.rules import with_derived
from tests.helpers import TOPIC_WORDS, run_gramvec, syllable_words, topic_lines

SMALL = {"dim": 24, "buckets": 20_000, "threads": 1}
DERIVED = ("epochs", "lr", "decay", "sample", "min_count")


def derived(tokens, earlier_tokens=None, **given):
    config = with_derived(TrainConfig(**given), tokens, earlier_tokens)
    return {name: getattr(config, name) for name in DERIVED}


def titles(lines=1500):
    """Short lines, each from one of 40 groups of 15 words."""
    chance, groups = np.random.default_rng(0), np.reshape(syllable_words(600), (15, 40)).T
    return [" ".join(chance.choice(groups[line % 40], 6)) for line in range(lines)], groups


def test_a_smaller_corpus_gets_more_epochs_and_keeps_more_of_its_words():
    chosen = [derived(tokens) for tokens in (2, 10**4, 10**5, 10**6, 17 * 10**6, 10**11)]
    for name, falls in {"epochs": True, "lr": True, "sample": True, "min_count": False}.items():
        values = [each[name] for each in chosen]
        assert values == sorted(values, reverse=falls)
        assert values[0] != values[-1]
    assert [chosen[-2][name] for name in ("epochs", "sample", "min_count")] == [5, 1e-4, 5]


def test_rate_and_decay_follow_the_epochs_that_were_given():
    short, long = (derived(5_000_000, epochs=epochs) for epochs in (2, 20))
    assert short["lr"] > long["lr"]
    assert short["decay"] < long["decay"]
    assert derived(10**9, epochs=1_000_000, lr=5)["decay"] <= 30


def test_given_settings_are_obeyed_even_if_they_equal_the_plain_defaults():
    plain = {name: getattr(TrainConfig().with_defaults(), name) for name in DERIVED}
    assert plain == {"epochs": 5, "lr": 0.05, "decay": 0, "sample": 1e-4, "min_count": 5}
    assert derived(20_000, epochs=5, lr=0.05, decay=0, sample=1e-4, min_count=5) == plain
    assert derived(20_000, recipe="fasttext") == plain
    assert all(value != plain[name] for name, value in derived(20_000).items())


def test_a_small_corpus_collapses_with_fasttexts_recipe_only(tmp_path, recwarn):
    lines, groups = titles()
    model = train(lines, tmp_path / "balanced", TrainConfig(threads=1))
    assert not recwarn.list
    vectors = model.vectors(model.words)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosine = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()
    assert model.info()["training"]["mean_cosine"] == pytest.approx(cosine, abs=1e-3)
    assert cosine < 0.5  # Groups that never meet are pushed the same way, more than in real text.
    assert all(model.neighbors(group[0], 1)[0].word in group for group in groups)

    with pytest.warns(UserWarning, match=r"all alike .* use `recipe='balanced'`"):
        train(
            lines, tmp_path / "plain", TrainConfig(**SMALL, recipe="fasttext", sample=0, epochs=1)
        )


def test_the_summary_shows_settings_that_repeat_the_run(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join([*titles(300)[0], "twice twice once"]))
    result = run_gramvec("train", corpus, "-o", tmp_path / "m", "--dim", 24, "--threads", 1)
    manifest = json.loads((tmp_path / "m" / "manifest.json").read_text())
    chosen = {name: manifest["settings"][name] for name in DERIVED}
    assert chosen == derived(manifest["tokens"])
    assert f"balanced: epochs 100, lr {chosen['lr']}, decay {chosen['decay']}" in result.stdout
    again = train(corpus, tmp_path / "again", TrainConfig(dim=24, threads=1, **chosen))
    assert again.fingerprint == manifest["fingerprint"]
    assert "twice" in again
    assert "once" not in again


def test_decayed_weights_still_give_the_texts_probabilities(topic_corpus, tmp_path):
    def gap(**settings):
        model = train(topic_corpus, tmp_path / "m", TrainConfig(**SMALL, **settings), force=True)
        return evaluate_objective(model, topic_corpus).gap

    assert gap(epochs=10, decay=4) < gap(recipe="fasttext", sample=0, epochs=10) + 0.05


def test_vectors_that_barely_moved_get_a_warning(topic_corpus, tmp_path):
    with pytest.warns(UserWarning, match=r"barely moved.*raise `epochs` above 1"):
        train(topic_corpus, tmp_path / "m", TrainConfig(**SMALL, epochs=1, lr=1e-4))


@pytest.mark.parametrize(
    ("settings", "remedy"), [({"lr": 1e-12}, "raise `lr`"), ({"sample": 1e-20}, "`sample=0`")]
)
def test_a_run_that_learnt_nothing_leaves_nothing(topic_corpus, tmp_path, settings, remedy):
    with pytest.raises(InputError, match=f"learnt nothing.*{remedy}"):
        train(topic_corpus, tmp_path / "m", TrainConfig(**SMALL, epochs=1, **settings))
    assert not list(tmp_path.iterdir())


def test_training_further_leaves_old_words_their_length_and_place(topic_corpus, tmp_path):
    old = train(topic_corpus, tmp_path / "old", TrainConfig(**SMALL, epochs=10))
    lines = ["ramen sushi noodle dinner salad udon"] * 400
    new = train(lines, tmp_path / "new", TrainConfig(threads=1), from_model=old.path)
    assert [new.info()["settings"][name] for name in ("epochs", "decay")] == [5, 0]
    before, after = (model.vectors(TOPIC_WORDS["music"]) for model in (old, new))
    assert np.linalg.norm(after - before) < 0.05 * np.linalg.norm(before)
    assert new.similarity("udon", "bread") > new.similarity("udon", "violin") + 0.1


def test_a_little_new_text_teaches_its_words_and_leaves_the_old_ones_in_place(tmp_path):
    old = train(topic_lines() * 40, tmp_path / "old", TrainConfig(**SMALL, epochs=1, sample=0))
    # The new text surrounds the words of two topics with a few words of its own.
    chance = np.random.default_rng(0)
    topics = TOPIC_WORDS["food"], TOPIC_WORDS["music"]
    lines = [
        "please my {} {} {} thanks".format(*chance.choice([*topic, *[new] * 4], 3))
        for topic, new in zip(topics, ("udon", "oboe"), strict=True)
        for _ in range(300)
    ]

    def continued(**settings):
        config = TrainConfig(threads=1, sample=0, **settings)
        model = train(lines, tmp_path / "new", config, from_model=old.path, force=True)
        before, after = (each.vectors(old.words) for each in (old, model))
        return model, np.linalg.norm(after - before) / np.linalg.norm(before)

    model, drift = continued()
    assert drift < min(0.1, continued(recipe="fasttext")[1] / 2)
    for topic, new in zip(topics, ("udon", "oboe"), strict=True):
        assert {each.word for each in model.neighbors(new, 5)} <= {*topic}


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["ns", "hs", "nce", "sampled-softmax", "softmax"])
def test_the_derived_settings_learn_in_every_mode(tmp_path, model, loss):
    chance = np.random.default_rng(0)
    letters = chance.choice(list("abcdefghijklmnopqrstuvwxyz"), (2, 20, 6))
    sets = [list(map("".join, words)) for words in letters]
    lines = [" ".join(chance.choice(sets[line % 2], 6)) for line in range(4000)]
    config = TrainConfig(**SMALL, model=model, loss=loss, sample=1)
    trained = train(lines, tmp_path / "m", config)
    for words in sets:
        assert {each.word for word in words for each in trained.neighbors(word, 10)} <= {*words}


def test_derived_settings_resume_bit_for_bit_from_a_marked_checkpoint(tmp_path):
    def stop(event):
        if event.stage == "training" and event.done:
            signal.raise_signal(signal.SIGINT)

    lines, config = titles(6000)[0], TrainConfig(**SMALL)
    with pytest.raises(TrainingInterrupted):
        train(lines, tmp_path / "m", config, progress=stop)
    state = json.loads((tmp_path / "m.checkpoint" / "checkpoint.json").read_text())
    assert state["format_version"] == 3
    assert state["run"]["settings"]["decay"] > 0
    with pytest.raises(InputError, match="`recipe='balanced'`, not 'fasttext'"):
        train(lines, tmp_path / "m", dataclasses.replace(config, recipe="fasttext"), resume=True)
    resumed = train(lines, tmp_path / "m", config, resume=True)
    assert resumed.fingerprint == train(lines, tmp_path / "whole", config).fingerprint
