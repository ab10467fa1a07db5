"""A program that follows the last release's manual keeps working."""

import contextlib
import gzip
import json
import lzma
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gramvec
import gramvec_trainer
from tests.app.in_process import run
from tests.app.serving import serving
from tests.helpers import TOPIC_WORDS, topic_lines, topic_teacher

MANUAL = (Path(__file__).with_name("fixtures") / "release-0.3.0" / "examples.md").read_text("utf-8")
NAMED = "new york times edition king woman man paris japan france tokyo osaka volcano cheap flights"
LINES = topic_lines(400) + [f"{NAMED} the cabinet resigned after a close vote"] * 20
TEXT = "\n".join(LINES) + "\n"
PRODUCTS = """sku,title,brand,description,colour
1,Sony TV 40 inch,Sony,a television for the opera,black
2,Sony headphones,Sony,for violin and piano,black
3,Electric kettle,Acme,for dinner,grey
""" + "".join(f"{sku},Item {sku},Acme,{line},red\n" for sku, line in enumerate(LINES, 4))
WORDS = [word for words in TOPIC_WORDS.values() for word in words]
PAIRS = "sushi\tnoodle\t9\nsushi\tsenate\t1\nviolin\tpiano\t8\nwhale\topera\t2\n"
FILES = {
    **dict.fromkeys(["corpus.txt", "a.txt", "new.txt", "news.txt", "held-out.txt"], TEXT),
    **dict.fromkeys(["notes/a.txt", "texts/b.txt", "more-text/a.txt"], TEXT),
    **dict.fromkeys(["corpus.txt.xz", "wiki.txt.xz", "titles.txt.gz"], TEXT),
    **dict.fromkeys(["ws353.tsv", "rw.tsv", "stsb.tsv"], PAIRS),
    "posts.jsonl.gz": "".join(json.dumps({"body": line}) + "\n" for line in LINES),
    "products.csv": PRODUCTS,
    "orders.csv": "order,item\n1,sony tv 40 inch\n",
    "questions-words.txt": ": gram-plural\nviolin violins piano pianos\n",
    "typos.tsv": "goverment\tgovernment\n",
}


def examples():
    for page in MANUAL.split("\n## ")[1:]:
        for number, block in enumerate(re.findall(r"(?s)```(\w+)\n(.*?)```", page), 1):
            marks = [pytest.mark.teacher] if re.search(r"teach[ (]", block[1]) else []
            yield pytest.param(*block, id=f"{page.split()[0]}-{number}", marks=marks)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files and folders that the examples expect to find."""
    folder = tmp_path_factory.mktemp("examples")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        pack = {".gz": gzip.compress, ".xz": lzma.compress}.get(Path(name).suffix, bytes)
        (folder / name).write_bytes(pack(text.encode()))
    config = gramvec_trainer.TrainConfig(sample=0, buckets=2000)
    model = gramvec_trainer.train(folder / "corpus.txt", folder / "en", config)
    for name in ("MODEL", "model", "my-model", "new", "old"):
        shutil.copytree(model.path, folder / name)
    gramvec.export_model(model, folder / "cc.en.300.bin")
    (folder / "cc.en.300.bin.gz").write_bytes(
        gzip.compress((folder / "cc.en.300.bin").read_bytes(), 1)
    )
    glove = (" ".join([word, *map(str, model.vector(word))]) + "\n" for word in WORDS)
    (folder / "glove.6B.100d.txt").write_text("".join(glove), "utf-8")
    gramvec.build_collection(folder / "products.csv", folder / "products", fields="title")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder / "en", folder / "products") as server:
        yield server


@pytest.mark.filterwarnings("ignore::UserWarning")  # The corpora are tiny.
@pytest.mark.parametrize(("language", "code"), list(examples()))
def test_an_example_runs(language, code, folder, request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "work"))
    # A language's whole word list would take minutes to teach.
    monkeypatch.setattr("wordfreq.get_frequency_dict", lambda *_: dict.fromkeys(WORDS, 0.01))
    if "localhost:8000" in code:
        address = request.getfixturevalue("server").url.removeprefix("http://")
        code = code.replace("localhost:8000", address)
    if language == "python":
        run_python(code)
    else:
        for command in re.split(r"\n(?=\w)", code.strip()):
            run_command(command)


def run_python(code):
    written = re.findall(r'(?:import_model|build_collection|train)\(.*?, "([\w-]+)"', code)
    for name in written:
        shutil.rmtree(name, ignore_errors=True)
    given = {
        "gramvec": gramvec,
        "gramvec_trainer": gramvec_trainer,
        "model": gramvec.load("model"),
        "cursor": ((line,) for line in LINES),
        "token_lists": [line.split() for line in LINES],
        "dictionaries": [{"text": line} for line in LINES],
        "frame": pd.DataFrame({"title": LINES, "body": LINES}),
        "my_encode_function": lambda texts: np.tile(topic_teacher(texts), 4),
    }
    exec(code, given)
    assert all(Path(name, "manifest.json").exists() for name in written)


def run_command(command):
    program, *arguments = shlex.split(command, comments=True)
    if arguments[0] == "serve":
        return  # The server of this module stands in for it.
    output = Path(arguments[arguments.index("-o") + 1]) if "-o" in arguments else None
    if output and "--force" not in arguments:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(output)
    if program == "gramvec" and ">" not in arguments:
        status, printed, messages = run(*arguments)
    else:
        command = command.replace("curl ", "curl --fail-with-body --noproxy '*' ")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        status, printed, messages = done.returncode, done.stdout, done.stderr
        if ">" in arguments:
            printed = Path(arguments[-1]).read_text()
    assert status == 0, (command, printed, messages)
    assert output.exists() if output else printed
