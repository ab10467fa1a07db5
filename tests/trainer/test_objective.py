import random
from collections import Counter

import numpy as np
import pytest

import gramvec
from gramvec_trainer import TrainConfig, _objective, evaluate_objective, train
from tests.helpers import syllable_words, topic_lines, write_random_model

LINEAR = {offset: (6 - abs(offset)) / 5 for offset in range(-5, 6) if offset}
SMALL = {"dim": 24, "maxn": 0, "threads": 1}


def context_counts(lines, vocabulary, weights):
    """counts[w, c]: the total weight with which c is a context of w."""
    ids = {word: index for index, word in enumerate(vocabulary)}
    counts = np.zeros((len(ids), len(ids)))
    for line in lines:
        kept = [ids[word] for word in line.split() if word in ids]
        for position, word in enumerate(kept):
            for offset, weight in weights.items():
                if 0 <= position + offset < len(kept):
                    counts[word, kept[position + offset]] += weight
    return counts


def predictions(model):
    rows = (dict(model.contexts(word, k=len(model.words))) for word in model.words)
    return np.array([[row[context] for context in model.words] for row in rows])


def reference_objective(model, lines, weights):
    counts = context_counts(lines, model.words, weights)
    met = counts > 0
    q = (counts / counts.sum(axis=1, keepdims=True).clip(1e-9))[met]
    return [-counts[met] @ np.log(each) / counts.sum() for each in (predictions(model)[met], q)]


def chain_lines(count=3000, size=12):
    """Words of very different frequencies, each with successors that it prefers."""
    chance, words = random.Random(0), syllable_words(size)
    odds = {word: [chance.random() ** 2 / rank for rank in range(1, size + 1)] for word in words}
    firsts = chance.choices(words, [1 / rank for rank in range(1, size + 1)], k=count)
    return [f"{word} {chance.choices(words, odds[word])[0]}" for word in firsts]


def test_it_equals_the_reference_in_any_number_of_passes(model, monkeypatch):
    lines = [*topic_lines(40, seed=1), "piano unheard whale", "", "sushi"]
    whole = evaluate_objective(model, lines)
    cross_entropy, floor = reference_objective(model, lines, LINEAR)
    assert (whole.cross_entropy, whole.floor) == pytest.approx((cross_entropy, floor))
    assert whole.gap == pytest.approx(cross_entropy - floor)
    assert not whole.sampled

    monkeypatch.setattr(_objective, "_CELLS_COUNTED_AT_ONCE", 80 * 7)
    monkeypatch.setattr(_objective, "_CELLS_SCORED_AT_ONCE", 80 * 3)
    monkeypatch.setattr(_objective, "_TOKENS_AT_ONCE", 50)
    assert evaluate_objective(model, lines).gap == pytest.approx(whole.gap)


def test_exact_softmax_closes_the_gap_of_a_lopsided_window(tmp_path):
    lines, weights = chain_lines(), {-1: 0.25, 1: 1}
    config = TrainConfig(loss="softmax", context_weight=weights, sample=0, epochs=60, **SMALL)
    model = train(lines, tmp_path / "model", config)
    result = evaluate_objective(model, lines)
    expected = reference_objective(model, lines, weights)
    assert [result.cross_entropy, result.floor] == pytest.approx(expected)
    assert 0 <= result.gap < 0.005


@pytest.mark.parametrize("sample", [0, 0.02])
@pytest.mark.parametrize("loss", ["ns", "hs", "nce", "sampled-softmax", "softmax"])
def test_contexts_approach_the_empirical_distribution(tmp_path, loss, sample):
    # With two words a line, subsampling thins the pairs out and forms no new ones.
    lines = chain_lines()
    config = TrainConfig(loss=loss, sample=sample, epochs=100, lr=0.025, negatives=20, **SMALL)
    model = train(lines, tmp_path / "model", config)
    counts = context_counts(lines, model.words, LINEAR)
    distances = np.abs(predictions(model) - counts / counts.sum(axis=1, keepdims=True)).sum(axis=1)
    assert np.average(distances / 2, weights=counts.sum(axis=1)) < 0.03


def test_a_sample_says_so_and_comes_close(model, topic_corpus):
    exact = evaluate_objective(model, topic_corpus)
    sampled = evaluate_objective(model, topic_corpus, max_words=30)
    assert (sampled.sampled, sampled.words, sampled.words_scored) == (True, 80, 30)
    assert sampled.floor == pytest.approx(exact.floor, abs=0.02)
    assert sampled.cross_entropy == pytest.approx(exact.cross_entropy, abs=0.02)


def test_sampling_words_is_unbiased():
    totals = np.random.default_rng(0).permutation([0, *(1000 / np.arange(1, 40))])
    mean_shares = Counter()
    for seed in range(2000):
        words, shares = _objective.sample_words(totals, 10, seed)
        assert len(set(words)) == 10
        mean_shares.update(dict(zip(words, shares / 2000, strict=True)))
    assert [mean_shares[word] for word in range(40)] == pytest.approx(totals / totals.sum(), 0.2)


@pytest.mark.parametrize("lines", [["nothing known here"], ["piano", "whale"]])
def test_a_corpus_without_contexts_is_refused(model, lines):
    with pytest.raises(gramvec.InputError, match="vocabulary"):
        evaluate_objective(model, lines)


def test_a_model_without_context_vectors_is_refused(tmp_path):
    model = gramvec.load(write_random_model(tmp_path / "model", ["one", "two"]))
    with pytest.raises(gramvec.QueryError, match="no context vectors"):
        evaluate_objective(model, ["one two"])
