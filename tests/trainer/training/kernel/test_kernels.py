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
from gramvec_trainer import TrainConfig
from gramvec_trainer._training.engines.deltas import apply_deltas, merge_deltas, take_deltas
from gramvec_trainer._training.engines.learner import Learner
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.schedule import IdFile, Schedule
from gramvec_trainer._training.kernel.draws import draw, make_draws, make_sampling_tables
from gramvec_trainer._training.table.layout import make_layout
from gramvec_trainer._training.table.weights import initial_weights, word_vectors
from tests.trainer.training.reference import Reference, unshared

WORDS = "the there these aaaa aaaaa cat cats 日本 日本語 café x walking walked talking".split()  # noqa: SIM905
COUNTS = np.array([900, 400, 300, 150, 90, 80, 50, 40, 30, 20, 10, 7, 5, 5])
VOCABULARY = Vocabulary.build([word.encode() for word in WORDS], COUNTS)
# Few buckets, so that some collide.
SUBWORDS = Subwords(3, 6, 300)
LOSSES = ["ns", "hs", "nce", "sampled-softmax", "softmax"]


class Trial:
    """The kernel and the reference, from the same random weights and with the same draws."""

    def __init__(self, ids, threads=1, vocabulary=VOCABULARY, **settings):
        config = TrainConfig(**{"dim": 24, "sample": 0, "epochs": 1, **settings}).with_defaults()
        self.dim, self.rate = config.dim, config.lr / 2  # The only step is halfway through.
        self.layout = make_layout(vocabulary, SUBWORDS, config.whole_words)
        self.weights = initial_weights(self.layout, config.dim, seed=0)
        shape = (len(self.weights), config.dim)
        # The reference holds the decayed weights themselves. Three quarters of the rate are spent.
        self.scale = np.exp(-0.75 * config.decay)
        values = np.random.default_rng(1).normal(0, 2 / config.dim**0.5, shape)
        self.weights[:, : config.dim] = values / self.scale
        decayed = self.scale * self.weights
        self.reference = Reference(config, vocabulary, SUBWORDS, self.layout, decayed)

        counts = vocabulary.counts
        plan = TrainingPlan.prepare(config, self.layout, counts, int(counts.sum()))
        ids = frozen(np.array(ids, np.int32))
        schedule = Schedule(ids, len(ids), 1, config.seed)
        self.draws = make_draws(len(ids), plan.network.objective.negatives)
        _, self.count = draw(ids, plan.sampling, np.uint64(schedule.seed_of(0)), self.draws)
        self.plan = plan.shared_by(threads, schedule)
        self.stats = Learner(self.plan, self.weights).run(schedule, 0)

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
    trial = Trial(some_ids(), **settings)
    before = trial.reference.contexts.copy()
    trial.reference.train(trial.draws, trial.count, trial.rate)
    inputs, contexts = trial.trained()
    assert np.abs(contexts - before).max() > 0.01
    np.testing.assert_allclose(inputs, trial.reference.inputs, atol=2e-5)
    np.testing.assert_allclose(contexts, trial.reference.contexts, atol=2e-5)
    assert not trial.weights[:, trial.dim :].any()


def trial_on_threads(threads, **settings):
    """With words that are busy enough to be copied, and n-grams that are too busy."""
    stems = "walk talk jump call look turn lift pull push kick fill melt".split()  # noqa: SIM905
    words = [f"{stem}{ending}".encode() for stem in stems for ending in ("", "s", "ed", "ing")]
    vocabulary = Vocabulary.build(words, np.full(len(words), 10))
    ids = np.random.default_rng(2).integers(-1, len(words), 1500)
    return Trial(ids, threads, vocabulary, lr=0.005, **settings)


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_copies_of_hot_rows_are_merged_without_losing_another_threads_changes(model):
    trial = trial_on_threads(2, model=model)
    hot = trial.plan.network.hot
    assert 0 < hot.due[0] < len(hot.rows) < trial.layout.input_rows
    trial.reference.train(trial.draws, trial.count, trial.rate)
    np.testing.assert_allclose(trial.trained()[0], trial.reference.inputs, atol=1e-4)

    learner = Learner(trial.plan, trial.weights)
    trial.weights[hot.rows, : trial.dim] += 1
    expected = trial.weights.copy()
    learner.run(Schedule(frozen(np.zeros(1, np.int32)), 1, 1, 0), 0)
    np.testing.assert_array_equal(trial.weights, expected)
    np.testing.assert_array_equal(learner._window.copies.values, expected[hot.rows])


def test_many_threads_copy_no_rows():
    assert not len(trial_on_threads(64).plan.network.hot.rows)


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
    reference = trial.reference

    def total_loss():
        return reference.loss(reference.vector(11), 6, trial.draws.noise[0])

    def slopes(table):
        result = np.zeros_like(table)
        for place in np.ndindex(table.shape):
            table[place] += 1e-6
            above = total_loss()
            table[place] -= 1e-6
            result[place] = (above - total_loss()) / 1e-6
        return result

    inputs, contexts = trial.trained()
    stepped = (reference.contexts - contexts) / trial.rate
    np.testing.assert_allclose(stepped, slopes(reference.contexts), atol=2e-3)
    # fastText's step on a term is the gradient for the whole vector: n times the term's own.
    stepped = (reference.inputs - inputs)[11] / trial.rate / len(reference.terms[11])
    np.testing.assert_allclose(stepped, slopes(reference.inputs[11]), atol=2e-4)
    assert np.abs(stepped).max() > 2e-3
    assert trial.stats.loss == pytest.approx(total_loss(), rel=1e-3)


def test_terms_of_the_same_words_share_a_row():
    layout = make_layout(VOCABULARY, Subwords(3, 6, 2_000_000), 0)
    assert layout.input_rows < (len(WORDS) + len(layout.buckets)) / 4
    weights = initial_weights(layout, 24, seed=3)
    reference = Reference(
        TrainConfig(dim=24).with_defaults(), VOCABULARY, Subwords(3, 6, 2_000_000), layout, weights
    )
    expected = [reference.vector(word) for word in range(len(WORDS))]
    np.testing.assert_allclose(
        np.vstack(list(word_vectors(weights, layout, 24))), expected, atol=1e-7
    )


def test_draws_follow_fasttexts_distributions():
    ids = frozen(np.repeat(np.arange(len(WORDS), dtype=np.int32), 20_000))
    draws = make_draws(len(ids), 5)
    words, kept = draw(ids, make_sampling_tables(COUNTS, 3000, 0.01), np.uint64(7), draws)
    assert words == len(ids)
    ratio = 0.01 / (COUNTS / 3000)
    expected = np.minimum(np.sqrt(ratio) + ratio, 1)
    np.testing.assert_allclose(np.bincount(draws.words[:kept]) / 20_000, expected, atol=0.012)
    noise = np.bincount(draws.noise[:kept].ravel()) / (5 * kept)
    np.testing.assert_allclose(noise, np.sqrt(COUNTS) / np.sqrt(COUNTS).sum(), atol=0.002)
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
