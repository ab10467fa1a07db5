"""What a run says about its corpus, and the corpora that it will not learn from."""

import tracemalloc

import pytest

from gramvec import InputError
from gramvec_trainer import TrainConfig, train
from tests.helpers import TOPIC_WORDS, run_gramvec, topic_lines

SMALL = {"dim": 24, "sample": 0, "threads": 1, "min_count": 5}
WORD_LIST = TOPIC_WORDS["food"] * 500


@pytest.mark.parametrize("lines", [WORD_LIST, [*WORD_LIST, "sushi noodle"]])
def test_a_list_of_words_is_refused(lines, tmp_path):
    with pytest.raises(InputError, match=r"nothing would be learnt.*sentence"):
        train(lines, tmp_path / "m", TrainConfig(**SMALL))
    assert not list(tmp_path.iterdir())


def test_a_corpus_of_mostly_lone_words_is_pointed_out(tmp_path):
    with pytest.warns(UserWarning, match="little will be learnt: only 1,096 of .* 11,196 words"):
        train(WORD_LIST + topic_lines(100), tmp_path / "m", TrainConfig(**SMALL, epochs=1))


def test_the_summary_shows_what_was_read_and_each_epochs_loss(tmp_path):
    corpus = tmp_path / "corpus.txt"
    rare = [f"the the r{number}x" for number in range(1500)]
    corpus.write_text("\n".join(map(" ".join, zip(topic_lines(), rare, strict=True))))
    flags = ["--dim", 24, "--epochs", 3, "--min-count", 5, "--sample", 0]
    printed = run_gramvec("train", corpus, "-o", tmp_path / "m", *flags).stdout
    rows = {line[:13].strip(): line[13:].split() for line in printed.splitlines()}
    assert rows["most frequent"][0] == "the"
    assert "93.3%" in rows["corpus"]
    first, _, last = map(float, rows["loss by epoch"])
    assert first > last > 0


def test_memory_follows_the_buckets_that_are_used(topic_corpus, tmp_path):
    train(topic_corpus, tmp_path / "compiled", TrainConfig(**SMALL, epochs=1))
    tracemalloc.start()
    try:
        train(topic_corpus, tmp_path / "m", TrainConfig(**SMALL, epochs=1, buckets=200_000_000))
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()


def test_a_tiny_corpus_has_a_loss_for_every_epoch(tmp_path):
    model = train(topic_lines(30), tmp_path / "m", TrainConfig(dim=24, threads=1))
    losses = model.info()["training"]["epoch_losses"]
    assert len(losses) == 100 and None not in losses
