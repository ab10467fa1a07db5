"""Opening damaged models, and replacing models safely."""

import contextlib
import json
import resource
import shutil
import subprocess
import sys

import numpy as np
import pytest

import gramvec
from gramvec._base import atomic
from gramvec._writer import draft_model
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(60)


@pytest.fixture
def path(tmp_path):
    return write_random_model(tmp_path / "model", WORDS, buckets=2000)


def edit_manifest(path, change):
    manifest = json.loads((path / "manifest.json").read_text())
    change(manifest)
    (path / "manifest.json").write_text(json.dumps(manifest))


def beside(path):
    return [entry.name for entry in path.parent.iterdir() if entry != path]


def assert_refused(path, problem, verify=False):
    with pytest.raises(gramvec.ModelError, match=problem) as caught:
        gramvec.load(path, verify=verify)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


@contextlib.contextmanager
def files_limited_to(size):
    """Writes past `size` fail as they do on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_what_is_not_a_model(tmp_path):
    (tmp_path / "words.vec").write_text("1 2\nsushi 0.5 0.5\n")
    assert_refused(tmp_path / "words.vec", "gramvec import")
    assert_refused(tmp_path / "nowhere", "does not exist")
    assert_refused(tmp_path, "not a model")


def test_a_missing_cut_or_changed_file_is_named(path):
    for name in gramvec.load(path).info()["files"]:
        whole = (path / name).read_bytes()
        (path / name).unlink()
        assert_refused(path, f"{name} is missing")
        for content in (b"", whole[:-1]):
            (path / name).write_bytes(content)
            assert_refused(path, name)
        (path / name).write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        assert_refused(path, f"{name} does not match its checksum", verify=True)
        (path / name).write_bytes(whole)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda fields: fields.update(format_version=2, files=None), "version 2.*upgrade"),
        (lambda fields: fields.pop("format_version"), "format_version"),
        (lambda fields: fields.pop("index"), "index"),
        (lambda fields: fields["settings"].update(dim=0), "settings.dim"),
        (lambda fields: fields["settings"].update(maxn=5), "fingerprint"),
        (lambda fields: fields["files"].pop("vectors.npy"), "fingerprint"),
        (lambda fields: fields["files"].pop("index.faiss"), "index.faiss"),
        (lambda fields: fields["encodings"].update(vectors="float16"), "vectors.npy"),
    ],
)
def test_a_wrong_manifest_is_refused(path, change, problem):
    edit_manifest(path, change)
    assert_refused(path, problem)


def test_fields_added_by_a_later_release_are_ignored(path):
    edit_manifest(path, lambda fields: fields.update(licence="CC0"))
    assert gramvec.load(path, verify=True).neighbors(WORDS[0])


def test_a_flipped_byte_gives_an_answer_or_an_error_and_never_a_crash(path):
    script = """
import pathlib, random, sys, warnings, gramvec
warnings.simplefilter("ignore")
path, chance, answered, refused = pathlib.Path(sys.argv[1]), random.Random(0), 0, 0
words = list(gramvec.load(path).words)
words += [word + "s" for word in words]
for file in sorted(path.iterdir()):
    whole = file.read_bytes()
    for trial in range(150 if file.suffix == ".json" else 30):
        damaged = bytearray(whole)
        for _ in range(1 if trial % 3 or file.suffix == ".json" else 30):
            in_header = trial % 3 == 1 and file.suffix == ".npy"
            place = chance.randrange(128 if in_header else len(whole))
            damaged[place] ^= chance.choice([1, 64, 128, 255])
        file.write_bytes(damaged)
        try:
            model = gramvec.load(path)
            list(model.words), model.lookups(words), model.embed([" ".join(words)], "sif")
            for word in chance.sample(words, 4):
                model.compose(word), model.neighbors(word), model.neighbors(word, 100, True)
                model.lookup(word, repair=True)
            answered += 1
        except gramvec.GramvecError:
            refused += 1
    file.write_bytes(whole)
print(answered, refused)
"""
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True, timeout=600)
    assert all(int(count) > 50 for count in output.split())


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
        with pytest.raises(gramvec.InputError, match="free some space"), files_limited_to(size):
            write_random_model(path, WORDS, **settings)
        assert gramvec.load(path, verify=True).fingerprint == before
        assert beside(path) == []


def test_nan_is_never_written(tmp_path):
    with pytest.raises(gramvec.InputError, match="NaN"), draft_model(tmp_path / "model") as draft:
        draft.write_table("vectors", 2, [np.float32([[1, np.nan]])])
    assert list(tmp_path.iterdir()) == []


def test_a_writer_clears_what_a_killed_one_left_but_spares_a_live_one(path):
    script = """
import pathlib, sys
from gramvec._base.atomic import scratch_beside
with scratch_beside(pathlib.Path(sys.argv[1])) as folder:
    (folder / "half").write_text("written")
    print(folder.name, flush=True)
    sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as writer:
        scratch = writer.stdout.readline().strip()
        write_random_model(path, WORDS, force=True)
        assert beside(path) == [scratch]
        writer.kill()
    gramvec.load(path, verify=True)
    write_random_model(path, WORDS, force=True)
    assert beside(path) == []
