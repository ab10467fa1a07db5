"""Writes that are killed, find the disk full, or meet other writers and readers."""

import errno
import fcntl
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import gramvec
from gramvec import InputError, ResourceError
from gramvec._store import changing
from tests.core.collection.samples import PRODUCTS, ids, word_salad
from tests.core.collection.test_changing import RELEASED, records_of
from tests.core.store.test_replacing import files_limited_to

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

NEW = [{"sku": "tea", "title": "green tea"}, {"sku": "lamp", "title": "desk lamp"}]
AFTER = PRODUCTS[:-1] + NEW


def in_child(work):
    """Start `work` in a forked process, which has the compiled code already."""
    if (pid := os.fork()) == 0:
        status = 1
        try:
            work()
            status = 0
        finally:
            os._exit(status)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def assert_tidy(collection):
    names = {file.name for file in collection.path.iterdir()}
    assert names == {"manifest.json", *collection.info()["files"]}


def upsert_and_die(path, steps):
    """Die before the nth change to the folder or to the first array of a segment."""
    count = itertools.count(1)

    def step(event, arguments):
        name = str(arguments[0]) if event == "open" or event.startswith("os.") else ""
        is_step = name.startswith(str(path)) and ("/segment/" not in name or "deleted" in name)
        if is_step and next(count) == steps:
            os.kill(os.getpid(), signal.SIGKILL)

    collection = gramvec.load_collection(path)
    sys.addaudithook(step)
    collection.upsert(NEW)


@pytest.mark.parametrize("released", [False, True])
def test_a_writer_killed_at_any_step_leaves_all_or_nothing(build, tmp_path, released):
    source = RELEASED / "spelling" if released else build(PRODUCTS, id="sku").path
    gramvec.load_collection(shutil.copytree(source, tmp_path / "warm")).upsert(NEW)
    outcomes = []
    for steps in itertools.count(1):
        path = shutil.copytree(source, tmp_path / str(steps))
        if (status := in_child(lambda: upsert_and_die(path, steps))()) == 0:  # noqa: B023
            break
        assert status == -signal.SIGKILL
        survivor = gramvec.load_collection(path, verify=True)
        outcomes.append([PRODUCTS, AFTER].index(records_of(survivor)))
        if steps % 2:
            assert survivor.delete("cpp").deleted == 1
        else:
            survivor = gramvec.build_collection(NEW, path, fields="title", force=True)
        assert_tidy(survivor)
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


def test_each_step_is_on_the_disk_before_the_next(build, monkeypatch):
    collection, steps, fsync, replace = build(PRODUCTS, id="sku"), [], os.fsync, os.replace

    def flushing(descriptor):
        steps.append(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", flushing)
    monkeypatch.setattr(os, "replace", lambda *paths: (steps.append("rename"), replace(*paths)))
    collection.upsert(NEW)
    files = (*collection.info()["files"], "manifest.json", "")
    segment, manifest, folder = ((collection.path / name).stat().st_ino for name in files)
    assert steps == [segment, manifest, "rename", folder, "rename", folder]


@pytest.mark.parametrize("room", [0, 300, 2000, 20_000])
def test_a_full_disk_changes_nothing(build, room):
    collection = build(PRODUCTS, id="sku")
    with pytest.raises(ResourceError, match="free some space"), files_limited_to(room):
        collection.upsert(NEW)
    assert records_of(collection.latest(verify=True)) == PRODUCTS
    assert_tidy(collection)
    collection.upsert(NEW)
    assert records_of(collection) == AFTER


@pytest.mark.parametrize("failing", range(4))
def test_a_write_that_is_not_flushed_is_not_acknowledged(build, monkeypatch, failing):
    collection, count = build(PRODUCTS, id="sku"), itertools.count()

    def flushing(_):
        if next(count) == failing:
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", flushing)
    with pytest.raises(ResourceError):
        collection.upsert(NEW)
    assert records_of(collection.latest(verify=True)) == (AFTER if failing == 3 else PRODUCTS)


def test_writers_take_turns_and_readers_see_whole_writes(build, many_segments):
    shared = build([{"id": id, "title": text} for id, text in enumerate(word_salad(100))])
    shared.upsert({"id": 0, "title": "compiled"})
    finished = threading.Event()

    def write(collection, name):
        for turn in range(12):
            pair = [{"id": side, "title": "zebra", "by": [name, turn]} for side in "ab"]
            collection.upsert([*pair, {"id": f"{name}{turn}", "title": name}])
            assert collection.get(f"{name}{turn}")
            collection.delete(f"{name}{turn - 1}" if turn % 2 else [])

    def read():
        while not finished.wait(0.005):
            for reader in (shared, shared.latest(), gramvec.load_collection(shared.path)):
                pair = [hit.record["by"] for hit in reader.search("zebra", min_score=0.9)]
                assert len(pair) in (0, 2)
                assert pair == pair[::-1]

    child = in_child(lambda: write(shared, "child"))
    with ThreadPoolExecutor(3) as threads:
        reading = threads.submit(read)
        try:
            list(threads.map(write, [shared, shared], ["first", "second"]))
            assert child() == 0
        finally:
            finished.set()
        reading.result()
    written = {record["id"] for record in records_of(shared.latest(verify=True))[100:]}
    names = ("child", "first", "second")
    assert written == {"a", "b", *(f"{name}{turn}" for name in names for turn in range(1, 12, 2))}


def test_writes_are_refused_while_the_collection_is_built_again(build):
    old = build(PRODUCTS, id="sku")

    def records():
        with pytest.raises(ResourceError, match="is being built again"):
            old.upsert(NEW)
        yield {"sku": "rug", "title": "rug"}

    build(records(), id="sku")
    old.upsert(NEW)
    assert [record["sku"] for record in records_of(old)] == ["rug", "tea", "lamp"]
    assert_tidy(old)


def test_a_build_and_a_second_writer_wait_for_a_writer(build, monkeypatch):
    collection = build(PRODUCTS, id="sku")
    monkeypatch.setattr(changing, "_PATIENCE_SECONDS", 0.01)

    def meanwhile(event):
        if event.stage == "writing":
            for other in (lambda: build(["rug"]), lambda: collection.delete("cpp")):
                with pytest.raises(ResourceError, match="busy"):
                    other()

    collection.upsert(NEW, progress=meanwhile)
    assert records_of(collection.latest()) == AFTER


def test_records_checked_for_another_build_are_not_stored(build):
    collection = build(PRODUCTS, id="sku")

    def records():
        yield from NEW
        build([{"id": 1, "title": "rug"}])

    with pytest.raises(ResourceError, match="built again meanwhile"):
        collection.upsert(records())
    assert len(collection.latest()) == 1


def test_without_locks_a_collection_is_built_but_not_changed(build, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    build(["rug"])
    monkeypatch.setattr(fcntl, "flock", fail)
    with pytest.raises(InputError, match="has no locks"):
        build(PRODUCTS, id="sku").delete("tea")


def test_searches_work_after_the_main_thread_has_ended(products):
    program = f"""if True:
        import gramvec, threading
        gramvec.load_collection
        def late():
            threading.main_thread().join()
            collection = gramvec.load_collection({str(products.path)!r}, verify=True)
            print(*(hits[0].id for hits in collection.search_many(["sony 40"] * 40, threads=2)))
        threading.Thread(target=late).start()"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout.split() == ids(products.search("sony 40", 1)) * 40, ran.stderr
