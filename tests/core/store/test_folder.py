"""Opening damaged models."""

import json
import subprocess
import sys

import pytest

import gramvec
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(60)


@pytest.fixture
def path(tmp_path):
    return write_random_model(tmp_path / "model", WORDS, buckets=2000)


def edit_manifest(path, change):
    manifest = json.loads((path / "manifest.json").read_text())
    change(manifest)
    (path / "manifest.json").write_text(json.dumps(manifest))


def assert_refused(path, problem, verify=False):
    with pytest.raises(gramvec.ModelError, match=problem) as caught:
        gramvec.load(path, verify=verify)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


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
        (lambda fields: fields.update(format_version=99, files=None), "version 99.*upgrade"),
        (lambda fields: fields.pop("format_version"), "format_version"),
        (lambda fields: fields.pop("index"), "index"),
        (lambda fields: fields["settings"].update(dim=0), "settings.dim"),
        (lambda fields: fields["settings"].update(maxn=5), "fingerprint"),
        (lambda fields: fields["files"].pop("vectors.npy"), "fingerprint"),
        (lambda fields: fields["files"].pop("index.faiss"), "index.faiss"),
        (lambda fields: fields["encodings"].update(vectors="float8"), "encodings.vectors"),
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
