"""Swapping models, and refusing damaged ones."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

import gramvec
from gramvec._store.arrays import NPY_HEADER_BYTES
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.folders import Folders
from tests.app.serving import connect, metric, raw_post, serving, workers_of
from tests.helpers import syllable_words, wait_until, write_random_model

WORDS = syllable_words(200)
NEW_CONNECTION = {"Connection": "close"}


def write_version(path, seed):
    return gramvec.load(write_random_model(path, WORDS, dim=8 + seed, seed=seed, force=True))


def flip_last_byte(path):
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        last = file.read(1)[0]
        file.seek(-1, os.SEEK_END)
        file.write(bytes([last ^ 1]))


def repoint(link, target):
    link.with_name("next").symlink_to(target)
    link.with_name("next").replace(link)


def workers_serving(server, model):
    return metric(server, "gramvec_model_info", fingerprint=model.fingerprint)


def test_swaps_under_load_fail_no_request_and_metrics_add_up(tmp_path):
    path, words = tmp_path / "live", [WORDS[0], "東京"] * 50
    versions, done = [write_version(path, 0)], threading.Event()

    def keep_asking(server, size):
        replies = []
        while not done.is_set():
            body = {"words": words[:size]}
            replies.append(server.client.post("/v1/vectors", json=body, headers=NEW_CONNECTION))
        return replies

    with serving(path, "--workers", 2, "--reload-seconds", 0.05) as server:
        with ThreadPoolExecutor() as threads:
            askers = [threads.submit(keep_asking, server, size) for size in (2, 100)]
            try:
                for seed in (1, 2):
                    versions.append(write_version(path, seed))
                    wait_until(lambda: workers_serving(server, versions[-1]) == 2)
            finally:
                done.set()
        replies = [reply for asker in askers for reply in asker.result()]
        assert {reply.status_code for reply in replies} == {200}
        expected = {model.fingerprint: model.vectors(words) for model in versions}
        for reply in replies:
            found = np.float32([each["vector"] for each in reply.json()["data"]])
            wanted = expected[reply.headers["X-Model-Fingerprint"]]
            np.testing.assert_array_equal(found, wanted[: len(found)])
        assert len({reply.headers["X-Model-Fingerprint"] for reply in replies}) > 1

        asked = sum(len(reply.json()["data"]) for reply in replies)
        for status in ("known", "empty"):
            assert metric(server, "gramvec_words_total", status=status) == asked / 2
        for name in ("gramvec_requests_total", "gramvec_request_duration_seconds_count"):
            wait_until(lambda name=name: metric(server, name, route="/v1/vectors") == len(replies))
        assert versions[0].fingerprint not in server.client.get("/metrics").text
        for worker in workers_of(server):
            # The replaced versions have been unmapped.
            mapped = [each.path for each in worker.memory_maps() if "vectors.npy" in each.path]
            assert {Path(each).parent for each in mapped} == {path}


def test_damage_and_a_killed_worker_do_not_stop_the_service(tmp_path):
    good, damaged, better = (write_version(tmp_path / f"v{seed}", seed) for seed in range(3))
    flip_last_byte(damaged.path / "vectors.npy")
    link = tmp_path / "live"
    repoint(link, good.path)

    def answering(server):
        reply = server.client.get("/v1/vector?word=a", headers=NEW_CONNECTION)
        assert reply.status_code == 200
        return reply.headers["X-Model-Fingerprint"]

    with serving(link, "--workers", 2, "--reload-seconds", 0.05) as server:
        server.client.headers.update(NEW_CONNECTION)
        repoint(link, damaged.path)
        wait_until(lambda: len(server.events("model_refused")) == 2)
        assert "vectors.npy" in server.events("model_refused")[0]["message"]
        assert answering(server) == good.fingerprint

        # The new worker has nothing to load, and must not take the other one down.
        workers_of(server)[0].kill()
        wait_until(lambda: server.events("worker_failed"))
        assert answering(server) == good.fingerprint
        assert workers_serving(server, good) == 1

        repoint(link, better.path)
        wait_until(lambda: workers_serving(server, better) == 2)
        assert answering(server) == better.fingerprint

        orphans = workers_of(server)
        server.process.kill()
        wait_until(lambda: not any(map(is_running, orphans)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_deleted_model_is_kept_but_an_overwritten_one_is_withdrawn(tmp_path):
    path = tmp_path / "live"
    first = write_version(path, 0)
    folders = Folders({"live": path})
    shutil.rmtree(path)
    folders.refresh()
    assert folders.models.choose(None).model.neighbors(WORDS[0]) == first.neighbors(WORDS[0])

    second = write_version(path, 1)
    folders.refresh()
    assert folders.models.choose(None).model.fingerprint == second.fingerprint

    flip_last_byte(path / "vectors.npy")
    folders.refresh()
    with pytest.raises(ApiError, match="overwritten"):
        folders.models.choose(None)
    flip_last_byte(path / "vectors.npy")
    folders.refresh()
    assert folders.models.choose(None).model.fingerprint == second.fingerprint


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("filling", [b"\xff", b"\x7f"], ids=["NaN", "huge"])
@pytest.mark.parametrize("name", ["vectors.npy", "ngram_vectors.npy", "word_offsets.npy"])
def test_a_damaged_file_is_named_at_the_start(tmp_path, name, filling):
    path = write_random_model(tmp_path / "live", WORDS)
    content = (path / name).read_bytes()
    (path / name).write_bytes(content[:NPY_HEADER_BYTES].ljust(len(content), filling))
    with pytest.raises(gramvec.ModelError, match=f": {name} does not match"):
        Folders({"live": path})


def test_a_replaced_model_is_unmapped_whatever_it_has_answered(model_path, tmp_path):
    first, link = shutil.copytree(model_path, tmp_path / "first"), tmp_path / "live"
    repoint(link, first)

    def mapped_folders(server):
        maps = psutil.Process(server.process.pid).memory_maps()
        return {Path(each.path).parent for each in maps if str(tmp_path) in each.path}

    with serving(link, "--reload-seconds", 0.05) as server, connect(server) as unread:
        for route in ("contexts", "compose", "vector", "neighbors"):
            assert server.client.get(f"/v1/{route}?word=goverment&repair=true").status_code == 200
        assert server.client.get("/v1/correct?text=the+goverment").status_code == 200
        failing = {"queries": [{"word": "sushi"}] * 99 + [{"vector": [1.0]}]}
        assert server.client.post("/v1/neighbors", json=failing).status_code == 400
        unread.sendall(raw_post("/v1/neighbors", {"queries": [{"word": "sushi"}] * 4096, "k": 80}))
        unread.recv(1)
        assert mapped_folders(server) == {first}
        for seed in (1, 2):
            newer = write_version(tmp_path / f"v{seed}", seed).path
            repoint(link, newer)
            wait_until(lambda newer=newer: mapped_folders(server) == {newer}, 30)
