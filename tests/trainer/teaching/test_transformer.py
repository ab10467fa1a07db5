"""The real teacher, on a small vocabulary. These need the teach extra and download its model.

Run them with `pytest -m teacher`.
"""

import http.server
import json
import os
import re
import threading

import numpy as np
import pytest

import gramvec
from gramvec_trainer import teach
from gramvec_trainer._teaching.languages import ENGLISH_TEACHER
from gramvec_trainer._teaching.transformer import Transformer
from tests.app.in_process import run
from tests.helpers import run_gramvec

pytestmark = pytest.mark.teacher

CATALOGUE = ["Grey sofa", "Steel kettle", "Running shoes", "Wireless mouse", "Garden hose"]


@pytest.fixture(scope="module")
def loaded():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENGLISH_TEACHER)


def test_a_small_catalogue_learns_the_languages_words(tmp_path):
    (file := tmp_path / "shop.csv").write_text("\n".join(["title", *CATALOGUE]))
    flags = ("--corpus", file, "--field", "title", "--language", "en", "--language-words", 1500)
    result = run("teach", *flags, "-o", tmp_path / "m")
    assert re.search(rf"{ENGLISH_TEACHER}, revision [0-9a-f]{{40}}", result.stdout), result.stderr
    model = gramvec.load(tmp_path / "m")
    queries = ["a bed or a seat", "for coffee", "something for my feet", "computer"]
    assert {"bed", "coffee", "feet", "computer"} <= set(model.words)
    cosines = model.embed(queries) @ gramvec.unit(model.embed(CATALOGUE)).T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_grouping_by_length_changes_no_vector(loaded):
    texts = ["a long text of many words", "cat", "unfriendliest", "dog", "two words"]
    np.testing.assert_allclose(
        Transformer(ENGLISH_TEACHER).encode(texts), loaded.encode(texts), atol=1e-5
    )


def test_a_folder_teaches_but_its_code_is_never_run(loaded, tmp_path):
    loaded.save(str(folder := tmp_path / "mine"), create_model_card=False)
    from_folder = teach(None, tmp_path / "a", teacher=folder, corpus=CATALOGUE)
    from_object = teach(None, tmp_path / "b", teacher=loaded, corpus=CATALOGUE)
    step = from_folder.info()["history"][-1]
    assert (step["teacher"], len(step["revision"])) == ("mine", 16)
    similarity = from_object.similarity("sofa", "kettle")
    assert from_folder.similarity("sofa", "kettle") == pytest.approx(similarity, abs=0.01)

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Pooling: ...\n")
    modules = json.loads((folder / "modules.json").read_text())
    modules[1]["type"] = "own.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(gramvec.InputError, match="code of its own, which gramvec never runs"):
        teach(None, tmp_path / "c", teacher=folder, corpus=CATALOGUE)
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(gramvec.InputError, match="cannot load the teacher"):
        teach(None, tmp_path / "m", teacher=tmp_path, corpus=CATALOGUE)


class EmptyHub(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()

    do_HEAD = do_GET


@pytest.mark.parametrize(("offline", "cause"), [("0", "no such model"), ("1", "cannot be reached")])
def test_an_unknown_teacher_is_told_from_an_unreachable_one(tmp_path, offline, cause):
    with http.server.HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_OFFLINE": offline,
        }
        flags = ("--corpus", "-", "--teacher", "some/teacher", "-o", tmp_path / "m")
        result = run_gramvec("teach", *flags, input="two words", env=os.environ | variables)
        hub.shutdown()
    assert (result.returncode, cause in result.stderr.splitlines()[-1]) == (2, True), result.stderr
    assert list(tmp_path.iterdir()) == []
