import dataclasses
import os
import zipfile

import pytest

from benchmarks.dask_cluster import DaskCluster
from gramvec import InputError
from gramvec_trainer import TrainConfig, train
from gramvec_trainer._dask.files import cut_files, list_files, read_parts
from tests.helpers import topic_lines

CONFIG = TrainConfig(dim=24, sample=0, buckets=20_000, epochs=2, replicas=8, rounds=6)
LOCAL = dataclasses.replace(CONFIG, deterministic=True)
JAPANESE = "京都には古い寺がたくさんある。\n"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


def lines_at(url):
    [parts] = cut_files(list_files([url]), 1, "utf-8")
    return "".join(read_parts(parts, CONFIG)).split()


def test_linked_folders_are_read(tmp_path):
    for name in ("corpus", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(name)
    (tmp_path / "corpus" / "more").symlink_to(tmp_path / "elsewhere")
    assert lines_at(str(tmp_path / "corpus")) == ["corpus", "elsewhere"]


def test_a_pattern_inside_an_archive_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("b.txt", "a.txt", "c.md"):
            archive.writestr(name, name)
    assert lines_at(f"zip://*.txt::file://{tmp_path}/all.zip") == ["a.txt", "b.txt"]


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "size" in list_files([str(tmp_path / "pipe")])


def test_the_corpus_is_judged_as_a_whole(cluster, tmp_path):
    corpus, english = tmp_path / "mixed.txt", "\n".join(topic_lines()) + "\n"
    corpus.write_text(english + JAPANESE * (len(english) // 3 // len(JAPANESE.encode())))
    there = train(corpus, tmp_path / "there", CONFIG, scheduler=cluster.client)
    assert there.fingerprint == train(corpus, tmp_path / "here", LOCAL).fingerprint

    for text, cause in ((JAPANESE, "is Japanese without spaces"), ("x" * 300 + "\n", "over 256")):
        corpus.write_text(text * 50)
        with pytest.raises(InputError, match=cause):
            train(corpus, tmp_path / "refused", CONFIG, scheduler=cluster.client)


def test_a_lost_shard_is_rebuilt_without_counting_again(
    cluster, model_path, topic_corpus, tmp_path
):
    client, config = cluster.client, dataclasses.replace(CONFIG, replicas=2)
    counted_before_kill = []

    def times_counted():
        return client.run_on_scheduler(
            lambda dask_scheduler: sum(
                str(key).startswith("count_parts") and finish == "processing"
                for key, _, finish, *_ in dask_scheduler.transition_log
            )
        )

    def kill_once(event):
        if event.stage == "training" and event.done > event.total / 2 and not counted_before_kill:
            counted_before_kill.append(times_counted())
            cluster.workers[0].kill()

    there = train(
        *(topic_corpus, tmp_path / "there", config),
        from_model=model_path,
        scheduler=client,
        progress=kill_once,
    )
    assert [times_counted()] == counted_before_kill != [0]
    local = dataclasses.replace(LOCAL, replicas=2)
    here = train(topic_corpus, tmp_path / "here", local, from_model=model_path)
    assert there.fingerprint == here.fingerprint
