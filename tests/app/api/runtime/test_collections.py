"""Swapping collections, and refusing damaged ones."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.folders import Folders
from tests.app.api.runtime.test_models import NEW_CONNECTION, flip_last_byte, workers_serving
from tests.app.catalogue import RECORDS, reply_of
from tests.app.serving import serving, workers_of
from tests.helpers import wait_until


def write_version(path, number, model=None):
    records = [{**record, "version": number} for record in RECORDS]
    return gramvec.build_collection(
        records, path, fields="title", id="sku", model=model, force=True
    )


def test_a_swap_under_load_fails_no_search_and_frees_the_old_files(tmp_path, model):
    path, done = tmp_path / "live", threading.Event()
    versions = [write_version(path, 0)]

    def keep_asking(server, count):
        replies = []
        while not done.wait(0.01):
            body = {"queries": ["violin"] * count}
            replies.append(server.client.post("/v1/search", json=body, headers=NEW_CONNECTION))
        return replies

    with serving(path, "--workers", 2, "--reload-seconds", 0.05) as server:
        assert server.client.get("/v1/correct?text=student+violn").status_code == 200
        with ThreadPoolExecutor() as threads:
            askers = [threads.submit(keep_asking, server, count) for count in (1, 40)]
            try:
                for number, held in ((1, model), (2, None)):
                    versions.append(write_version(path, number, held))
                    wait_until(lambda: workers_serving(server, versions[-1]) == 2)
            finally:
                done.set()
        replies = [reply.json() for asker in askers for reply in asker.result()]
        expected = {each.fingerprint: reply_of(each.search("violin")) for each in versions}
        for reply in replies:
            assert all(each == expected[reply["fingerprint"]] for each in reply["data"])
        assert len({reply["fingerprint"] for reply in replies}) > 1

        def mapped_folders():
            maps = [each for worker in workers_of(server) for each in worker.memory_maps()]
            return {Path(each.path).parent for each in maps if str(tmp_path) in each.path}

        wait_until(lambda: mapped_folders() == {path}, 30)

        # A read-only server follows the writes of others.
        versions[-1].delete(["G-1"])
        wait_until(lambda: not server.client.get("/v1/search?q=guitar").json()["hits"], 30)


def test_another_kind_is_refused_and_an_overwritten_collection_is_withdrawn(tmp_path, model_path):
    path = tmp_path / "live"
    first = write_version(path, 0)
    folders = Folders({"live": path})
    shutil.rmtree(path)
    shutil.copytree(model_path, path)
    folders.refresh()
    assert folders.collections.choose(None).fingerprint == first.fingerprint

    shutil.rmtree(path)
    second = write_version(path, 1)
    folders.refresh()
    assert folders.collections.choose(None).fingerprint == second.fingerprint

    flip_last_byte(path / "segment-0.npy.tar")
    folders.refresh()
    with pytest.raises(ApiError, match="the collection live were overwritten"):
        folders.check_ready()
    with pytest.raises(gramvec.ModelError, match=r"segment-0\.npy\.tar does not match"):
        Folders({"live": path})
