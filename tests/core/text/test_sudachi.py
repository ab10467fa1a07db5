import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import numpy as np
import pytest
import sudachipy

import gramvec
from gramvec import InputError
from gramvec._text.normalizing import normalize
from gramvec._text.tokenizers import get_tokenizer
from tests.helpers import write_random_model

SENTENCE = "ｶﾞｲﾄﾞと一緒に、ＪＲで京都の寺を１２か所も訪ねた。"


def tokens(text):
    return get_tokenizer("sudachi").segment(text).decode().split()


def test_tokens_are_sudachis_surface_forms_of_the_normalised_text():
    analysis = sudachipy.Dictionary().tokenizer().tokenize(normalize(SENTENCE))
    assert tokens(SENTENCE) == [word.surface() for word in analysis if word.surface().strip()]
    assert {"ガイド", "jr", "京都", "12", "訪ね"} <= set(tokens(SENTENCE))


def test_a_token_is_its_own_key():
    found = tokens(SENTENCE + "愛゛の゛")
    assert list(map(get_tokenizer("sudachi").key, found)) == found


def test_line_breaks_are_kept():
    lines = get_tokenizer("sudachi").segment("京都の寺\r\n\n奈良の鹿").decode().split("\n")
    assert [line.split() for line in lines] == [["京都", "の", "寺"], [], ["奈良", "の", "鹿"]]


def test_a_line_over_sudachis_limit_is_segmented_whole():
    assert tokens("京都の寺を見る。" * 5000) == ["京都", "の", "寺", "を", "見る"] * 5000
    for unbroken in ("京都の寺を見る" * 5000, "𠮷" * 20_000):
        assert "".join(tokens(unbroken)) == unbroken


def test_threads_do_not_disturb_each_other():
    texts = [SENTENCE * repeats for repeats in range(1, 80)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokens, texts)) == list(map(tokens, texts))


def test_a_model_segments_and_normalises_its_queries(tmp_path):
    words = ["京都", "の", "ガイド"]
    model = gramvec.load(write_random_model(tmp_path / "ja", words, tokenizer="sudachi"))
    assert (model.lookup("ｶﾞｲﾄﾞ").key, model.lookup("ｶﾞｲﾄﾞ").status) == ("ガイド", "known")
    vectors = model.vectors(words)
    mean = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(axis=0)
    np.testing.assert_allclose(model.embed(["京都のｶﾞｲﾄﾞ。"])[0], mean, atol=1e-6)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    def not_installed(package):
        raise metadata.PackageNotFoundError(package)

    monkeypatch.setattr(metadata, "version", not_installed)
    with pytest.raises(InputError, match=r'pip install "\.\[ja\]"'):
        get_tokenizer("sudachi")


def test_another_dictionary_version_gives_a_warning(tmp_path, monkeypatch):
    path = write_random_model(tmp_path / "ja", ["京都", "奈良"], tokenizer="sudachi")
    with warnings.catch_warnings(action="error", category=UserWarning):
        gramvec.load(path)
    trained = metadata.version("sudachidict-core")
    monkeypatch.setattr(metadata, "version", lambda package: "20990101")
    with pytest.warns(UserWarning, match=f"20990101.*pip install sudachidict-core=={trained}"):
        model = gramvec.load(path)
    assert model.lookup("京都").status == "known"


def test_normal_forms_are_sudachis_own():
    analysis = sudachipy.Dictionary().tokenizer().tokenize(SENTENCE)
    forms = [word.normalized_form() for word in analysis if word.surface() not in "、。"]
    assert get_tokenizer("sudachi-normalized").segment(SENTENCE).decode().split() == forms
    assert {"ガイド", "JR", "訪ねる"} <= set(forms)


def test_normal_forms_keep_lines_of_any_length():
    text = "りんごを見た。" * 5000 + "\r\n\nリンゴ\n" + "ﷺ" * 5000
    lines = get_tokenizer("sudachi-normalized").segment(text).decode().split("\n")
    assert [line.split() for line in lines[:3]] == [
        ["林檎", "を", "見る", "た"] * 5000,
        [],
        ["林檎"],
    ]
    assert lines[3]
