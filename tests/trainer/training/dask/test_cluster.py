import dataclasses
import gzip
import signal
import subprocess
import zipfile

import dask
import fsspec
import numpy as np
import pytest

from benchmarks.dask_cluster import DaskCluster, free_port
from gramvec import InputError, ResourceError
from gramvec_trainer import TrainConfig, TrainingDiverged, TrainingInterrupted, train
from gramvec_trainer._training.dask import backend, connection, tasks
from gramvec_trainer._training.dask.files import RemoteFile, cut_files, read_parts
from gramvec_trainer._training.engines.replicas import Round
from tests.helpers import TOPIC_WORDS, gramvec_command, topic_lines, wait_until

CONFIG = TrainConfig(dim=24, sample=0, buckets=20_000, epochs=2, replicas=3, rounds=6)
LOCAL = dataclasses.replace(CONFIG, deterministic=True)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


@pytest.fixture(scope="module")
def local_model(tmp_path_factory, topic_corpus):
    return train(topic_corpus, tmp_path_factory.mktemp("local") / "model", LOCAL)


def test_a_cluster_makes_the_same_model_as_local_replicas(
    cluster, topic_corpus, local_model, tmp_path
):
    events = []
    model = train(
        topic_corpus, tmp_path / "m", CONFIG, scheduler=cluster.client, progress=events.append
    )
    assert model.fingerprint == local_model.fingerprint
    last = [event for event in events if event.stage == "training"][-1]
    assert last.done == last.total == 2 * 18_000
    assert 0 < last.loss < 6 * np.log(2)
    assert model.info()["training"]["merged_bytes_per_round"] > 0
    assert cluster.client.status == "running"
    wait_until(lambda: not any(cluster.client.has_what().values()))


def test_only_changed_rows_are_sent(cluster, tmp_path):
    # Each pair of words has a line to itself, so a round touches a small part of the table.
    corpus = tmp_path / "pairs.txt"
    corpus.write_text("".join(f"a{n} b{n}\n" for n in range(4000)))
    config = TrainConfig(dim=24, maxn=0, min_count=1, sample=0, epochs=1, negatives=1, rounds=16)
    model = train(corpus, tmp_path / "m", config, scheduler=cluster.address)
    all_rows_bytes = 2 * 8000 * (24 + 8)
    assert 0 < model.info()["training"]["merged_bytes_per_round"] < all_rows_bytes / 4


def test_workers_read_folders_compressed_files_and_urls(cluster, local_model, tmp_path):
    lines = topic_lines()
    folder = tmp_path / "corpus"
    folder.mkdir()
    (folder / "a.txt").write_text("\r\n".join(lines[:900]), encoding="utf-8-sig")
    (folder / "b.gz").write_bytes(gzip.compress("\n".join(lines[900:1200]).encode()))
    (folder / ".hidden").write_text("stray " * 50)
    with zipfile.ZipFile(tmp_path / "rest.zip", "w") as archive:
        archive.writestr("c.txt", "\n".join(lines[1200:]))
    corpus = [str(folder), f"zip://c.txt::file://{tmp_path}/rest.zip"]
    model = train(corpus, tmp_path / "m", CONFIG, scheduler=cluster.client)
    assert model.fingerprint == local_model.fingerprint


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
@pytest.mark.parametrize("readers", [1, 2, 7, 500])
def test_parts_hold_each_line_once(tmp_path, encoding, readers):
    lines = ["東京 へ 行く", "x " * 90 + "y", "a", "表 b"] * 5
    path = tmp_path / "text"
    path.write_text("\n".join(lines), encoding=encoding)
    runs = cut_files(
        [RemoteFile(str(path), path.stat().st_size)], readers, TrainConfig(encoding=encoding)
    )
    config = TrainConfig(encoding=encoding)
    text = "".join(piece for parts in runs for piece in read_parts(parts, config))
    assert [line for line in text.split("\n") if line] == lines
    assert (len(runs) > 1) == (readers > 1 and encoding == "utf-8")


def test_a_model_trains_further_on_a_cluster(cluster, model_path, tmp_path):
    corpus = tmp_path / "new.txt"
    corpus.write_text("ramen sushi noodle dinner\n" * 300)
    there = train(corpus, tmp_path / "a", CONFIG, from_model=model_path, scheduler=cluster.client)
    here = train(corpus, tmp_path / "b", LOCAL, from_model=model_path)
    assert "ramen" in there
    assert there.fingerprint == here.fingerprint


def test_a_killed_client_resumes(cluster, topic_corpus, tmp_path):
    output = tmp_path / "m"
    command = gramvec_command(
        *("train", topic_corpus, "-o", output, "--scheduler", cluster.address),
        *("--dim", 24, "--sample", 0, "--buckets", 20_000, "--replicas", 3, "--rounds", 6),
        *("--epochs", 4, "--checkpoint-seconds", 0.01),
    )
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as client:
        wait_until(lambda: (tmp_path / "m.checkpoint").exists() or client.poll() is not None)
        client.kill()
    assert client.returncode == -signal.SIGKILL
    config, events = dataclasses.replace(CONFIG, epochs=4), []
    resumed = train(
        topic_corpus, output, config, scheduler=cluster.client, resume=True, progress=events.append
    )
    assert next(event for event in events if event.stage == "training").done > 0
    unbroken = train(topic_corpus, tmp_path / "unbroken", dataclasses.replace(LOCAL, epochs=4))
    assert resumed.fingerprint == unbroken.fingerprint


def test_an_interrupted_job_goes_on_with_other_workers(
    cluster, topic_corpus, tmp_path, monkeypatch
):
    def interrupt(event):
        if event.stage == "training" and event.done > 0.3 * event.total:
            signal.raise_signal(signal.SIGINT)

    output, config = tmp_path / "m", dataclasses.replace(CONFIG, replicas=None, epochs=8)
    with pytest.raises(TrainingInterrupted, match="`resume=True`"):
        train(topic_corpus, output, config, scheduler=cluster.client, progress=interrupt)
    wait_until(lambda: not any(cluster.client.has_what().values()))

    with DaskCluster(tmp_path, workers=0) as other:
        with monkeypatch.context() as hurried, pytest.raises(ResourceError, match="no Dask worker"):
            hurried.setattr(tasks, "_FIRST_WORKER_SECONDS", 0.2)
            train(topic_corpus, output, config, scheduler=other.client, resume=True)
        # The job starts before this worker has joined. Each of two replicas gets two threads.
        other.add_worker(threads=4)
        model = train(topic_corpus, output, config, scheduler=other.client, resume=True)
    assert (model.info()["settings"]["replicas"], model.info()["training"]["workers"]) == (2, 1)
    assert {each.word for each in model.neighbors("sushi", k=5)} <= set(TOPIC_WORDS["food"])


def test_workers_must_see_the_same_files(cluster, tmp_path):
    def write(text):
        fsspec.filesystem("memory").pipe("/text", text)

    for lines, address in enumerate(cluster.client.nthreads(), 100):
        cluster.client.run(write, b"a b c\n" * lines, workers=[address])
    with pytest.raises(InputError, match="see different corpus files"):
        train("memory://text", tmp_path / "m", CONFIG, scheduler=cluster.client)


def test_errors_on_workers_reach_the_user(cluster, topic_corpus, tmp_path):
    def attempt(corpus, config=CONFIG):
        train(corpus, tmp_path / "m", config, scheduler=cluster.client)

    with pytest.raises(InputError, match=r"worker tcp://127\.0\.0\.1.* cannot read .*absent\.txt"):
        attempt(tmp_path / "absent.txt")
    with pytest.raises(InputError, match="paths or URLs"):
        attempt(["some text", "more text"])
    with pytest.raises(InputError, match="no word reaches `min_count=1000000`"):
        attempt(topic_corpus, dataclasses.replace(CONFIG, min_count=10**6))
    (tmp_path / "empty.txt").touch()
    with pytest.raises(InputError, match="empty"):
        attempt(tmp_path / "empty.txt")
    with pytest.raises(TrainingDiverged):
        attempt(topic_corpus, dataclasses.replace(CONFIG, lr=50))
    assert not (tmp_path / "m").exists()


def test_an_unreachable_scheduler_is_named(topic_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.5)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(ResourceError, match=f"cannot reach a Dask scheduler at {address}"):
        train(topic_corpus, tmp_path / "m", CONFIG, scheduler=address)


def test_missing_certificates_are_named(topic_corpus, tmp_path):
    def attempt():
        train(topic_corpus, tmp_path / "m", CONFIG, scheduler=f"tls://127.0.0.1:{free_port()}")

    with pytest.raises(InputError, match="needs certificates"):
        attempt()
    files = {"ca-file": "ca.pem", "client.cert": "client.pem"}
    with (
        dask.config.set(
            {f"distributed.comm.tls.{key}": str(tmp_path / files[key]) for key in files}
        ),
        pytest.raises(InputError, match=r"cannot load .*ca\.pem.*client\.pem.*No such file"),
    ):
        attempt()


def test_a_killed_worker_costs_one_round_at_most(topic_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(backend, "token_hex", lambda _: "fixed")
    config = dataclasses.replace(CONFIG, epochs=4)
    with DaskCluster(tmp_path) as cluster:

        def kill_once(event):
            if event.stage == "training" and event.done > 0.6 * event.total:
                cluster.workers[0].kill()

        model = train(
            topic_corpus, tmp_path / "m", config, scheduler=cluster.client, progress=kill_once
        )
        assert len(cluster.client.nthreads()) == 1
        events = cluster.client.get_events("gramvec-fixed")
        reports = [message["stats"][0] for _, message in events if "stats" in message]

        cluster.add_worker(env={"PYTHONPATH": str(_other_gramvec(tmp_path))})
        cluster.client.wait_for_workers(2, timeout=90)
        with pytest.raises(InputError, match=r"worker .* has gramvec 0\.0\.1, but this is"):
            train(topic_corpus, tmp_path / "other", config, scheduler=cluster.client)

    unbroken = train(topic_corpus, tmp_path / "unbroken", dataclasses.replace(LOCAL, epochs=4))
    assert model.fingerprint == unbroken.fingerprint
    words, longest_round = 4 * 18_000, 1 - Round(23, 24).share_before
    assert 0.9 * words < sum(reports) <= words + 1.2 * words * longest_round


def _other_gramvec(folder):
    (folder / "older").mkdir()
    (folder / "older" / "gramvec.py").write_text('__version__ = "0.0.1"\n')
    return folder / "older"
