import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, strategies as st

from gramvec._base.arrays import frozen
from gramvec._native.simd import HAS_AVX512
from gramvec._tables.subwords import Subwords
from gramvec._tables.vocabulary import Vocabulary
from gramvec._toolkit.kernels import aligned_zeros
from gramvec._toolkit.losses import keep_probabilities, noise_probabilities
from gramvec_trainer import TrainConfig
from gramvec_trainer._training.engines.deltas import apply_deltas, merge_deltas, take_deltas
from gramvec_trainer._training.engines.learner import Learner
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.schedule import IdFile, Schedule
from gramvec_trainer._training.kernel.draws import draw, make_draws, make_sampling_tables
from gramvec_trainer._training.table.layout import make_layout
from gramvec_trainer._training.table.weights import randomize_inputs, word_vectors
from tests.helpers import syllable_words
from tests.trainer.training.reference import Reference, unshared

WORDS = "the there these aaaa aaaaa cat cats 日本 日本語 café x walking walked talking".split()  # noqa: SIM905
COUNTS = np.array([900, 400, 300, 150, 90, 80, 50, 40, 30, 20, 10, 7, 5, 5])
VOCABULARY = Vocabulary.build([word.encode() for word in WORDS], COUNTS)
# Few buckets, so that some collide.
SUBWORDS = Subwords(3, 6, 300)
LOSSES = ["ns", "hs", "nce", "sampled-softmax", "softmax"]


class Trial:
    """The kernel and the reference, from the same random weights and with the same draws."""

    def __init__(self, ids, vocabulary=VOCABULARY, steps=1, **settings):
        config = TrainConfig(**{"dim": 24, "sample": 0, "epochs": 1, **settings}).with_defaults()
        self.dim, self.layout = config.dim, make_layout(vocabulary, SUBWORDS, config.whole_words)
        counts = vocabulary.counts
        self.plan = TrainingPlan.prepare(config, self.layout, counts, int(counts.sum()))
        self.weights = self.plan.initial_weights()
        # The reference holds the decayed weights themselves. Three quarters of the rate are spent
        # in the middle of a run's only step.
        self.scale = np.exp(-0.75 * config.decay)
        shape = (self.layout.all_rows, config.dim)
        values = np.random.default_rng(1).normal(0, 2 / config.dim**0.5, shape)
        self.weights[: len(values), : config.dim] = values / self.scale
        decayed = self.scale * self.weights
        deferred = self.plan.deferral.stand_ins.words if self.plan.deferral else ()
        self.reference = Reference(config, vocabulary, SUBWORDS, self.layout, decayed, deferred)

        self.schedule = Schedule(np.array(ids, np.int32), len(ids) // steps, 1, config.seed)
        learner = self.learner = Learner(self.plan, self.weights)
        learner.settle_all()
        self.stats = [learner.run(self.schedule, step) for step in range(steps)]
        learner.settle_all()

    def draws(self, step):
        _, kept = self.learner.draw(self.schedule, step)
        return self.learner.draws, kept

    def check(self, tolerance):
        """Train the reference too, and compare."""
        reference, deferral, schedule = self.reference, self.plan.deferral, self.schedule
        before = reference.contexts.copy()
        for step in range(schedule.steps):
            if deferral:
                due = deferral.due(step, self.plan.kept_share * schedule.step_size)
                reference.settle(deferral.stand_ins.words[due])
            reference.train(*self.draws(step), self.plan.config.lr * schedule.share_left(step))
        reference.settle(reference.composed)

        inputs, contexts = self.trained()
        assert np.abs(contexts - before).max() > 0.01
        np.testing.assert_allclose(inputs, reference.inputs, atol=tolerance)
        np.testing.assert_allclose(contexts, reference.contexts, atol=tolerance)
        assert not self.weights[:, self.dim :].any()

    def trained(self):
        return unshared(self.scale * self.weights, self.layout, self.dim)


def some_ids(length=150):
    return np.random.default_rng(2).integers(-1, len(WORDS), length)


@pytest.mark.parametrize(
    "settings",
    [
        *({"model": model, "loss": loss} for model in ("skipgram", "cbow") for loss in LOSSES),
        {"recipe": "fasttext"},
        {"recipe": "fasttext", "model": "cbow", "loss": "hs"},
        {"decay": 4},
        {"decay": 30, "loss": "sampled-softmax"},
        {"negatives": 1},
        {"negatives": 14, "loss": "sampled-softmax"},
        {"window": 1},
        {"window": 16, "context_weight": "uniform", "recipe": "fasttext"},
        {"context_weight": "harmonic", "sample": 0.02},
        {"context_weight": {-1: 0.5, 2: 2.0, 3: 1.0}},
        {"context_weight": {-3: 1.0, 1: 0.2}, "model": "cbow"},
        {"whole_words": 4},
        {"dim": 17},
        {"dim": 100},
    ],
    ids=str,
)
def test_the_kernel_updates_as_the_reference_does(settings):
    Trial(some_ids(), **settings).check(tolerance=2e-5)


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_deferred_words_are_settled_as_the_reference_does(model):
    # So many words share an ending that its rows are damped. The last are too rare to defer.
    words = [f"{stem}{ending}" for stem in syllable_words(2722) for ending in ("ed", "ing")]
    counts = np.repeat([2000, 1500, 95], [4, 440, 5000])
    vocabulary = Vocabulary.build([word.encode() for word in words], counts)
    ids = np.random.default_rng(2).choice([-1, *range(20), *range(440, 460)], 600)
    trial = Trial(ids, vocabulary, steps=12, lr=0.02, model=model)
    assert list(trial.reference.composed) == list(range(444))
    assert (trial.reference.settling_rates < trial.reference.input_rates).any()
    trial.check(tolerance=1e-4)
    assert Trial(ids, vocabulary, recipe="fasttext").plan.deferral is None

    # Every 8 uses, or every fiftieth of an epoch if that is sooner.
    due = np.concatenate([trial.plan.deferral.due(step, 50) for step in range(1000)])
    expected = 50_000 * np.maximum(counts[:444] / 8, 50) / counts.sum()
    np.testing.assert_allclose(np.bincount(due), expected, atol=1)


@pytest.mark.skipif(not HAS_AVX512, reason="the test above ran the narrow kernel")
def test_the_narrow_kernel_of_other_cpus_does_too():
    test = f"{__file__}::{test_the_kernel_updates_as_the_reference_does.__name__}"
    env = {**os.environ, "NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
    program = (
        "import sys, pytest; from gramvec._native.simd import LANES; "
        "assert LANES == 8; sys.exit(pytest.main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_step_follows_the_numerical_gradient(model, loss):
    # The middle word is predicted from one neighbour, and the last has no line to share.
    offset = 1 if model == "cbow" else -1
    settings = {"recipe": "fasttext", "model": model, "loss": loss, "lr": 0.004}
    trial = Trial([6, 11, -1, 3], **settings, context_weight={offset: 1})
    reference, noise, rate = trial.reference, trial.draws(0)[0].noise[0], settings["lr"] / 2

    def total_loss():
        return reference.loss(reference.vector(11), 6, noise)

    def slopes(table):
        result = np.zeros_like(table)
        for place in np.ndindex(table.shape):
            table[place] += 1e-6
            above = total_loss()
            table[place] -= 1e-6
            result[place] = (above - total_loss()) / 1e-6
        return result

    inputs, contexts = trial.trained()
    stepped = (reference.contexts - contexts) / rate
    np.testing.assert_allclose(stepped, slopes(reference.contexts), atol=2e-3)
    # fastText's step on a term is the gradient for the whole vector: n times the term's own.
    stepped = (reference.inputs - inputs)[11] / rate / len(reference.terms[11])
    np.testing.assert_allclose(stepped, slopes(reference.inputs[11]), atol=2e-4)
    assert np.abs(stepped).max() > 2e-3
    assert trial.stats[0].loss == pytest.approx(total_loss(), rel=1e-3)


def test_terms_of_the_same_words_share_a_row():
    layout = make_layout(VOCABULARY, Subwords(3, 6, 2_000_000), 0)
    assert layout.input_rows < (len(WORDS) + len(layout.buckets)) / 4
    weights = aligned_zeros(layout.all_rows, 32)
    randomize_inputs(weights, layout, 24, seed=3)
    reference = Reference(
        TrainConfig(dim=24).with_defaults(), VOCABULARY, Subwords(3, 6, 2_000_000), layout, weights
    )
    expected = [reference.vector(word) for word in range(len(WORDS))]
    np.testing.assert_allclose(
        np.vstack(list(word_vectors(weights, layout, 24))), expected, atol=1e-7
    )


@pytest.mark.parametrize("noise_uses", [1, 2])
def test_draws_follow_fasttexts_distributions(noise_uses):
    ids = frozen(np.repeat(np.arange(len(WORDS), dtype=np.int32), 20_000))
    draws = make_draws(len(ids), 5)
    sampling = make_sampling_tables(
        keep_probabilities(COUNTS, 3000, 0.01), noise_probabilities(COUNTS), noise_uses
    )
    words, kept = draw(ids, sampling, np.uint64(7), draws)
    assert words == len(ids)
    ratio = 0.01 / (COUNTS / 3000)
    expected = np.minimum(np.sqrt(ratio) + ratio, 1)
    np.testing.assert_allclose(np.bincount(draws.words[:kept]) / 20_000, expected, atol=0.012)
    noise = np.bincount(draws.noise[:kept].ravel()) / (5 * kept)
    np.testing.assert_allclose(noise, np.sqrt(COUNTS) / np.sqrt(COUNTS).sum(), atol=0.002)
    assert (draws.noise[:64] == draws.noise[64:128]).all() == (noise_uses == 2)
    levels = np.histogram(draws.levels[:kept], 5, (0, 1))[0] / kept
    np.testing.assert_allclose(levels, 0.2, atol=0.005)


@given(st.lists(st.booleans(), min_size=1, max_size=300), st.integers(1, 40), st.integers(0, 99))
def test_each_epoch_reads_every_id_once(breaks, chunk_size, seed):
    ids = np.where(breaks, -1, np.arange(len(breaks))).astype(np.int32)
    schedule = Schedule(ids, chunk_size, 2, seed)
    for epoch in range(2):
        steps = range(epoch * schedule.chunks, (epoch + 1) * schedule.chunks)
        assert sorted(np.concatenate([schedule.read(step) for step in steps])) == sorted(ids)


def test_a_step_of_several_chunks_keeps_them_apart():
    schedule = Schedule(np.arange(1000, dtype=np.int32), 10, 1, 0, chunks_per_step=8)
    steps = [schedule.read(step) for step in range(schedule.steps)]
    assert sorted(np.concatenate([ids[ids >= 0] for ids in steps])) == list(range(1000))
    assert np.flatnonzero(steps[0] < 0).tolist() == list(range(10, 87, 11))
    assert np.ptp(steps[0]) > 500


@given(st.lists(st.integers(-1, 70_000), min_size=3, max_size=200), st.integers(1, 20))
def test_a_file_is_read_as_an_array_is(tmp_path_factory, values, chunk_size):
    ids, path = np.array(values, np.int32), tmp_path_factory.getbasetemp() / "ids"
    ids.tofile(path)
    sources = ids[1:-1], IdFile(path, 1, len(ids) - 1)
    array, file = (Schedule(each, chunk_size, 1, 0, chunks_per_step=3) for each in sources)
    for step in range(array.steps):
        np.testing.assert_array_equal(file.read(step), array.read(step))


def test_short_lines_are_never_cut():
    ids = np.tile(np.array([1, 2, 3, 4, -1], np.int32), 100)
    schedule = Schedule(ids, 13, 1, 0)
    for step in range(schedule.steps):
        words = schedule.read(step)[schedule.read(step) >= 0]
        assert words.tolist() == [1, 2, 3, 4] * (len(words) // 4)


def rounded(deltas):
    """Each row on the nearest of 255 even steps, of which the outermost is its largest value."""
    steps = np.abs(deltas).max(axis=1, keepdims=True) / 127
    return np.rint(deltas / np.where(steps > 0, steps, 1)) * steps


def changes_from_zero(table):
    return take_deltas(np.float32(table), np.zeros(table.shape, np.float32), table.shape[1])


def test_taking_changes_finds_the_changed_rows_and_undoes_them():
    chance = np.random.default_rng(0)
    base = chance.standard_normal((30, 16), np.float32)
    working = base.copy()
    working[2, :10] += chance.standard_normal(10, np.float32)
    working[29, 9] -= 1e-3
    expected = base + rounded(working - base)
    changes = take_deltas(working, base, 10)
    assert changes.rows.tolist() == [2, 29]
    np.testing.assert_array_equal(working, base)
    apply_deltas(working, changes)
    np.testing.assert_allclose(working, expected, atol=1e-6)


def test_a_row_that_diverged_counts_as_changed():
    assert changes_from_zero(np.array([[0.0, 0.0], [0.0, np.nan]])).rows.tolist() == [1]


@pytest.mark.parametrize("size", [1e-44, 1e-35, 1e-20, 1e15])
def test_changes_of_any_size_merge_without_overflow(size):
    table, merged = size * np.array([[1.0, -1.0, 0.0]]), np.zeros((1, 3), np.float32)
    apply_deltas(merged, merge_deltas([changes_from_zero(table)] * 2))
    np.testing.assert_allclose(merged, table, rtol=1e-3, atol=1e-30)


def test_merging_is_the_adaptive_sum_in_order():
    chance = np.random.default_rng(0)
    tables = chance.normal(0.5, 1, (4, 40, 10)) * (chance.random((4, 40, 1)) < 0.5)
    expected = np.zeros((40, 10))
    for table in map(rounded, tables):
        for row, (a, b) in enumerate(zip(expected.copy(), table, strict=True)):
            both = a.any() and b.any()
            of_a, of_b = (1 - a @ b / (2 * each @ each) if both else 1 for each in (a, b))
            expected[row] = of_a * a + of_b * b

    merged = np.zeros((40, 10), np.float32)
    for parts in zip(*(changes_from_zero(table).split(50, 40) for table in tables), strict=True):
        apply_deltas(merged, merge_deltas(parts))
    np.testing.assert_allclose(merged, rounded(expected), atol=1e-5)
