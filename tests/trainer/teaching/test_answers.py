"""The teacher's work is done once."""

import signal

import numpy as np
import pytest

import gramvec
from gramvec_trainer import TrainingInterrupted, teach
from tests.helpers import topic_lines, topic_teacher

LINES = topic_lines(1200)
# These show that the teacher is still the same.
ASKED_AGAIN = 8


class Recorder:
    """Notes what it has answered, and sends a signal once that is over `most` texts."""

    def __init__(self, most=np.inf, signal_number=signal.SIGINT, encode=topic_teacher):
        self.texts, self._most, self._signal, self._encode = [], most, signal_number, encode

    def encode(self, texts):
        if len(self.texts) > self._most:
            signal.raise_signal(self._signal)
        self.texts += texts
        return self._encode(texts)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return teach(None, tmp_path_factory.mktemp("models") / "m", teacher=topic_teacher, corpus=LINES)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_goes_on_and_ends_the_same(undisturbed, tmp_path, signal_number):
    first, second = Recorder(500, signal_number), Recorder()
    with pytest.raises(TrainingInterrupted, match="answers are kept in") as stopped:
        teach(None, tmp_path / "m", teacher=first, corpus=LINES)
    assert stopped.value.signal_number == signal_number
    assert [path.name for path in tmp_path.iterdir()] == [".m.teaching"]

    model = teach(None, tmp_path / "m", teacher=second, corpus=LINES)
    assert len(set(first.texts) & set(second.texts)) == ASKED_AGAIN
    assert model.fingerprint == undisturbed.fingerprint
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_cache_serves_other_runs_until_the_teacher_changes(undisturbed, tmp_path):
    def run(teacher, **options):
        options |= {"corpus": LINES, "cache": tmp_path / "cache", "force": True}
        return teach(None, tmp_path / "m", teacher=teacher, **options)

    run(Recorder(encode=lambda texts: -topic_teacher(texts)))
    assert run(Recorder()).fingerprint == undisturbed.fingerprint
    run(again := Recorder(), dim=8, max_spans=100)
    assert len(again.texts) == ASKED_AGAIN

    [file] = (tmp_path / "cache").iterdir()
    for damaged in (file.read_bytes().replace(b"TABLE", b"T\xffBLE"), b"not a database" * 100):
        file.write_bytes(damaged)
        with pytest.raises(gramvec.InputError, match=r"is damaged .* delete it"):
            run(Recorder())


def test_progress_counts_the_teachers_texts_which_come_in_order_of_length(tmp_path):
    events, teacher = [], Recorder()
    teach(None, tmp_path / "m", teacher=teacher, corpus=LINES, progress=events.append)
    spans = [(event.done, event.total) for event in events if event.unit == "spans"]
    assert spans == [(0, 1200), (512, 1200), (1024, 1200), (1200, 1200)]
    first, second = teacher.texts[-1200:][:512], teacher.texts[-1200:][512:]
    assert min(map(len, first)) >= max(map(len, second))


def test_two_functions_of_one_name_never_mix_their_answers(tmp_path):
    options = {"corpus": LINES, "cache": tmp_path / "cache"}

    def start_another(texts):
        return teach(None, tmp_path / "b", teacher=Recorder(), **options)

    with pytest.raises(gramvec.ResourceError, match="another run is using the `cache`"):
        teach(None, tmp_path / "a", teacher=Recorder(encode=start_another), **options)


def test_a_cache_inside_the_corpus_is_not_read_and_a_changed_byte_is_noticed(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "lines.txt").write_text("\n".join(LINES))
    options = {"corpus": corpus, "cache": corpus / "cache", "force": True}
    first = teach(None, tmp_path / "m", teacher=Recorder(), **options)

    [file] = (corpus / "cache").iterdir()
    answer = gramvec.unit(topic_teacher(["whale"]))[0].astype("<f2").tobytes()
    stored = bytearray(file.read_bytes())
    stored[stored.index(answer) + 1] ^= 0x80
    file.write_bytes(stored)
    with pytest.warns(UserWarning, match="damaged answer"):
        second = teach(None, tmp_path / "m", teacher=(again := Recorder()), **options)
    assert again.texts[ASKED_AGAIN:] == ["whale"]
    assert first.fingerprint == second.fingerprint
