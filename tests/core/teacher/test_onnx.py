"""Teachers that are run from an ONNX file, without PyTorch."""

import http.server
import json
import sys
import threading

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file

import gramvec
from gramvec._teacher.loading import load_teacher
from gramvec._teacher.records import record_encoder
from gramvec_trainer import teach
from tests.helpers import TOPIC_OF, topic_lines, topic_teacher
from tests.teachers import TOKEN_VECTORS, TOKENS, write_onnx_teacher

pytestmark = pytest.mark.usefixtures("without_torch")

LINES = topic_lines(100)
PROMPTS = {"prompts": {"query": "query: ", "passage": "passage: "}, "default_prompt_name": "query"}


def token_vectors(text):
    return TOKEN_VECTORS[[TOKENS.index(token) for token in ["[CLS]", *text.split(), "[SEP]"]]]


def assert_answers(folder, texts, expected):
    found = load_teacher(folder).ask(texts)
    np.testing.assert_allclose(found, gramvec.unit(np.float32(expected)), atol=1e-6)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True}, lambda rows: rows[0]),
        ({"pooling_mode": "lasttoken"}, lambda rows: rows[-1]),
        ({"pooling_mode": "weightedmean"}, lambda rows: np.arange(1, len(rows) + 1) @ rows),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
            lambda rows: [*rows.max(axis=0), *rows.mean(axis=0)],
        ),
    ],
)
def test_texts_of_any_length_are_pooled_as_the_model_says(tmp_path, pooling, pool):
    texts = ["sushi piano whale", "violin", *LINES[:30], "bread"]
    folder = write_onnx_teacher(tmp_path, pooling=pooling)
    assert_answers(folder, texts, [pool(token_vectors(text)) for text in texts])


@pytest.mark.parametrize(("include_prompt", "first"), [(True, 0), (False, 3)])
def test_the_default_prompt_and_the_limit_apply(tmp_path, include_prompt, first):
    pooling = {"pooling_mode": "mean", "include_prompt": include_prompt}
    folder = write_onnx_teacher(tmp_path, limit=6, pooling=pooling, settings=PROMPTS)
    expected = token_vectors("query : sushi piano")[first:].mean(axis=0)
    assert_answers(folder, ["sushi piano whale bread"], [expected])


def test_a_dense_layer_follows_the_pooling(tmp_path):
    folder = write_onnx_teacher(tmp_path, later=["Normalize", "Dense"])
    matrix, bias = TOKEN_VECTORS[:5], TOKEN_VECTORS[5, :5]
    (dense := folder / "3_Dense").mkdir()
    save_file({"linear.weight": matrix, "linear.bias": bias}, dense / "model.safetensors")
    (dense / "config.json").write_text(json.dumps({"activation_function": "torch.nn.Tanh"}))
    pooled = gramvec.unit(token_vectors("sushi").mean(axis=0))
    assert_answers(folder, ["sushi"], [np.tanh(matrix @ pooled + bias)])


def test_a_bare_export_under_any_name_is_pooled_by_the_mean(tmp_path):
    folder = write_onnx_teacher(tmp_path)
    (folder / "modules.json").unlink()
    (folder / "onnx" / "model.onnx").rename(folder / "encoder_int8.onnx")
    assert_answers(folder, ["sushi piano"], [token_vectors("sushi piano").mean(axis=0)])


@pytest.mark.parametrize(
    ("later", "removed", "cause"),
    [([], "onnx/model.onnx", "has no ONNX file"), (["LayerNorm"], None, "has a LayerNorm module")],
)
def test_what_only_pytorch_runs_names_its_extra(tmp_path, later, removed, cause):
    folder = write_onnx_teacher(tmp_path / "teacher", later=later)
    if removed:
        (folder / removed).unlink()
    with pytest.raises(gramvec.InputError, match=rf"{cause}.* pip install '.\[teach-torch\]'"):
        teach(None, tmp_path / "m", teacher=folder, corpus=LINES)


@pytest.mark.parametrize("name", ["onnx/model.onnx", "tokenizer.json", "modules.json"])
def test_a_damaged_file_is_reported(tmp_path, name):
    (write_onnx_teacher(tmp_path) / name).write_text("{damaged")
    with pytest.raises(gramvec.InputError, match="cannot run the teacher"):
        load_teacher(tmp_path)


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


@pytest.mark.parametrize(
    ("status", "cause"),
    [(403, "not allowed or not there"), (404, "not allowed or not there"), (503, "be reached")],
)
def test_an_unknown_teacher_is_told_from_an_unreachable_one(hub_cache, monkeypatch, status, cause):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        with pytest.raises(gramvec.InputError, match=cause):
            load_teacher("some/teacher")
        hub.shutdown()


def test_a_downloaded_teacher_works_offline_and_its_commit_is_recorded(hub_cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(gramvec.ResourceError, match="cannot be reached"):
        load_teacher("some/teacher")
    commit, repository = "ab" * 20, hub_cache / "models--some--teacher"
    write_onnx_teacher(repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)

    model = teach(None, hub_cache.parent / "m", teacher="some/teacher", corpus=LINES)
    step = model.info()["history"][-1]
    assert (step["teacher"], step["revision"]) == ("some/teacher", commit)
    (repository / "refs" / "main").write_text("cd" * 20)
    with record_encoder(model._folder) as encode:
        assert encode(["sushi"]).any()


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = write_onnx_teacher(tmp_path_factory.mktemp("teacher"))
    return teach(None, tmp_path_factory.mktemp("models") / "m", teacher=folder, corpus=LINES)


def test_records_land_where_the_model_puts_their_words(taught, model, tmp_path):
    folder = write_onnx_teacher(tmp_path / "teacher", settings=PROMPTS)
    joined = teach(model, tmp_path / "joined", teacher=folder, corpus=LINES)
    texts = topic_lines(20, seed=1)
    for each in (taught, joined):
        with record_encoder(each._folder) as encode:
            vectors = encode([" ", *texts, texts[0]])
            assert encode([]).shape == (0, each.dim)
        assert not vectors[0].any() and vectors[1] == pytest.approx(vectors[-1], abs=1e-6)
        assert (vectors[1:-1] * gramvec.unit(each.embed(texts))).sum(axis=1).min() > 0.9


def test_all_of_a_record_counts_although_the_teacher_reads_32_tokens(taught):
    with record_encoder(taught._folder) as encode:
        [vector] = encode(["sushi bread " * 40 + "piano violin " * 400])
    assert TOPIC_OF[taught.neighbors(vector, 1)[0].word] == "music"


def test_encoding_records_goes_on_after_an_interruption(taught, tmp_path):
    texts, events, cache = topic_lines(700), [], tmp_path / "cache"

    def press_ctrl_c(event):
        if event.done:
            raise KeyboardInterrupt

    stopped = record_encoder(taught._folder, cache, press_ctrl_c)
    with pytest.raises(KeyboardInterrupt), stopped as encode:
        encode(texts)
    with record_encoder(taught._folder, cache, events.append, 701) as encode:
        encode(texts)
        encode(["sushi"])
    assert [event.done for event in events] == [512, 700, 700, 701]
    assert not cache.exists()


def test_a_teacher_that_cannot_be_loaded_again_is_explained(model, tmp_path, monkeypatch):
    def refusal(model):
        with pytest.raises(gramvec.InputError) as caught, record_encoder(model._folder):
            pass
        return str(caught.value)

    by_function = teach(None, tmp_path / "a", teacher=topic_teacher, corpus=LINES)
    assert "that a transformer taught" in refusal(model) == refusal(by_function)

    folder = write_onnx_teacher(tmp_path / "teacher")
    by_folder = teach(None, tmp_path / "b", teacher=folder, corpus=LINES)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install '.[teach]'" in refusal(by_folder)
    (folder / "sentence_bert_config.json").write_text("{}")
    assert f"{folder} has changed" in refusal(by_folder)
    folder.rename(tmp_path / "elsewhere")
    assert f"{folder} has gone" in refusal(by_folder)
