"""`gramvec tune`, `classify`, and `evaluate` on labels."""

import pandas as pd
import pytest

from tests.app.in_process import run
from tests.helpers import labelled_records

NAMED = ("--field", "text", "--label", "label")


@pytest.fixture
def table(tmp_path):
    pd.DataFrame(labelled_records(200, seed=1)).to_csv(path := tmp_path / "a.csv", index=False)
    return path


def test_tuning_reports_the_scores_and_evaluating_agrees(table, tmp_path):
    printed = run("tune", "-", table, *NAMED, "-o", tmp_path / "m").stdout
    assert "% before, " in printed
    assert "labels" in run("info", tmp_path / "m").stdout
    assert (
        run("evaluate", tmp_path / "m", table, *NAMED, "--json").json()["labels"]["accuracy"] > 95
    )
    assert "--force" in run("tune", "-", table, *NAMED, "-o", tmp_path / "m").error()


def test_evaluating_lists_confusions_and_unknown_labels(tuned):
    [[(given, _)]] = tuned.classify(["sushi"])
    other = min(set(tuned.labels) - {given})
    lines = f"__label__{given} sushi\n__label__{other} sushi!\n__label__new sushi?\n" * 2
    result = run("evaluate", tuned.path, "-", stdin=lines.encode())
    assert "33.3% of 6" in result.stdout
    assert f"{other} taken for {given} (2)" in result.stdout
    assert "the model lacks: 'new'" in result.stderr


def test_a_text_gets_the_librarys_labels(tuned, model_path, table):
    [expected] = tuned.classify(["sushi please"], k=2)
    found = run("classify", tuned.path, "sushi", "please", "-k", 2, "--json").json()
    assert found == {"predictions": [each._asdict() for each in expected]}
    assert run("classify", tuned.path, "-", stdin=b"sushi\n\npiano\n").stdout.count("\n") == 3
    assert "gramvec tune" in run("classify", model_path, "sushi").error()
    assert "--field" in run("classify", tuned.path, table).error()


def test_a_table_is_written_back_with_its_labels(tuned, tmp_path):
    (source := tmp_path / "a.csv").write_text("Id;Text\n007;sushi\n008;\n")
    arguments = ("classify", tuned.path, source, "--field", "text", "-k", 2, "-o")
    assert "without a label" in run(*arguments, tmp_path / "b.csv").stderr
    written = pd.read_csv(tmp_path / "b.csv", sep=";", dtype=str, keep_default_na=False)
    added = [f"predicted_{name}{end}" for end in ("", "_2") for name in ("label", "confidence")]
    assert list(written) == ["Id", "Text", *added]
    assert list(written["Id"]) == ["007", "008"]
    assert list(written["predicted_label"]) == [tuned.classify(["sushi"])[0][0].label, ""]
    pd.DataFrame({"id": [7], "text": ["sushi"]}).to_parquet(other := tmp_path / "a.parquet")
    run("classify", tuned.path, other, "--field", "text", "-o", tmp_path / "b.parquet")
    assert list(pd.read_parquet(tmp_path / "b.parquet")) == ["id", "text", *added[:2]]
    assert "also the input" in run(*arguments, source, "--force").error()
