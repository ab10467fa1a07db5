import shutil
from pathlib import Path

import pytest

import gramvec
from tests.helpers import run_gramvec

LARGE = Path(__file__).parents[2] / "fixtures" / "release-0.2.0" / "large-index"


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"another FAISS")])
def test_a_model_with_a_useless_index_is_mended_in_place(tmp_path, harm):
    path, original = shutil.copytree(LARGE, tmp_path / "model"), gramvec.load(LARGE)
    harm(path / "index.faiss")
    with pytest.raises(gramvec.ModelError, match=r"index\.faiss"):
        gramvec.load(path)
    assert "recall@10" in run_gramvec("reindex", path, "-o", path, "--force").stdout

    mended = gramvec.load(path, verify=True)
    assert mended.fingerprint == original.fingerprint
    assert mended.info()["index"]["type"] == original.info()["index"]["type"]
    assert mended.info()["history"][-1] == {"step": "reindex"}
    scores = [score for _, score in original.neighbors("sushi", exact=True)]
    assert [score for _, score in mended.neighbors("sushi")] == pytest.approx(scores)


def test_damaged_vectors_get_no_fresh_checksums(model_path, tmp_path):
    path = shutil.copytree(model_path, tmp_path / "model")
    with (path / "vectors.npy").open("r+b") as file:
        file.seek(200)
        file.write(b"damage")
    gramvec.load(path).verify(tables=False)
    with pytest.raises(gramvec.ModelError, match=r"vectors\.npy does not match"):
        gramvec.load(path).verify()
    with pytest.raises(gramvec.ModelError, match=r"vectors\.npy does not match"):
        gramvec.reindex(path, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_loaded_model_is_the_one_rewritten_wherever_its_path_leads(
    model_path, tmp_path, monkeypatch
):
    path = shutil.copytree(model_path, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    model = gramvec.load("model")
    monkeypatch.chdir(shutil.copytree(LARGE, tmp_path / "elsewhere" / "model").parent)
    assert gramvec.reindex(model, "copy").fingerprint == model.fingerprint
    with pytest.raises(gramvec.InputError, match="cannot be undone"):
        gramvec.compress(model, path, force=True)
