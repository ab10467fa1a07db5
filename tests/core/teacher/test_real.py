"""The real teachers, which are downloaded.

`pytest -m teacher` runs those that need no PyTorch, and `pytest -m torch` the others.
"""

import json
import re
import shutil
import warnings

import numpy as np
import pytest

import gramvec
from gramvec._teacher.loading import load_teacher
from gramvec._teacher.records import record_encoder
from gramvec_trainer import teach
from gramvec_trainer._teaching.languages import ENGLISH_TEACHER, MULTILINGUAL_TEACHER
from tests.app.in_process import run

CATALOGUE = ["Grey sofa", "Steel kettle", "Running shoes", "Wireless mouse", "Garden hose"]
TEXTS = [*CATALOGUE, "unfriendliest", " Straße,  l'eau ", "京都の寺", "사람은", "many words " * 400]


@pytest.mark.teacher
def test_a_small_catalogue_learns_the_languages_words(tmp_path, without_torch):
    (file := tmp_path / "shop.csv").write_text("\n".join(["title", *CATALOGUE]))
    flags = ("--corpus", file, "--field", "title", "--language", "en", "--language-words", 1500)
    result = run("teach", *flags, "-o", tmp_path / "m")
    assert re.search(rf"{ENGLISH_TEACHER}, revision [0-9a-f]{{40}}", result.stdout), result.stderr
    model = gramvec.load(tmp_path / "m")
    queries = ["a bed or a seat", "for coffee", "something for my feet", "computer"]
    assert {"bed", "coffee", "feet", "computer"} <= set(model.words)
    with record_encoder(model._folder) as encode:
        for records in (gramvec.unit(model.embed(CATALOGUE)), encode(CATALOGUE)):
            assert (model.embed(queries) @ records.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def load(source, **options):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(source), device="cpu", **options)


def export(loaded, folder):
    """Save a model with an ONNX file in place of its PyTorch weights."""
    import torch

    class Encoder(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = loaded[0].auto_model

        def forward(self, ids, mask):
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    loaded.save(str(folder), create_model_card=False)
    (folder / "model.safetensors").unlink()
    ids, names = torch.tensor([[1, 2, 3], [4, 5, 0]]), ["input_ids", "attention_mask", "tokens"]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Encoder().eval(),
            (ids, (ids > 0).long()),
            folder / "model.onnx",
            input_names=names[:2],
            output_names=names[2:],
            dynamic_axes={name: {0: "texts", 1: "length"} for name in names},
            dynamo=False,
        )
    return folder


def assert_agrees(source, loaded):
    expected = loaded.encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(load_teacher(source).ask(TEXTS), expected, atol=1e-5)


@pytest.mark.torch
def test_the_english_teacher_agrees_with_pytorch():
    assert_agrees(ENGLISH_TEACHER, load(ENGLISH_TEACHER))


@pytest.mark.torch
def test_the_multilingual_teacher_agrees_with_pytorch(tmp_path):
    loaded = load(MULTILINGUAL_TEACHER)
    assert_agrees(export(loaded, tmp_path / "exported"), loaded)
    shutil.rmtree(tmp_path / "exported")


@pytest.fixture
def small():
    """The English teacher's first layer."""
    return load(ENGLISH_TEACHER, config_kwargs={"num_hidden_layers": 1})


@pytest.mark.torch
def test_every_pooling_a_prompt_and_later_modules_agree_with_pytorch(small, tmp_path):
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling

    small[1] = Pooling(384, Pooling.POOLING_MODES, include_prompt=False)
    small.append(Dense(384 * len(Pooling.POOLING_MODES), 64))
    small.prompts, small.default_prompt_name = {"query": "look for: "}, "query"
    small.max_seq_length, small.truncate_dim = 24, 48
    small.save(str(tmp_path / "weights"), create_model_card=False)
    assert_agrees(tmp_path / "weights", small)
    assert_agrees(export(small, tmp_path / "exported"), small)


@pytest.mark.torch
def test_half_precision_weights_run_in_float32(small, tmp_path):
    small.half().save(str(tmp_path), create_model_card=False)
    assert_agrees(tmp_path, small.float())


@pytest.mark.torch
def test_a_folder_teaches_but_its_code_is_never_run(small, tmp_path):
    small.save(str(folder := tmp_path / "mine"), create_model_card=False)
    from_folder = teach(None, tmp_path / "a", teacher=folder, corpus=CATALOGUE)
    from_object = teach(None, tmp_path / "b", teacher=small, corpus=CATALOGUE)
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


@pytest.mark.torch
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(gramvec.InputError, match="cannot run the teacher"):
        teach(None, tmp_path / "m", teacher=tmp_path, corpus=CATALOGUE)
