import re
from pathlib import Path

import gramvec
import gramvec_trainer
from tests.app.in_process import run


def test_the_command_line_names_its_flags_where_python_names_arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rare.txt").write_text("each word occurs once")
    rare = run("train", tmp_path / "rare.txt", "-o", tmp_path / "m", "--min-count", 2)
    assert re.search("reaches --min-count 2: .* lower --min-count or", rare.stderr)
    missing = run("train", "wiki_en", "-o", tmp_path / "m")
    assert (missing.status, "No such file" in missing.stderr) == (2, True)


def test_a_users_own_text_is_not_taken_for_an_argument(tmp_path):
    (tmp_path / "a.csv").write_text("title\nlamp\n")
    refused = run("index", tmp_path / "a.csv", "--field", "`force`", "-o", tmp_path / "c").error()
    assert "'`force`'" in refused


def test_no_library_message_names_a_flag():
    folders = [Path(package.__file__).parent for package in (gramvec, gramvec_trainer)]
    sources = [path for folder in folders for path in folder.rglob("*.py")]
    assert [path for path in sources if re.search(r"--(?!help)[a-z]{2}", path.read_text())] == []
