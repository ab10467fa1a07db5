import csv
import re
import shutil

import pandas as pd
import pytest

import gramvec
from tests.app.catalogue import reply_of
from tests.app.in_process import run

TABLE = (
    'sku,title,brand\nT-1,"Sony Bravia 40"" TV",Sony\nT-2,LG 40 inch TV,LG\nK-1,電気ケトル,象印\n'
)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "products.csv").write_text(TABLE, encoding="cp932")
    return tmp_path / "products.csv"


def test_from_a_table_to_a_search_and_a_join(table, tmp_path):
    folder, reading = tmp_path / "products", ["--field", "title", "--encoding", "cp932"]
    built = run("index", table, *reading, "--id", "sku", "-o", folder)
    assert "spelling alone" in built.stdout, built.stderr
    assert run("info", folder).stdout.startswith(built.stdout)
    header, best, *_ = run("search", folder, "sony", "tv").stdout.splitlines()
    assert header.split() == ["score", "id", "title"]
    assert best.endswith('T-1  Sony Bravia 40" TV')
    assert "K-1" in run("search", folder, "けとる").stdout
    assert "T-1" not in run("search", folder, "sony tv", "--filter", "brand=LG").stdout
    assert run("search", folder, "sony", "--min-score", 0.99) == (0, "", "no record matches\n")

    joined = run("match", folder, table, *reading, "-o", tmp_path / "joined.csv")
    assert "3 of 3 rows have a match" in joined.stdout, joined.stderr
    with (tmp_path / "joined.csv").open(encoding="utf-8-sig") as file:
        assert [row["match_id"] for row in csv.DictReader(file)] == ["T-1", "T-2", "K-1"]
    again = ["match", folder, table, *reading, "-o", tmp_path / "joined.csv"]
    assert "--force" in run(*again).error()
    assert run(*again, "--force", "--json", "--filter", "brand=象印").json()["matched"] == 1


def test_records_are_changed_read_and_filtered(tmp_path):
    folder, table = tmp_path / "shop", b"sku,title,a=b,price\nA,red lamp,Sony,9.50\nB,lamp,LG,20\n"
    given = ["index", "-", "--weight", "title=2", "--id", "sku", "-o", folder, "--json"]
    assert run(*given, stdin=b"sku,title\n").json()["weights"] == [2]
    assert (
        run("upsert", folder, "-", stdin=table).stdout == "added 2 and replaced 0; records now: 2\n"
    )
    assert run("get", folder, "B").json()["price"] == "20"

    def found(*command):
        return [hit["id"] for hit in run(*command, "--json").json()["hits"]]

    assert found("search", folder, "lamp", "--filter", "price>=9", "--filter", "price < 10") == [
        "A"
    ]
    assert found("similar", folder, "A", "--filter", "a=b=LG") == ["B"]
    assert "there is 'Sony'" in run("search", folder, "lamp", "--filter", "a=b=sony").stderr
    assert "price>=10" in run("search", folder, "lamp", "--filter", "price=10..50").error()
    assert (
        "clash" in run("search", folder, "x", "--filter", "price=1", "--filter", "price>1").error()
    )
    assert "line 3" in run("upsert", folder, "-", stdin=b"sku,title\nC,desk\n,rug\n").error()
    assert run("delete", folder, "A", "C").stdout == "deleted 1 of 2; records now: 1\n"
    assert "no record has the id 'A'" in run("get", folder, "A").error()
    assert "like title=3" in run("index", "-", "--weight", "3", "-o", folder).error()


def test_every_form_of_a_table_gives_one_collection_and_one_join(table, tmp_path):
    frame, parts = pd.read_csv(table, encoding="cp932"), tmp_path / "parts"
    frame.to_csv(tmp_path / "a.tsv.gz", sep="\t", index=False)
    frame.to_csv(tmp_path / "a.csv.zip", sep=";", index=False, encoding="utf-8-sig")
    frame.to_json(tmp_path / "a.json", orient="records", indent=2)
    frame.to_parquet(tmp_path / "a.parquet")
    parts.mkdir()
    frame[:1].to_csv(parts / "1.csv", index=False)
    frame[1:].to_json(parts / "2.jsonl", orient="records", lines=True)
    folder, joined, results = tmp_path / "c", tmp_path / "joined.jsonl", []
    for source in (*tmp_path.glob("a.*"), parts, "-"):
        given, stdin = [source, "--field", "title", "--force"], frame.to_csv(index=False).encode()
        info = run("index", *given, "--id", "sku", "-o", folder, "--json", stdin=stdin).json()
        assert run("match", folder, *given, "-o", joined, stdin=stdin).status == 0
        results.append((info["fingerprint"], joined.read_bytes()))
    assert results == results[:1] * 6


def test_force_deletes_no_file_of_the_users(table, tmp_path):
    command = ["index", table, "--field", "title", "--encoding", "cp932", "--force", "-o"]
    assert run(*command, tmp_path / "c").status == 0
    (tmp_path / "c" / "notes.txt").write_text("mine")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert "'notes.txt'" in run(*command, tmp_path / "c").error()
    assert "not be replaced" in run(*command, tmp_path).error()
    assert "is a file" in run(*command, table).error()
    assert {file: file.read_bytes() for file in before} == before


def test_a_search_shows_both_parts_and_its_json_is_the_routes(catalogue):
    shown = run("search", catalogue.path, "violin").stdout
    assert shown.split()[:3] == ["score", "spelling", "meaning"]
    assert "anchor\\u001b[2J" in shown
    assert run("search", catalogue.path, "violin", "-k", 2, "--meaning", 0.8, "--json").json() == {
        "collection": "catalogue",
        "fingerprint": catalogue.fingerprint,
        **reply_of(catalogue.search("violin", 2, meaning=0.8)),
    }


def test_plain_lines_from_standard_input_with_a_model(tmp_path, model):
    command = ["index", "-", "--model", model.path, "-o", tmp_path / "lines", "--json"]
    info = run(*command, stdin=b"violin\nsushi\n").json()
    assert (info["size"], info["model"]["fingerprint"]) == (2, model.fingerprint)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "give --field one of: 'sku', 'title', 'brand'"),
        (["--field", "name"], "no field 'name'"),
        (["--field", "title", "--id", "code"], "give --id one of"),
        (["--field", "title", "--meaning", "0.5"], "--meaning needs a --model"),
    ],
)
def test_a_mistake_in_indexing_names_the_flag(table, tmp_path, arguments, expected):
    assert (
        expected
        in run("index", table, "--encoding", "cp932", "-o", tmp_path / "c", *arguments).error()
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,x\nB,y\nA,z", r"line 2 of .* and line 4 of .* have the same id, 'A'.* --id"),
        ("A,x\n,y", r"line 3 of .* has no id in 'sku'"),
        ("A,\nB, ", "no record has any text in 'title'; choose other --field"),
    ],
)
def test_a_mistake_in_the_records_names_its_row(tmp_path, rows, expected):
    command = ["index", "-", "--field", "title", "--id", "sku", "-o", tmp_path / "c"]
    assert re.search(expected, run(*command, stdin=f"sku,title\n{rows}\n".encode()).error())
    assert not list(tmp_path.iterdir())


def test_verify_names_a_damaged_file(catalogue, tmp_path):
    folder = shutil.copytree(catalogue.path, tmp_path / "copy")
    assert run("verify", folder, "--json").json()["fingerprint"] == catalogue.fingerprint
    records = folder / "segment-0.npy.tar"
    records.write_bytes(records.read_bytes().replace(b"guitar", b"guiter"))
    for command in (["verify", folder], ["info", folder], ["search", folder, "violin"]):
        assert "segment-0.npy.tar does not match" in run(*command).error()


@pytest.mark.parametrize(
    "command",
    [
        "neighbors C word",
        "embed C -",
        "evaluate C --pairs FILE",
        "export C -o OUT",
        "compress C -o OUT",
        "reindex C -o OUT",
        "align M --to C -o OUT",
        "train FILE --from C -o OUT",
        "index FILE --model C -o OUT",
        "search M word",
        "match M FILE -o OUT.csv",
    ],
)
def test_the_wrong_kind_of_folder_is_named(command, catalogue, model, topic_corpus, tmp_path):
    paths = {"C": catalogue.path, "M": model.path, "FILE": topic_corpus}
    paths |= {name: tmp_path / name for name in ("OUT", "OUT.csv")}
    error = run(*(paths.get(word, word) for word in command.split())).error()
    kinds = "collection, not a model" if " C" in command else "model, not a collection"
    assert f"is a {kinds}" in error


def test_neither_kind_replaces_the_other(catalogue, model, topic_corpus, tmp_path):
    folders = [shutil.copytree(each.path, tmp_path / each.path.name) for each in (catalogue, model)]
    assert "not be replaced" in run("reindex", model.path, "-o", folders[0], "--force").error()
    assert "not be replaced" in run("index", topic_corpus, "-o", folders[1], "--force").error()
    assert list(map(gramvec.is_collection, folders)) == [True, False]
