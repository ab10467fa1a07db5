"""Replacing an output loses nothing but what gramvec wrote there."""

import contextlib
import functools
import json
import resource
import shutil

import numpy as np
import pytest

import gramvec
from gramvec._model.writer import draft_model
from gramvec._store import atomic
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(60)


@pytest.fixture
def path(tmp_path):
    return write_random_model(tmp_path / "model", WORDS, buckets=2000)


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def assert_kept(folder, problem):
    before = contents(folder)
    with pytest.raises(gramvec.InputError, match=problem):
        write_random_model(folder, WORDS, force=True)
    assert contents(folder) == before


def beside(path):
    return [entry.name for entry in path.parent.iterdir() if entry != path]


@contextlib.contextmanager
def files_limited_to(size):
    """Writes past `size` fail as they do on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_replacing_a_model_takes_force(path):
    before = gramvec.load(path).fingerprint
    with pytest.raises(gramvec.InputError, match="`force=True`"):
        write_random_model(path, WORDS, seed=1)
    assert gramvec.load(path, verify=True).fingerprint == before


def test_force_never_deletes_other_files(path):
    (path / "notes.txt").write_text("mine")
    for target in (path, path / "notes.txt"):
        with pytest.raises(gramvec.InputError, match=r"notes\.txt"):
            write_random_model(target, WORDS, force=True)
    assert (path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("can_swap", [True, False])
def test_an_open_model_outlives_its_replacement(path, monkeypatch, can_swap):
    if not can_swap:
        monkeypatch.setattr(atomic, "_exchange", lambda first, second: False)
    expected, old = gramvec.load(path).neighbors("babas" + WORDS[0]), gramvec.load(path)
    write_random_model(path, WORDS[:30], dim=5, force=True)
    assert gramvec.load(path, verify=True).dim == 5
    assert beside(path) == []
    shutil.rmtree(path)
    assert old.neighbors("babas" + WORDS[0]) == expected != []


def test_a_full_disk_leaves_the_earlier_model(path):
    before = gramvec.load(path).fingerprint
    # With long vectors and no n-grams, the index is the largest file and the last to fit.
    settings = {"dim": 1001, "minn": 0, "maxn": 0, "buckets": 0, "force": True}
    vectors_bytes = 128 + 4 * 1001 * len(WORDS)
    for size in (100, vectors_bytes - 1, vectors_bytes):
        with pytest.raises(gramvec.ResourceError, match="free some space"), files_limited_to(size):
            write_random_model(path, WORDS, **settings)
        assert gramvec.load(path, verify=True).fingerprint == before
        assert beside(path) == []


def test_nan_is_never_written(tmp_path):
    with pytest.raises(gramvec.InputError, match="NaN"), draft_model(tmp_path / "model") as draft:
        draft.write_table("vectors", 2, [np.float32([[1, np.nan]])])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "manifest",
    ['{"name": "mine"}', '{"files": {"vectors.npy": 1, "word_labels.npy": 2}}', "[]", "{"],
)
def test_a_folder_whose_names_look_like_ours_is_kept(tmp_path, manifest):
    (tmp_path / "manifest.json").write_text(manifest)
    for name in ("vectors", "word_labels"):
        np.save(tmp_path / name, [1, 2])
    assert_kept(tmp_path, "is not a gramvec model")


@pytest.mark.parametrize("name", ["vectors_tsne.npy", "context_vectors.npy", "vectors_scales.npy"])
def test_an_array_that_the_manifest_does_not_list_is_kept(path, name):
    np.save(path / name, [1, 2])
    assert_kept(path, name)


def test_a_folder_under_a_listed_name_is_kept(path):
    (path / "norms.npy").unlink()
    (path / "norms.npy").mkdir()
    (path / "norms.npy" / "notes").write_text("mine")
    assert_kept(path, "norms.npy")


def test_a_file_that_arrives_during_the_work_is_kept(path):
    def add_notes(event):
        (path / "notes.txt").write_text("mine")

    with pytest.raises(gramvec.InputError, match=r"notes\.txt"):
        gramvec.reindex(path, path, force=True, progress=add_notes)
    assert (path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("vectors.npy", lambda content: b""),
        ("manifest.json", lambda content: content[:100]),
        ("manifest.json", lambda content: b""),
        ("manifest.json", lambda content: json.dumps(json.loads(content) | {"index": 0}).encode()),
    ],
)
def test_a_damaged_model_is_replaced_unless_it_holds_other_files(path, name, damage):
    (path / name).write_bytes(damage((path / name).read_bytes()))
    np.save(path / "vectors_tsne", [1, 2])
    assert_kept(path, "will not be replaced")
    (path / "vectors_tsne.npy").unlink()
    assert gramvec.load(write_random_model(path, WORDS, dim=5, force=True), verify=True).dim == 5


def test_no_command_writes_over_its_input(path, tmp_path):
    gramvec.export_model(path, tmp_path / "words.vec")
    (tmp_path / "words.vec").rename(path / "words.vec")
    (tmp_path / "link").symlink_to(path)
    (tmp_path / "link.vec").symlink_to(path / "vectors.npy")
    before, export_text = contents(path), functools.partial(gramvec.export_model, format="vec")
    for command, source, output, problem in [
        (gramvec.import_model, path / "words.vec", path, "words.vec"),
        (gramvec.import_model, path / "words.vec", path / "words.vec", "is a file"),
        (export_text, path, path / "manifest.json", "inside a model"),
        (export_text, path, path / "new.vec", "inside a model"),
        (gramvec.export_model, path, tmp_path / "link.vec", "inside a model"),
        (gramvec.compress, path, tmp_path / "link", "cannot be undone"),
    ]:
        with pytest.raises(gramvec.InputError, match=problem):
            command(source, output, force=True)
    assert contents(path) == before


@pytest.mark.parametrize("replaced", ["new", "old"])
def test_aligning_in_place_keeps_its_input_until_the_result_is_whole(tmp_path, replaced):
    new, old = (write_random_model(tmp_path / n, WORDS, seed=ord(n[0])) for n in ("new", "old"))
    before, similarity = contents(tmp_path), gramvec.load(new).similarity(*WORDS[:2])
    with pytest.raises(gramvec.ResourceError), files_limited_to(5000):
        gramvec.align(new, old, tmp_path / replaced, force=True)
    assert contents(tmp_path) == before
    gramvec.align(new, old, tmp_path / replaced, force=True)
    aligned = gramvec.load(tmp_path / replaced, verify=True)
    assert aligned.info()["history"][-1]["step"] == "align"
    assert aligned.similarity(*WORDS[:2]) == pytest.approx(similarity, abs=1e-5)
