import gzip
import json
import select
import shutil
import subprocess

import numpy as np
import pytest

from tests.app.in_process import run
from tests.app.serving import serving
from tests.helpers import gramvec_command


def test_vector_says_how_each_word_was_obtained(model, model_path):
    words = ["Sushi", "goverment", "東京", ""]
    data = run("vector", model_path, *words, "--json").json()["data"]
    assert [each["status"] for each in data] == ["known", "composed", "empty", "empty"]
    assert np.array_equal(np.float32([each["vector"] for each in data]), model.vectors(words))
    heading, numbers = run("vector", model_path, "Sushi").stdout.splitlines()
    assert heading == "Sushi (known, coverage 1.00, key sushi)"
    assert np.array_equal(np.float32(numbers.split()), model.vector("sushi"))


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-k 500 --exact", {"k": 500, "exact": True}),
        ("--repair", {"repair": True}),
        ("-k 80 --min-score 0.8", {"k": 80, "min_score": 0.8}),
        ("--min-count 235", {"min_count": 235}),
        ("--among piano --among Senate", {"among": ["piano", "senate"]}),
        ("-k 80 --exclude government", {"k": 80, "exclude": ["government"]}),
    ],
)
def test_neighbors_equal_those_of_python(model, model_path, flags, options):
    answer = run("neighbors", model_path, "goverment", *flags.split(), "--json").json()
    expected = model.neighbors("goverment", **options)
    assert expected
    assert answer["neighbors"] == [each._asdict() for each in expected]


def test_json_equals_the_replies_of_the_service(model_path):
    queries = {
        "neighbors": {"word": "Goverment"},
        "contexts": {"word": "goverment"},
        "similarity": {"a": "Sushi", "b": "東京"},
        "analogy": {"a": "piano", "b": "pianos", "c": "whalle"},
    }
    with serving(model_path) as server:
        for repair, flags in ((False, ["--json"]), (True, ["--json", "--repair"])):
            for name, words in queries.items():
                reply = server.client.get(f"/v1/{name}", params={**words, "repair": repair})
                assert run(name, model_path, *words.values(), *flags).json() == reply.json()
            body = {"words": ["Sushi", "goverment"], "repair": repair}
            reply = server.client.post("/v1/vectors", json=body)
            assert run("vector", model_path, *body["words"], *flags).json() == reply.json()
        reply = server.client.post("/v1/embeddings", json={"input": "a piano", "normalize": False})
        assert [run("embed", model_path, "--json", stdin=b"a piano").json()] == reply.json()["data"]


def test_text_answers(model, model_path):
    heading, *rows = run("neighbors", model_path, "goverment", "--repair").stdout.splitlines()
    assert heading.startswith("goverment (repaired with government, coverage 0.")
    expected = model.neighbors("goverment", repair=True)
    assert [row.split() for row in rows] == [[word, f"{score:.4f}"] for word, score in expected]
    unseen = "東京 (empty, coverage 0.00, no part of it was seen in training)\n"
    assert run("neighbors", model_path, "東京") == (0, unseen, "")
    score = run("similarity", model_path, "piano", "violin").stdout.splitlines()[-1]
    assert score == f"{model.similarity('piano', 'violin'):.4f}"
    best = run("analogy", model_path, "piano", "pianos", "whale", "-k", 1).stdout.split()[-2]
    assert best == model.analogy("piano", "pianos", "whale")[0].word
    likeliest = run("contexts", model_path, "piano", "-k", 1).stdout.split()[-2]
    assert likeliest == model.contexts("piano")[0].word


def test_k_must_be_positive(model_path):
    assert "at least 1" in run("neighbors", model_path, "piano", "-k", 0).error()


@pytest.mark.parametrize("pooling", ["mean", "sif"])
def test_embed_gives_one_result_for_each_line(model, model_path, pooling):
    texts = ["sushi and bread", "", "a </s> b", "piano\u2028violin\x0bopera", "goverment"]
    stdin = "\r\n".join(texts).encode("utf-8-sig")
    printed = run("embed", model_path, "--pooling", pooling, stdin=stdin).stdout
    rows = np.float32([line.split() for line in printed.splitlines()])
    assert np.array_equal(rows, model.embed(texts, pooling))


def test_embed_reads_a_long_compressed_file(model, model_path, tmp_path):
    texts = [f"café {'piano ' * (number % 50)}" for number in range(3000)]
    file = tmp_path / "texts.gz"
    file.write_bytes(gzip.compress("\n".join(texts).encode("utf-16-le")))
    assert "--encoding" in run("embed", model_path, file).error()
    printed = run("embed", model_path, file, "--encoding", "utf-16-le", "--json").stdout
    rows = [json.loads(line) for line in printed.splitlines()]
    assert [row["index"] for row in rows] == list(range(3000))
    assert np.array_equal(np.float32([row["embedding"] for row in rows]), model.embed(texts))


def test_embed_answers_before_its_input_ends(model, model_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(gramvec_command("embed", model_path), **pipes) as process:
        for text in ("piano", "a whale"):
            process.stdin.write(f"{text}\n".encode())
            assert select.select([process.stdout], [], [], 120)[0]
            row = np.float32(process.stdout.readline().decode().split())
            assert np.array_equal(row, model.embed([text])[0])
    assert process.returncode == 0


def test_info_and_verify(model, model_path):
    assert run("info", model_path, "--json").json() == model.info()
    text = run("info", model_path).stdout
    assert all(fact in text for fact in (model.fingerprint, "80 words", "dim 24", "recall@10"))
    assert run("verify", model_path, "--json").json()["fingerprint"] == model.fingerprint
    assert "intact" in run("verify", model_path).stdout


@pytest.mark.parametrize("command", [["verify"], ["vector", "sushi"]])
def test_a_changed_byte_is_noticed(model_path, tmp_path, command):
    copy = shutil.copytree(model_path, tmp_path / "copy")
    content = bytearray((copy / "vectors.npy").read_bytes())
    content[-5] ^= 1
    (copy / "vectors.npy").write_bytes(content)
    assert "vectors.npy does not match" in run(command[0], copy, *command[1:]).error()


def test_evaluate_reports_every_kind(model_path, topic_corpus, tmp_path):
    files = {
        "pairs": "My pairs\npiano violin 9\npiano whale 1\nsenate goverment 8\nsushi mayor 2\n",
        "analogies": ": gram1\npiano pianos whale whales\nx y z w\n",
        "misspellings": "goverment government\n",
    }
    flags = ["--objective", topic_corpus]
    for kind, text in files.items():
        (tmp_path / kind).write_text(text)
        flags += [f"--{kind}", tmp_path / kind]

    result = run("evaluate", model_path, *flags, "--json")
    assert result.stderr.startswith(f"warning: {tmp_path / 'pairs'}, line 1: ")
    assert "'My pairs'; it is skipped" in result.stderr
    report = result.json()
    assert (report["pairs"][0]["pairs"], report["pairs"][0]["in_vocabulary"]) == (4, 3)
    assert report["analogies"][0]["syntactic"]["in_vocabulary"] == 1
    assert report["analogies"][0]["semantic"]["accuracy"] is None
    assert [each["repair"] for each in report["misspellings"]] == [False, True]
    assert report["objective"]["sampled"] is False

    text = run("evaluate", model_path, *flags).stdout
    assert (
        f"Spearman {report['pairs'][0]['spearman']:.1f} over 4 pairs, 3 in the vocabulary" in text
    )
    assert all(part in text for part in ("gram1", "with repair", "exact: all 80 words"))
    assert f"{report['objective']['gap']:.4f}" in text


def test_evaluate_needs_something_to_do(model_path):
    assert "--pairs" in run("evaluate", model_path).error()
