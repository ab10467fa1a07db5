"""The names that `export_model` takes, the files that it spares, and the Projector's pair."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import gramvec
from tests.core.convert.samples import import_bytes
from tests.helpers import write_random_model

LABELS = {
    "a\tb": r"a\tb",
    "plain": "plain",
    '"quoted': '"quoted',
    "two\r\nlines": r"two\r\nlines",
    "new york": "new york",
    "\u00a0": r"\xa0",
    " \ufeff": r"\x20\ufeff",
    "日本\u2028語": r"日本\u2028語",
    "last": "last",
}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    path = tmp_path_factory.mktemp("odd") / "model"
    return gramvec.load(write_random_model(path, list(LABELS), tokenizer="whitespace"))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "model"
    return gramvec.load(write_random_model(path, ["one", "two"], buckets=50))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *((name, "fasttext") for name in ("v.bin", "v", "v.gz", "wiki.en", "cc.300", "v.model")),
        ("V.TXT.GZ", "vec"),
        ("v.w2v", "word2vec"),
        ("v.tsv", "tsv"),
    ],
)
def test_the_ending_names_the_format(name, written, plain, tmp_path):
    assert gramvec.export_model(plain, tmp_path / name).format == written
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.lower().endswith(".gz")


@pytest.mark.parametrize("name", ["v.csv", "v.JSON", "v.npy", "v.csv.gz", "v.ftz", "v.tar.gz"])
def test_the_ending_of_another_format_needs_an_explicit_one(name, plain, tmp_path):
    with pytest.raises(gramvec.InputError, match=r"writes no \.\w+ files; end the name"):
        gramvec.export_model(plain, tmp_path / name)
    assert not contents(tmp_path)
    gramvec.export_model(plain, tmp_path / name, "vec")
    assert KeyedVectors.load_word2vec_format(str(tmp_path / name)).index_to_key == ["one", "two"]


def test_each_line_of_the_vectors_has_its_label(odd, tmp_path):
    report = gramvec.export_model(odd, tmp_path / "v.tsv")
    files = contents(tmp_path)
    assert report.metadata_file == str(tmp_path / "v.metadata.tsv")
    assert report.bytes == sum(map(len, files.values()))
    rows = np.loadtxt(tmp_path / "v.tsv", np.float32, delimiter="\t")
    np.testing.assert_array_equal(rows, odd.vectors(list(LABELS)))
    assert files["v.metadata.tsv"].decode().split("\n") == [*LABELS.values(), ""]
    with pytest.raises(gramvec.InputError, match="numbers and no words"):
        import_bytes(files["v.tsv"], tmp_path)


def test_the_second_file_is_named_and_packed_after_the_first(plain, tmp_path):
    gramvec.export_model(plain, tmp_path / "v.tsv.gz")
    gramvec.export_model(plain, tmp_path / "wiki.en", "tsv")
    files = contents(tmp_path)
    assert gzip.decompress(files["v.metadata.tsv.gz"]) == files["wiki.en.metadata.tsv"]
    assert files["wiki.en.metadata.tsv"] == b"one\ntwo\n"


def test_the_second_file_is_replaced_only_if_it_is_an_exports(plain, tmp_path):
    labels, vectors = tmp_path / "v.metadata.tsv", tmp_path / "v.tsv"
    labels.write_bytes(b"precious")
    with pytest.raises(gramvec.InputError, match=r"v\.metadata\.tsv exists"):
        gramvec.export_model(plain, vectors)
    with pytest.raises(gramvec.InputError, match="no part of an earlier export"):
        gramvec.export_model(plain, vectors, force=True)
    assert contents(tmp_path) == {"v.metadata.tsv": b"precious"}
    vectors.write_bytes(b"old")
    gramvec.export_model(plain, vectors, force=True)
    assert labels.read_bytes() == b"one\ntwo\n"
    labels.write_bytes(b"word\tcolour\n")
    with pytest.raises(gramvec.InputError, match="no part of an earlier export"):
        gramvec.export_model(plain, vectors, force=True)


@pytest.mark.parametrize("before", [{}, {"v.tsv": b"old", "v.metadata.tsv": b"older"}])
def test_both_files_appear_or_neither(before, plain, tmp_path, monkeypatch):
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    replace = Path.replace

    def fail_on_the_second(source, target):
        if source.name == target.name == "v.metadata.tsv":
            raise OSError(28, "No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", fail_on_the_second)
    with pytest.raises(gramvec.InputError, match="No space left"):
        gramvec.export_model(plain, tmp_path / "v.tsv", force=True)
    assert contents(tmp_path) == before


def test_no_file_of_the_model_is_replaced(plain, tmp_path):
    before = contents(plain.path)
    (tmp_path / "link.bin").symlink_to(plain.path / "index.faiss")
    (tmp_path / "v.metadata.tsv").symlink_to(plain.path / "norms.npy")
    targets = [plain.path / name for name in before] + [tmp_path / "link.bin", tmp_path / "v.tsv"]
    for target in [*targets, plain.path / "new" / "v.tsv"]:
        with pytest.raises(gramvec.InputError, match="would lie inside a model"):
            gramvec.export_model(plain, target, "tsv", force=True)
    assert contents(plain.path) == before


def test_one_dimension_is_too_few_for_the_projector(tmp_path):
    _, model = import_bytes(b"one 1\ntwo 2\n", tmp_path)
    with pytest.raises(gramvec.InputError, match="two dimensions"):
        gramvec.export_model(model, tmp_path / "v.tsv")
