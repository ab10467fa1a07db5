import codecs
import gzip
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import gramvec
from gramvec._convert.formats import text_vectors
from tests.core.convert.samples import assert_same_vectors, import_bytes

WORDS = ["the", "1984", "a\u00a0b", "\u2009", "\u0085", "日本\u3000語", "#", '"', "nan"]
ROWS = (np.arange(3 * len(WORDS), dtype=np.float32).reshape(-1, 3) - 4) / 8
GLOVE = "".join(f"{w} {x} {y} {z:e}\n" for w, (x, y, z) in zip(WORDS, ROWS, strict=True)).encode()
VEC = b"9 3\n" + GLOVE

SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "trailing spaces": lambda text: text.replace(b"\n", b" \r\n"),
    "bom": lambda text: codecs.BOM_UTF8 + text,
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \n"),
    "no final newline": lambda text: text.rstrip(),
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "wide gaps": lambda text: text.replace(b" ", b"  "),
    "other spellings": lambda text: text.replace(b" 0.", b" +.").replace(b"e+", b"E+"),
    "gzip": gzip.compress,
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text_vectors, "_BLOCK_BYTES", 60)


def binary(after_vector=b""):
    records = zip(WORDS, ROWS, strict=True)
    return b"9 3\n" + b"".join(w.encode() + b" " + r.tobytes() + after_vector for w, r in records)


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("crime-and-punishment.vec", "vec", {}),
        ("euclidean_vectors.bin", "word2vec", {"binary": True}),
        ("test_glove.txt", "glove", {"no_header": True}),
    ],
)
def test_real_files_give_gensims_vectors(name, kind, options, tmp_path):
    report, model = import_bytes(Path(datapath(name)).read_bytes(), tmp_path)
    peer = KeyedVectors.load_word2vec_format(datapath(name), **options)
    assert (report.format, report.has_ngrams) == (kind, False)
    assert list(model.words) == peer.index_to_key
    assert_same_vectors(model, peer, peer.index_to_key)
    assert model.lookup("goverment").status == "empty"


@pytest.mark.parametrize("change", SAVED_AS)
@pytest.mark.parametrize("text", [VEC, GLOVE], ids=["vec", "glove"])
def test_text_as_people_save_it(text, change, tmp_path):
    _, model = import_bytes(SAVED_AS[change](text), tmp_path)
    assert list(model.words) == WORDS
    np.testing.assert_array_equal(model.vectors(WORDS), ROWS)


@pytest.mark.parametrize("after_vector", [b"", b"\n"])
def test_binary_from_gensim_and_from_the_c_tool(after_vector, tmp_path):
    _, model = import_bytes(binary(after_vector), tmp_path)
    assert list(model.words) == WORDS
    np.testing.assert_array_equal(model.vectors(WORDS), ROWS)


def test_a_binary_vector_may_start_like_a_line_of_text(tmp_path):
    values = b"1\n\x80?" + b"\0\0\x80?"
    report, model = import_bytes(b"1 2\nword " + values, tmp_path)
    assert (report.format, model.vector("word").tobytes()) == ("word2vec", values)


def test_odd_words_are_kept_or_counted(tmp_path):
    text = b". . . 1 2\nat name@domain.com 3 4\ncaf\xe9 5 6\n. . . 7 8\n 9 10\nend 11 12\n"
    report, model = import_bytes(text, tmp_path)
    assert list(model.words) == [". . .", "at name@domain.com", r"caf\xe9", "end"]
    assert model.vectors(model.words).tolist() == [[1, 2], [3, 4], [5, 6], [11, 12]]
    assert (report.escaped_keys, report.skipped_keys) == (1, 2)


@pytest.mark.parametrize(
    ("header", "values"), [("8 2\n", "3 4"), ("8 2\n", "0.5 -1"), ("", "0.5 -1")]
)
def test_a_phrase_may_end_in_a_number(header, values, tmp_path):
    words = ["windows 10", "new york", "web 2.0", "b", "to infinity", "c", "9 11 2001", "d"]
    text = header + "".join(f"{word} {values}\n" for word in words)
    _, model = import_bytes(text.encode(), tmp_path)
    assert list(model.words) == words
    assert model.vectors(words).tolist() == [list(map(float, values.split()))] * len(words)


@pytest.mark.parametrize("content", [VEC, GLOVE, binary()], ids=["vec", "glove", "word2vec"])
def test_max_words_keeps_the_first(content, tmp_path):
    _, model = import_bytes(content, tmp_path, max_words=4)
    assert list(model.words) == WORDS[:4]
    np.testing.assert_array_equal(model.vectors(model.words), ROWS[:4])


@pytest.mark.parametrize("encoding", ["gbk", "cp932", "iso2022_jp"])
@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_text_in_another_encoding(encoding, header, tmp_path):
    text = f"{header}中文 1 2\n表 3 4\nplain 5 6\n"
    report, model = import_bytes(text.encode(encoding), tmp_path, encoding=encoding)
    assert (list(model.words), report.escaped_keys) == (["中文", "表", "plain"], 0)
    assert model.vector("表").tolist() == [3, 4]


def test_binary_in_another_encoding_gives_gensims_words(tmp_path):
    words = ["中文".encode("gbk"), "天气".encode("gbk"), b"cut\xd6"]
    content = b"3 3\n" + b"".join(w + b" " + r.tobytes() for w, r in zip(words, ROWS, strict=False))
    report, model = import_bytes(content, tmp_path, encoding="gbk")
    peer = KeyedVectors.load_word2vec_format(
        tmp_path / "download", binary=True, encoding="gbk", unicode_errors="backslashreplace"
    )
    assert (list(model.words), report.escaped_keys) == (peer.index_to_key, 1)
    assert_same_vectors(model, peer, ["中文", "天气"])


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(encoding, tmp_path):
    with pytest.raises(gramvec.InputError, match=f"`encoding` '{encoding}' is unknown"):
        import_bytes(VEC, tmp_path, encoding=encoding)


def test_max_words_does_not_read_the_rest(tmp_path):
    report, _ = import_bytes(b"2000000 3\n" + GLOVE + b"cut of", tmp_path, max_words=9)
    assert report.words == 9


def test_an_existing_model_needs_force(tmp_path):
    import_bytes(VEC, tmp_path)
    with pytest.raises(gramvec.InputError, match="`force=True`"):
        gramvec.import_model(tmp_path / "download", tmp_path / "model")
