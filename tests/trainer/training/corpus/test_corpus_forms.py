"""However a corpus is stored or passed, one thread trains the same model."""

import io
import json
import shutil
import signal
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from xopen import xopen

import gramvec
import gramvec_trainer
from gramvec import InputError
from gramvec_trainer import TrainConfig
from tests.archives import tar_of, zip_of
from tests.helpers import run_gramvec, topic_lines

LINES = [line.replace("café", "кафе") for line in topic_lines(300)]
TEXT = "\n".join(LINES) + "\n"
SETTINGS = {"dim": 24, "epochs": 1, "sample": 0, "buckets": 5000, "threads": 1}


@pytest.fixture
def train(tmp_path):
    def run(corpus, **settings):
        return gramvec_trainer.train(corpus, tmp_path / "model", TrainConfig(**SETTINGS | settings))

    return run


@pytest.fixture(scope="module")
def assert_same_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    corpus = write(folder / "corpus.txt", TEXT)
    expected = gramvec_trainer.train(corpus, folder / "model", TrainConfig(**SETTINGS))

    def check(model):
        assert list(model.words) == list(expected.words)
        assert np.array_equal(model.words.counts, expected.words.counts)
        words = [*expected.words, "goverment"]
        assert np.array_equal(model.vectors(words), expected.vectors(words))

    return check


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with xopen(path, "wb", threads=0) as file:
        file.write(text.encode(encoding))
    return path


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed(train, assert_same_model, tmp_path, suffix):
    assert_same_model(train(str(write(tmp_path / f"corpus.{suffix}", TEXT))))


def test_standard_input(train, assert_same_model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert_same_model(train("-"))


@pytest.mark.parametrize("form", ["folder", "paths", "strings"])
def test_split_over_files(train, assert_same_model, tmp_path, form):
    folder = tmp_path / "my texts"
    parts = {"a/1.txt": LINES[:100], "a/2.gz": LINES[100:200], "a/3": [], "b c": LINES[200:]}
    paths = [write(folder / name, "\n".join(lines)) for name, lines in parts.items()]
    write(folder / ".git" / "notes", "hidden words\n" * 9)
    (folder / "a" / "loop").symlink_to(folder)
    assert_same_model(train({"folder": folder, "paths": paths, "strings": map(str, paths)}[form]))


@pytest.mark.parametrize(
    "make",
    [list, iter, lambda lines: [line.split() for line in lines], lambda _: io.StringIO(TEXT)],
    ids=["list", "generator", "token lists", "open file"],
)
def test_python_iterables(train, assert_same_model, make):
    assert_same_model(train(make(LINES)))


@pytest.mark.parametrize("tokenizer", ["words", "unicode", "whitespace"])
def test_bom_crlf_blank_lines_and_no_final_newline(train, assert_same_model, tmp_path, tokenizer):
    path = write(tmp_path / "windows.txt", "\r\n\r\n".join(LINES), "utf-8-sig")
    assert_same_model(train(path, tokenizer=tokenizer))


def test_another_encoding(train, assert_same_model, tmp_path):
    path = write(tmp_path / "legacy.txt", TEXT, encoding := "shift_jis")
    with pytest.raises(InputError, match=r"legacy\.txt .*`encoding`"):
        train(path)
    assert_same_model(train(path, encoding=encoding))


def test_json_lines(train, assert_same_model, tmp_path):
    records = [{"id": 1, "text": f"{line}\ud83d"} for line in LINES] + [{"text": None}]
    path = write(tmp_path / "corpus.jsonl.gz", "\r\n\n".join(map(json.dumps, records)))
    with pytest.raises(InputError, match="`field`"):
        train(path)
    with pytest.warns(match="no text in 1 of 301 records"):
        assert_same_model(train(path, field="text"))


@pytest.mark.parametrize("form", ["csv", "parquet", "json"])
def test_tables(train, assert_same_model, tmp_path, form):
    frame = pd.DataFrame({"id": range(150), "title": LINES[::2], "body": LINES[1::2]})
    path = tmp_path / f"corpus.{form}"
    getattr(frame, f"to_{form}")(path, **({"orient": "records"} if form == "json" else {}))
    with pytest.raises(InputError, match="`field` one of: 'id', 'title', 'body'"):
        train(path)
    assert_same_model(train(path, field=["title", "body"]))


def test_a_sheet_of_a_workbook(train, assert_same_model, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "corpus.xlsx") as book:
        for sheet, lines in (("Old", ["other words"]), ("New", LINES)):
            pd.DataFrame({"text": lines}).to_excel(book, sheet_name=sheet)
    assert_same_model(train(path, field="text", sheet="New"))


@pytest.mark.parametrize(
    "make", [pd.Series, pl.Series, lambda lines: pd.DataFrame({"text": lines}), gramvec.Lines]
)
def test_columns(train, assert_same_model, make):
    assert_same_model(train(make(LINES)))


@pytest.mark.parametrize("archive", [zip_of, tar_of])
def test_archives(train, assert_same_model, tmp_path, archive):
    parts = {"1.txt": LINES[:100], "__MACOSX/1.txt": ["junk"] * 9, "more/2.txt": LINES[100:]}
    path = tmp_path / "corpus"
    path.write_bytes(archive({name: "\n".join(lines).encode() for name, lines in parts.items()}))
    assert_same_model(train(path))


def test_a_bad_byte(train, assert_same_model, tmp_path):
    (path := tmp_path / "corpus.txt").write_bytes(TEXT.encode() + b"\xff\n")
    with pytest.raises(InputError, match=r"line 301 of .*`encoding_errors='replace'`"):
        train(path)
    assert_same_model(train(path, encoding_errors="replace"))


def test_a_run_that_writes_into_its_corpus_folder_resumes(assert_same_model, model_path, tmp_path):
    write(tmp_path / "corpus.txt", TEXT)
    shutil.copytree(model_path, tmp_path / "earlier model")
    config = TrainConfig(**SETTINGS)

    def stop(event):
        if event.stage == "training":
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(gramvec_trainer.TrainingInterrupted):
        gramvec_trainer.train(tmp_path, tmp_path / "model", config, progress=stop)
    assert (tmp_path / "model.checkpoint").is_dir()
    model = gramvec_trainer.train(tmp_path, tmp_path / "model", config, resume=True)
    assert_same_model(model)
    assert_same_model(gramvec_trainer.train(tmp_path, model.path, config, force=True))


@pytest.mark.parametrize("inside", ["", "corpus.txt", "manifest.json"])
def test_a_corpus_inside_the_output_is_not_replaced(model_path, tmp_path, inside):
    model = shutil.copytree(model_path, tmp_path / "model")
    if inside == "corpus.txt":
        write(model / inside, TEXT)
    before = {file.name: file.read_bytes() for file in model.iterdir()}
    with pytest.raises(InputError):
        gramvec_trainer.train(model / inside, model, TrainConfig(**SETTINGS), force=True)
    assert {file.name: file.read_bytes() for file in model.iterdir()} == before


def test_records(train, assert_same_model):
    assert_same_model(train(({"text": line} for line in LINES), field="text"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": 3}', "is not a string"),
        ('{"text": "cut of', "is not a JSON object"),
        ("[" * 100_000, "is not a JSON object"),
    ],
    ids=["number", "cut off", "nested"],
)
def test_a_bad_json_line_is_located(train, tmp_path, line, message):
    path = write(tmp_path / "corpus.jsonl", '{"text": "fine"}\n' + line)
    with pytest.raises(InputError, match=rf"line 2 of \S+corpus\.jsonl {message}"):
        train(path, field="text")


@pytest.mark.parametrize(
    "corpus",
    ["corpsu", "", ["corpus", "corpsu"]],
)
def test_a_mistyped_path_is_not_taken_for_text(train, tmp_path, monkeypatch, corpus):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "corpus", TEXT)
    with pytest.raises(InputError, match="cannot read"):
        train(corpus, min_count=1)


def test_sentences_are_not_taken_for_paths(train):
    lines = ["See notes.txt", ".", "Tea and/or coffee.", "It rained.", "Yes.", "京都/奈良"]
    assert "coffee" in train(lines, min_count=1).words


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([], "empty"),
        (["", "?! ..."], "empty"),
        (["some rare words", "and more"], "`min_count=2`: the highest count in the corpus is 1"),
        (["echo echo"] * 9 + ["rare"], "only one word, 'echo'"),
        (["x" * 2000] * 9, "over 256 characters"),
        ([b"some bytes"], "item 0 of the corpus is of type bytes"),
        ([{"text": "a record"}], "`field`"),
        (None, "a corpus is a path or an iterable"),
    ],
)
def test_an_unusable_corpus_gives_the_cause_and_no_model(train, tmp_path, corpus, message):
    with pytest.raises(InputError, match=message):
        train(corpus)
    assert not list(tmp_path.iterdir())


def test_raw_japanese_from_a_pipe_to_a_query(tmp_path):
    text = "京都の寺をｶﾞｲﾄﾞと歩いた。\n奈良の公園で鹿を見た。\n" * 50
    options = ["-o", tmp_path / "ja", "--tokenizer", "sudachi", "--dim", 24]
    trained = run_gramvec("train", "-", *options, input=text, encoding="utf-8")
    assert trained.returncode == 0, trained.stderr
    model = gramvec.load(tmp_path / "ja")
    assert {"京都", "ガイド", "鹿"} <= set(model.words)
    assert model.lookup("京都寺").status == "composed"
