import pytest
from scipy.stats import spearmanr

import gramvec
from tests.app.in_process import run

ROWS = [
    ("Sushi, bread and butter.", "A salad for dinner", 4.5),
    ('"The senate', 'met the mayor"', 4.0),
    ("Whales; anchors -> sailors", "an opera singer", 0.5),
    ("ไทย", "piano", 1.0),
    ("a violin concert", "the treaty", 0.0),
]


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


FILES = {
    "published": "".join(f"{a}\t{b}\t{score}\n" for a, b, score in ROWS),
    "pandas": ",sentence1,sentence2,label\n"
    + "".join(f"{row},{quoted(a)},{quoted(b)},{score}\n" for row, (a, b, score) in enumerate(ROWS)),
    "glue": "index\tyear\tsentence1\tsentence2\tscore\r\n"
    + "".join(f"{row}\t2012\t{a}\t{b}\t{score}\r\n" for row, (a, b, score) in enumerate(ROWS)),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("pooling", [None, "sif"])
def test_the_score_is_that_of_the_embeddings(model, tmp_path, name, pooling):
    (file := tmp_path / name).write_text(FILES[name], encoding="utf-8")
    first, second, scores = zip(*ROWS, strict=True)
    cosines = gramvec.unit(model.embed(first, pooling)) * gramvec.unit(model.embed(second, pooling))
    expected = pytest.approx(100 * spearmanr(cosines.sum(axis=1), scores).statistic)
    result = gramvec.evaluate_sentences(model, file, pooling=pooling)
    assert result == gramvec.SentenceResult(expected, 5, 1, pooling or "centered")


def test_spaces_do_not_separate_texts(model, tmp_path):
    (file := tmp_path / "pairs").write_text("chapter two 3 was long and chapter four short 2\n")
    with pytest.raises(gramvec.InputError, match="line 1: expected two texts and a score"):
        gramvec.evaluate_sentences(model, file)


def test_the_command_reports_it(model_path, tmp_path):
    (file := tmp_path / "sts.tsv").write_text(FILES["published"], encoding="utf-8")
    command = ("evaluate", model_path, "--sentences", file, "--pooling", "sif")
    assert "over 5 pairs, 1 with an empty text, pooling sif" in run(*command).stdout
    assert run(*command, "--json").json()["sentences"][0]["pairs"] == 5
