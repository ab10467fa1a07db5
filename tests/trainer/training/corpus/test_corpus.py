"""Counting and encoding, against a plain Python reference."""

import itertools
import random
import resource
import tempfile
import threading
import tracemalloc
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from gramvec import InputError
from gramvec._base.progress import silent
from gramvec._tables.counting import LINE_BREAK, WordCounter, hash_tokens
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import TrainConfig
from gramvec_trainer._training.corpus import segmenting, spilling
from gramvec_trainer._training.corpus.encoding import IDS_FILE, encode_corpus
from tests.helpers import syllable_words, topic_lines

JAPANESE = "京都には古い寺がたくさんあり、春になると多くの人が桜を見に訪れる。"
JAPANESE_WORDS = "京都 に は 古い 寺 が たくさん あり 、 春 に なる と 多く の 人 が 訪れる 。"


@pytest.fixture
def encode(tmp_path):
    def run(corpus, threads=2, progress=silent, base=None, grow=True, **settings):
        config = TrainConfig(**{"min_count": 1, **settings})
        scratch = Path(tempfile.mkdtemp(dir=tmp_path))
        return with_ids(
            encode_corpus(corpus, config, scratch, threads, progress, base, grow), scratch
        )

    return run


def with_ids(encoded, scratch):
    return SimpleNamespace(**encoded._asdict(), ids_path=Path(scratch, IDS_FILE))


def counts_of(encoded):
    return list(zip(encoded.vocabulary, encoded.vocabulary.counts.tolist(), strict=True))


def lines_of(encoded):
    ids = np.fromfile(encoded.ids_path, "<i4").tolist()
    assert (len(ids), len(ids) - ids.count(LINE_BREAK)) == (encoded.length, encoded.words)
    words = ["\n" if id_ == LINE_BREAK else encoded.vocabulary[id_] for id_ in ids]
    return [line.split() for line in " ".join(words).split("\n")]


def assert_matches_reference(encoded, lines, min_count):
    lines = [line.split() for line in lines]
    counts = Counter(itertools.chain(*lines))
    kept = [(word, count) for word, count in counts.items() if count >= min_count]
    assert counts_of(encoded) == sorted(kept, key=lambda entry: (-entry[1], entry[0].encode()))
    lines_kept = [[word for word in line if counts[word] >= min_count] for line in lines]
    assert lines_of(encoded) == list(filter(None, lines_kept))
    assert encoded.tokens == counts.total()
    assert encoded.summary["lines"] == sum(map(bool, lines))
    assert encoded.summary["rare_tokens"] == encoded.tokens - encoded.words


@given(st.text("abé語 \t\n"), st.integers(1, 3), st.sampled_from([1, 3]))
def test_counts_and_ids_equal_the_reference(text, min_count, threads):
    text += "\nx y x y x y\n"
    config = TrainConfig(min_count=min_count, tokenizer="whitespace")
    with tempfile.TemporaryDirectory() as scratch:
        encoded = with_ids(encode_corpus([text], config, Path(scratch), threads, silent), scratch)
        assert_matches_reference(encoded, text.split("\n"), min_count)


def test_counts_stay_exact_when_the_table_spills(encode, monkeypatch):
    chance, words = random.Random(0), syllable_words(3000)
    lines = [" ".join(chance.choices(words, k=chance.randrange(200))) for _ in range(100)]
    unspilled = encode(lines, min_count=4)
    monkeypatch.setattr(segmenting, "BLOCK_CHARACTERS", 500)
    monkeypatch.setattr(spilling, "SEGMENT_WORDS", 700)
    events = []
    spilled = encode(lines, min_count=4, progress=events.append)
    assert sum(event.stage == "counting" for event in events) == spilling.PARTITIONS
    assert_matches_reference(spilled, lines, 4)
    assert spilled.digest == unspilled.digest
    assert list(spilled.ids_path.parent.iterdir()) == [spilled.ids_path]


def test_the_minimum_count_follows_from_the_number_of_tokens(encode):
    lines = ["a a a b b", "c"]
    assert list(encode(lines, min_count=None).vocabulary) == ["a", "b"]
    assert list(encode([*lines, "d " * 400_000], min_count=None).vocabulary) == ["d", "a"]


def test_words_with_one_hash_are_told_apart_by_every_byte():
    words = [b"x" * size for size in range(1, 27)]
    words += [word[:at] + b"\1" + word[at + 1 :] for word in words for at in range(len(word))]
    tokens = hash_tokens(b" ".join(words * 2))
    tokens.hashes[:] = 2**64 - 1
    assert WordCounter().add_tokens(tokens).tolist() == [*range(len(words))] * 2


def test_a_hash_does_not_depend_on_what_follows_the_word():
    for size in range(1, 20):
        word = "é語abcdefghijklmnop".encode()[:size]
        assert len({hash_tokens(word + rest).hashes[0] for rest in (b"", b" a", b" b" * 9)}) == 1


def test_whitespace_splits_at_fasttexts_seven_bytes_only(encode):
    encoded = encode(["A\0b\vc\fd\re\tf g\u00a0h,\x1ci"], tokenizer="whitespace")
    assert list(encoded.vocabulary) == ["A", "b", "c", "d", "e", "f", "g\u00a0h,\x1ci"]


def test_the_digest_tells_reordered_text(encode):
    assert encode(["a b", "c d"]).digest == encode(["A b", "", "c, d"]).digest
    assert len({encode(lines).digest for lines in (["a b c"], ["a c b"], ["a b", "c"])}) == 3


@pytest.mark.parametrize("gap", [" ", ",", "\u3000"])
def test_one_long_line_is_read_whole_in_bounded_memory(encode, tmp_path, gap):
    repeats = 100_000_000 // 40 if gap == " " else 20_000
    path = tmp_path / "line.txt"
    path.write_text(f"internationalisation{gap}characteristically{gap}" * repeats, "utf-8")
    encode(["compile the kernels fïrst"])
    tracemalloc.start()
    try:
        encoded = encode(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        path.unlink()
    assert counts_of(encoded) == [
        ("characteristically", repeats),
        ("internationalisation", repeats),
    ]
    assert encoded.length == encoded.words == 2 * repeats
    assert peak < 40e6


@given(st.text("ab, \n", max_size=200), st.integers(1, 50))
def test_a_long_line_is_cut_in_the_same_places_however_it_arrives(text, size):
    tokenizer = get_tokenizer("unicode")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segmenting, "BLOCK_CHARACTERS", 8)
        pieces = [text[start : start + size] for start in range(0, len(text), size)]
        blocks = list(segmenting.text_blocks(pieces, tokenizer))
        assert blocks == list(segmenting.text_blocks([text], tokenizer))
    assert "".join(blocks) == text
    assert all(0 < len(block) <= 8 for block in blocks)


def test_overlong_tokens_are_dropped_and_counted(encode):
    encoded = encode([f"a {'x' * 2000} b {'한' * 256} {'é' * 257}"] * 6)
    assert list(encoded.vocabulary) == ["a", "b", "한" * 256]
    assert (encoded.summary["long_tokens_dropped"], encoded.tokens) == (12, 30)
    assert list(encode([f"a {'x' * 400_001} b"]).vocabulary) == ["a", "b"]


def test_a_base_vocabulary_keeps_its_words_and_gains_counts(encode):
    base = Vocabulary.build([b"old", b"gone", b"seen"], np.array([9, 2, 1]))
    encoded = encode(["new new new old seen rare"], base=base, min_count=3)
    assert counts_of(encoded) == [("old", 10), ("new", 3), ("gone", 2), ("seen", 2)]
    assert lines_of(encoded) == [["new", "new", "new", "old", "seen"]]


def test_a_fixed_vocabulary_is_left_as_it_is(encode):
    base = Vocabulary.build([b"old", b"seen"], np.array([9, 1]))
    encoded = encode(["new", "seen new old", "new", "old"], base=base, grow=False)
    assert encoded.vocabulary is base
    assert lines_of(encoded) == [["seen", "old"], ["old"]]
    with pytest.raises(InputError, match="no word of the corpus is in the model's vocabulary"):
        encode(["new words"], base=base, grow=False)


def test_unsegmented_japanese_names_the_tokenizer(encode):
    for lines in ([JAPANESE] * 9, [JAPANESE[:15] * 100], ["京都の天気予報", "奈良の鹿と大仏"]):
        with pytest.raises(InputError, match="`tokenizer='words'`"):
            encode(lines, tokenizer="unicode")


def test_segmented_japanese_and_english_with_some_japanese_pass(encode):
    assert "京都" in encode([JAPANESE_WORDS] * 9, tokenizer="unicode").vocabulary
    assert "sushi" in encode([JAPANESE] * 20 + topic_lines(100), tokenizer="unicode").vocabulary


def test_sudachi_gives_the_same_ids_on_any_number_of_threads(encode, monkeypatch):
    monkeypatch.setattr(segmenting, "BLOCK_CHARACTERS", 300)
    lines = [JAPANESE * (number % 15) for number in range(60)]
    digests = {encode(lines, threads, tokenizer="sudachi").digest for threads in (1, 2, 5)}
    assert len(digests) == 1


def test_a_japanese_line_over_sudachis_limit_is_encoded_whole(encode):
    repeated = encode(["京都の寺を見る。" * 20_000], tokenizer="sudachi")
    assert dict(counts_of(repeated))["京都"] == 20_000
    assert repeated.length == repeated.words == 5 * 20_000


def test_an_interrupt_stops_the_threads_and_leaves_nothing(encode, tmp_path):
    def endless():
        yield from itertools.islice(itertools.cycle(topic_lines()), 30_000)
        raise KeyboardInterrupt

    threads_before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        encode(endless())
    assert set(threading.enumerate()) <= threads_before
    assert not list(tmp_path.glob("*/*"))


def test_a_disk_that_takes_no_more_is_a_clear_error(encode):
    encode(["compile the kernels first"])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write .* free some space"):
            encode(topic_lines())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
