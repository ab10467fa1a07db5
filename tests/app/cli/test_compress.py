import json

import gramvec
from gramvec_app.cli import main


def test_the_report_is_printed_as_text(model_path, tmp_path, capsys):
    assert main(["compress", str(model_path), "-o", str(tmp_path / "small")]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("MB ->", " known words", "unknown words", "overlap"))


def test_options_reach_the_model(model_path, tmp_path, capsys):
    options = ["--dsub", "3", "--ngram-dsub", "6", "--max-ngrams", "100", "--json"]
    assert main(["compress", str(model_path), "-o", str(tmp_path / "small"), *options]) == 0
    assert json.loads(capsys.readouterr().out)["ngram_rows_after"] == 100
    assert gramvec.load(tmp_path / "small").info()["history"] == [
        {"step": "compress", "method": "pq", "dsub": 3, "ngram_dsub": 6, "max_ngrams": 100}
    ]


def test_a_wrong_method_gets_one_line(model_path, tmp_path, capsys):
    assert main(["compress", str(model_path), "-o", str(tmp_path / "x"), "--method", "zip"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "float16" in line
