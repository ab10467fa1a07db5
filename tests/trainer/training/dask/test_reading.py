import dataclasses
import json
import os
import shutil
import zipfile

import pandas as pd
import pytest

from benchmarks.dask_cluster import DaskCluster
from gramvec import InputError
from gramvec_trainer import TrainConfig, train
from gramvec_trainer._training.dask.files import cut_files, list_files, read_parts
from tests.archives import tar_of, zip_of
from tests.helpers import topic_lines

CONFIG = TrainConfig(dim=24, sample=0, buckets=20_000, epochs=2, replicas=8, rounds=6)
LOCAL = dataclasses.replace(CONFIG, deterministic=True)
JAPANESE = "京都には古い寺がたくさんある。\n"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


def lines_at(url):
    [parts] = cut_files(list_files([url]), 1, CONFIG)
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


def test_models_under_a_url_are_not_read(tmp_path, model_path):
    shutil.copytree(model_path, tmp_path / "corpus" / "model")
    (tmp_path / "corpus" / "a.txt").write_text("text")
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "corpus")
    assert lines_at(f"zip://corpus::file://{archive}") == ["text"]


@pytest.mark.parametrize(
    ("form", "is_cut"),
    [
        ("jsonl", True),
        ("parquet", True),
        ("json", False),
        ("csv", False),
        ("zip", False),
        ("tar", False),
    ],
)
def test_records_are_read_once_however_they_are_cut(tmp_path, form, is_cut):
    texts = [f"first {number}\nsecond, line" for number in range(300)]
    frame, path = pd.DataFrame({"id": range(300), "text": texts}), tmp_path / "corpus"
    lines = frame.to_json(orient="records", lines=True).encode()
    stored = {
        "jsonl": lines,
        "parquet": frame.to_parquet(row_group_size=70),
        "json": frame.to_json(orient="records", indent=1).encode(),
        "csv": frame.to_csv().encode(),
        "zip": zip_of({"a": lines}),
        "tar": tar_of({"a": lines}),
    }
    path.write_bytes(stored[form])
    config = TrainConfig(field="text")
    runs = cut_files(list_files([str(path)]), 7, config)
    assert len(runs) == (7 if is_cut else 1)
    read = "".join(piece for parts in runs for piece in read_parts(parts, config))
    assert read == "\n".join(texts) + "\n"


def test_what_is_amiss_with_records_reaches_the_user(cluster, tmp_path):
    corpus, by_field = tmp_path / "wiki_00", {"field": "text"}
    records = [{"index": 1}] * 9000 + [{"text": f"<p>{line}</p>"} for line in topic_lines(300)]
    corpus.write_text("".join(json.dumps(record) + "\n" for record in records[::-1]))

    def run(name, config=CONFIG, scheduler=cluster.client, **settings):
        config = dataclasses.replace(config, **settings)
        return train(corpus, tmp_path / name, config, scheduler=scheduler)

    with pytest.raises(InputError, match="is JSON; give `field` one of: 'text'"):
        run("refused")
    with pytest.raises(InputError, match="no record has the field 'body'"):
        run("refused", field="body")
    with pytest.warns(match="no text in 9,000 of"), pytest.warns(match="holds markup"):
        there = run("there", **by_field)
    with pytest.warns(UserWarning):
        assert there.fingerprint == run("here", LOCAL, None, **by_field).fingerprint


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "size" in list_files([str(tmp_path / "pipe")])


def test_the_corpus_is_judged_as_a_whole(cluster, tmp_path):
    corpus, english = tmp_path / "mixed.txt", "\n".join(topic_lines()) + "\n"
    corpus.write_text(english + JAPANESE * (len(english) // 3 // len(JAPANESE.encode())))
    there = train(corpus, tmp_path / "there", CONFIG, scheduler=cluster.client)
    assert there.fingerprint == train(corpus, tmp_path / "here", LOCAL).fingerprint

    by_runs = dataclasses.replace(CONFIG, tokenizer="unicode")
    for text, cause in ((JAPANESE, "no spaces between its words"), ("x" * 300 + "\n", "over 256")):
        corpus.write_text(text * 50)
        with pytest.raises(InputError, match=cause):
            train(corpus, tmp_path / "refused", by_runs, scheduler=cluster.client)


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
