import gzip
import json

import gramvec
from gramvec_app.cli import main
from tests.helpers import run_gramvec, syllable_words, write_random_model


def run(capsys, *arguments):
    return main(list(map(str, arguments))), *capsys.readouterr()


def test_import_reads_a_pipe_and_says_what_the_file_lacked(tmp_path):
    content = gzip.compress(b"one 1 2\ncaf\xe9 3 4\none 5 6\n")
    done = run_gramvec("import", "-", "-o", tmp_path / "model", input=content, text=False)
    assert done.returncode == 0, done.stderr
    summary, *notes = done.stdout.decode().splitlines()
    assert summary.startswith("Imported 2 words of 2 dimensions from GloVe text")
    assert "unknown words will be `empty`" in notes[0]
    assert [note[-4:] for note in notes[1:]] == [": 1.", ": 1."]
    assert "--encoding" in notes[1]
    assert gramvec.load(tmp_path / "model").words[1] == r"caf\xe9"


def test_export_import_and_align(tmp_path, capsys):
    model, file = write_random_model(tmp_path / "model", syllable_words(40)), tmp_path / "out.bin"
    status, out, err = run(capsys, "export", model, "-o", file, "--format", "word2vec", "--json")
    assert (status, json.loads(out)["format"]) == (0, "word2vec")
    assert "will not normalise" in err

    _, out, _ = run(capsys, "import", file, "-o", tmp_path / "old", "--max-words", 30, "--json")
    assert json.loads(out)["words"] == 30

    arguments = ("align", model, "--to", tmp_path / "old", "-o", tmp_path / "aligned")
    _, out, _ = run(capsys, *arguments, "--anchors", 20)
    assert "10 other words, after 1.000" in " ".join(out.split())
    _, out, _ = run(capsys, *arguments, "--force", "--json")
    assert set(json.loads(out)["moved"][0]) == {"word", "cosine"}


def test_a_mistake_gets_one_line_and_status_2(tmp_path, capsys):
    for arguments, cause in [([], "cannot read"), (["--max-words", 0], "--max-words")]:
        status, out, err = run(capsys, "import", tmp_path / "no", "-o", tmp_path / "m", *arguments)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert cause in err


def test_japanese_vectors_take_a_tokeniser_of_normal_forms(tmp_path, capsys):
    (file := tmp_path / "ja.txt").write_bytes("林檎 1 0\n食べる 0 1\n".encode("cp932"))
    arguments = ("import", file, "-o", tmp_path / "ja", "--encoding", "cp932", "--force")
    run(capsys, *arguments, "--tokenizer", "sudachi-normalized")
    assert gramvec.load(tmp_path / "ja").embed(["りんごを食べた。"], "mean").tolist() == [
        [0.5, 0.5]
    ]
