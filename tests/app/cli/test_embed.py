import select
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.app.in_process import run
from tests.helpers import gramvec_command

TEXTS = ["sushi, and bread", "", "piano\nviolin"]


@pytest.fixture
def table(tmp_path):
    pd.DataFrame({"id": [1, 2, 3], "text": TEXTS}).to_csv(tmp_path / "in.csv", sep=";")
    return tmp_path / "in.csv"


def test_records_to_a_file_keep_their_rows(model, model_path, table, tmp_path):
    arguments = ["embed", model_path, table, "--field", "text", "-o", tmp_path / "out.npy"]
    done = run(*arguments)
    assert "3 vectors of 24 values, 1 of them empty" in done.stdout
    assert "no text in 1 of 3 records, starting with line 3" in done.stderr
    assert np.array_equal(np.load(tmp_path / "out.npy"), model.embed(TEXTS))
    assert "--force" in run(*arguments).error()
    assert run(*arguments, "--force", "--json").json()["rows"] == 3


def test_records_need_a_field(model_path, table):
    assert "give --field one of: 'id', 'text'" in run("embed", model_path, table).error()


def test_a_bad_byte(model_path, topic_corpus, tmp_path):
    (path := tmp_path / "bad.txt").write_bytes(b"piano violin\nsushi \xff bread\n")
    for arguments in (["embed", model_path, path], ["evaluate", model_path, "--objective", path]):
        error = run(*arguments).error()
        assert "line 2 of" in error
        assert "--encoding-errors replace" in error
        assert run(*arguments, "--encoding-errors", "replace")[0] == 0


def test_a_missing_file_is_never_taken_for_text(model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for arguments in (
        ["embed", model_path, "wiki_en", "-o", "out.npy"],
        ["evaluate", model_path, "--objective", "wiki_en"],
        ["train", "wiki_en", "-o", "model"],
    ):
        assert "cannot read wiki_en: No such file" in run(*arguments).error()


@pytest.mark.parametrize(
    ("header", "line"), [("", '{"text": "%s"}\n\n'), ("id,text\n", "1,%s\r\n")]
)
def test_a_record_is_answered_before_the_input_ends(model, model_path, header, line):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    command = gramvec_command("embed", model_path, "--field", "text")
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write(header.encode())
        for text in ("piano", "a whale"):
            process.stdin.write((line % text).encode())
            assert select.select([process.stdout], [], [], 120)[0]
            row = np.float32(process.stdout.readline().decode().split())
            assert np.array_equal(row, model.embed([text])[0])
    assert process.returncode == 0


def test_repair_mends_the_words_of_each_text(model, model_path, tmp_path):
    arguments, typed = ["embed", model_path, "--repair"], b"goverment voilin\n"
    expected = model.embed(["government violin"])
    assert np.array_equal(np.float32([run(*arguments, stdin=typed).stdout.split()]), expected)
    run(*arguments, "-o", tmp_path / "out.npy", stdin=typed)
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)
