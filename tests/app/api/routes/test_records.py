"""Writing to collections through real servers."""

import asyncio
import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from urllib.parse import quote

import psutil
import pytest

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime.folders import Folders
from tests.app.catalogue import RECORDS, reply_of
from tests.app.serving import KEY, connect, metric, read_reply, serving, workers_of
from tests.helpers import wait_until

SHOP, NOTES = "/v1/collections/shop/records", "/v1/collections/team%2Fnotes/records"
AUTHORIZATION = f"Authorization: Bearer {KEY}\r\n"
CELLO = {"sku": "C-1", "title": "Cello"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, model):
    path = tmp_path_factory.mktemp("writable")
    gramvec.build_collection(RECORDS, path / "shop", fields="title", id="sku", model=model)
    gramvec.build_collection([], path / "notes", fields="text", id="id")
    return path


@pytest.fixture(scope="module")
def writer(folder, foreign_metrics):
    """Two workers that never look for changes, so that only a request can make them follow."""
    flags = "--writable --workers 2 --reload-seconds 0 --max-batch 50 --max-record-bytes 5000"
    folders = (folder / "shop", f"team/notes={folder / 'notes'}")
    variables = {"GRAMVEC_API_KEY": KEY, "PROMETHEUS_MULTIPROC_DIR": str(foreign_metrics)}
    with serving(*folders, *flags.split(), env=variables) as server:
        server.client.headers["Authorization"] = f"Bearer {KEY}"
        yield server
    assert not list(foreign_metrics.iterdir())


@pytest.fixture(scope="module")
def ask_each_worker(writer):
    """A function that GETs a path from both workers, over a connection to each."""

    def connect_while_stopped(other):
        other.suspend()
        try:
            # The signal takes a moment, in which that worker could still accept the connection.
            wait_until(lambda: other.status() == psutil.STATUS_STOPPED)
            connection = connect(writer, b"GET /healthz HTTP/1.1\r\n\r\n")
            read_reply(connection)
            return connection
        finally:
            other.resume()

    def ask(path):
        for connection in connections:
            connection.sendall(f"GET {path} HTTP/1.1\r\n{AUTHORIZATION}\r\n".encode())
        return [read_reply(connection) for connection in connections]

    connections = [connect_while_stopped(worker) for worker in workers_of(writer)]
    assert len(connections) == 2
    yield ask
    for connection in connections:
        connection.close()


def upsert(server, records, path=SHOP):
    return server.client.post(path, json={"records": records}).raise_for_status().json()


def test_the_next_request_sees_a_write_on_every_worker(writer, folder, ask_each_worker):
    search = "/v1/search?collection=shop&q=harpsichord"
    for price in range(3):
        record = {"sku": "H-1", "title": "Flemish harpsichord", "price": price}
        written = upsert(writer, [record])
        assert written == {
            "added": int(not price),
            "replaced": int(price > 0),
            "deleted": 0,
            "size": 7,
        }
        expected = reply_of(gramvec.load_collection(folder / "shop").search("harpsichord"))
        assert expected["hits"][0]["record"] == record
        assert all(expected.items() <= reply.items() for _, reply in ask_each_worker(search))
    for _, reply in ask_each_worker("/v1/correct?collection=shop&text=harpsichrod"):
        assert reply["text"] == "harpsichord"

    deleted = writer.client.delete(f"{SHOP}/H-1")
    assert (deleted.json()["deleted"], deleted.json()["size"]) == (1, 6)
    assert [status for status, _ in ask_each_worker(f"{SHOP}/H-1")] == [404, 404]
    assert writer.client.delete(f"{SHOP}/H-1").json()["error"]["code"] == "record_not_found"
    shop = gramvec.load_collection(folder / "shop")
    assert deleted.headers["X-Model-Fingerprint"] == shop.fingerprint

    shop.upsert([CELLO])
    assert [reply["data"][0]["size"] for _, reply in ask_each_worker("/v1/collections")] == [7, 7]
    assert metric(writer, "gramvec_records_written_total", change="replaced") == 2
    assert metric(writer, "gramvec_model_info", fingerprint=shop.info()["origin"]) == 2
    assert not writer.events("model_swapped")


def test_a_collection_starts_empty_and_an_id_may_be_any_text(writer):
    body = {"collection": "team/notes", "queries": ["note"]}
    assert writer.client.post("/v1/search", json=body).json()["data"][0]["hits"] == []
    ids = ["a/similar", "a", "x/records/y", "guide.md#3?", "東京 100%", "%2F", "a\nb", 10**26]
    upsert(writer, [{"id": each, "text": f"note {each}"} for each in ids], NOTES)
    for each in ids:
        path = f"{NOTES}/{quote(str(each), safe='')}"
        assert writer.client.get(path).json()["text"] == f"note {each}"
        assert "hits" in writer.client.get(f"{path}/similar").json()
        assert writer.client.delete(path).json()["deleted"] == 1
    assert writer.client.get("/v1/collections/team/notes").json()["size"] == 0
    assert "guide" not in writer.log()


@pytest.mark.parametrize(
    ("bad", "text"),
    [
        ({"title": "No id"}, r"\b1\b.* has no id"),
        ({"sku": "V-1", "price": 3}, r"\b1\b.* has no field 'title'"),
        ({"sku": "new", "title": "Twice"}, "the same id, 'new'"),
        ("a text", r"records\[1\] must be a JSON object"),
        ({"sku": "big", "title": "a" * 5000}, r"records\[1\] has 5,024 bytes"),
    ],
    ids=["no id", "partial", "repeated", "text", "large"],
)
def test_a_bad_record_is_named_and_changes_nothing(writer, folder, bad, text):
    before = gramvec.load_collection(folder / "shop")
    reply = writer.client.post(SHOP, json={"records": [{"sku": "new", "title": "Good"}, bad]})
    assert reply.status_code == 400
    assert re.search(text, reply.json()["error"]["message"])
    assert before.is_latest()


def test_writes_need_the_key_and_are_limited_in_records_but_not_in_fields(writer):
    keyless = {"headers": {"Authorization": ""}}
    assert writer.client.post(SHOP, json={"records": [CELLO]}, **keyless).status_code == 401
    assert writer.client.delete(f"{SHOP}/V-1", **keyless).status_code == 401
    wide = {f"field {number}": [number] for number in range(60)}
    records = [{"id": f"wide {number}", "text": "wide", **wide} for number in range(51)]
    assert "--max-batch" in writer.client.post(NOTES, json={"records": records}).text
    assert upsert(writer, records[:50], NOTES)["added"] == 50
    flood = json.dumps({"records": [{"id": 1, "text": [[[[]]]] * 500_000}]})
    assert "--max-json-values" in writer.client.post(NOTES, content=flood).text


def test_a_reader_follows_concurrent_writes_and_keeps_no_deleted_file(writer, folder):
    def write(number):
        upsert(writer, [{"sku": f"N-{number}", "title": f"Oboe number {number}"}])
        reply = writer.client.get("/v1/search?collection=shop&q=oboe&k=50")
        assert f"N-{number}" in [hit["id"] for hit in reply.json()["hits"]]

    reader = Folders({"shop": folder / "shop"})
    model = reader.collections.choose(None).collection.model
    with ThreadPoolExecutor(4) as threads:
        for _ in threads.map(write, range(16)):
            reader.refresh()
    followed = reader.collections.choose(None).collection
    assert all(followed.get(f"N-{number}") for number in range(16))
    assert followed.model is model, "what has not changed is not opened again"

    for worker in workers_of(writer):
        mapped = [each.path for each in worker.memory_maps() if "shop/segment" in each.path]
        # The first version was frozen with all that a worker loads, and the last may be behind.
        assert len(mapped) <= 4, mapped


def test_writes_that_cannot_be_read_are_tried_again_and_nothing_stale_is_served(tmp_path):
    shop = gramvec.build_collection(RECORDS, tmp_path / "shop", fields="title", id="sku")
    folders = Folders({"shop": shop.path}, writable=True)
    shop.delete(["V-1"])
    failing = mock.patch.object(gramvec.Collection, "latest", side_effect=MemoryError)
    with failing, pytest.raises(ApiError, match="could not be read"):
        asyncio.run(folders.catch_up("shop"))
    asyncio.run(folders.catch_up("shop"))
    assert folders.collections.choose("shop").collection.get("V-1") is None


def test_a_write_to_a_folder_that_is_gone_fails_and_searches_go_on(writer, folder):
    (folder / "shop").rename(folder / "away")
    try:
        reply = writer.client.post(SHOP, json={"records": [CELLO]})
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "write_failed")
        assert str(folder) not in reply.text
        assert writer.client.get("/v1/search?collection=shop&q=violin").json()["hits"]
    finally:
        (folder / "away").rename(folder / "shop")
    assert upsert(writer, [CELLO])["deleted"] == 0


def test_what_was_acknowledged_outlives_a_killed_server(writer, folder):
    upsert(writer, [{"sku": "last", "title": "Tuba"}])
    writer.client.delete(f"{SHOP}/V-1").raise_for_status()
    os.killpg(writer.process.pid, signal.SIGKILL)
    shop = gramvec.load_collection(folder / "shop", verify=True)
    assert (shop.get("last")["title"], shop.get("V-1")) == ("Tuba", None)
