import csv
import datetime
import decimal
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gramvec
from gramvec import InputError, QueryError
from gramvec._io.tables import writing
from tests.helpers import syllable_words

PRODUCTS = [
    {"id": "T-1", "title": "Sony Bravia television", "score": 5, "note": "=1+1"},
    {"id": "T-2", "title": "Sharp Aquos television", "score": -3},
    {"id": "K-1", "title": "象印の電気ケトル", "score": 4.5, "tags": ["台所"]},
]
ORDERS = [{"title": "sony televison", "n": 1}, {"title": "zzzz", "n": 2}, {"title": "電気けとる"}]
ADDED = ["rank", "id", "score", "title", "score_2", "note", "tags"]


@pytest.fixture(scope="module")
def products(tmp_path_factory):
    return gramvec.build_collection(
        PRODUCTS, tmp_path_factory.mktemp("match") / "c", fields="title"
    )


def read(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".jsonl":
            return list(map(json.loads, file))
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_every_row_is_written_beside_its_matches(products, tmp_path, ending):
    path = tmp_path / f"out.{ending}"
    report = products.match(iter(ORDERS), path, fields="title", k=2)
    assert report == gramvec.MatchReport(rows=3, matched=2, bytes=path.stat().st_size)
    rows = read(path)
    added = ADDED[:-1] if ending == "jsonl" else ADDED
    assert list(rows[0]) == ["title", "n", *(f"match_{name}" for name in added)]
    names = "title", "match_rank", "match_id"
    assert [tuple(str(row[name] or "") for name in names) for row in rows] == [
        ("sony televison", "1", "T-1"),
        ("sony televison", "2", "T-2"),
        ("zzzz", "", ""),
        ("電気けとる", "1", "K-1"),
    ]
    assert float(rows[0]["match_score"]) == products.search("sony televison")[0].score
    assert (float(rows[1]["match_score_2"]), rows[3]["match_title"]) == (-3, "象印の電気ケトル")
    is_for_excel = ending in ("csv", "tsv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf") == is_for_excel
    assert rows[0]["match_note"] == ("'=1+1" if is_for_excel else "=1+1")
    assert rows[3]["match_tags"] == ('["台所"]' if is_for_excel else ["台所"])
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


def test_formulas_stay_text_and_numbers_stay_numbers(products, tmp_path):
    formulas = ["=A1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t1", "\r=A1", "＝A1", "+81-3-1234"]
    plain = ["-5", "-1.5e-3", "-1.234,50", "+7%", "-.5", "-", "a=b", 'x",=A1', "two\n=lines"]
    rows = [{"title": "sony", "=name": cell} for cell in [*formulas, *plain, -2.5]]
    products.match(rows, tmp_path / "out.csv", fields="title")
    cells = [row["'=name"] for row in read(tmp_path / "out.csv")]
    assert cells == [*(f"'{cell}" for cell in formulas), *plain, "-2.5"]


@pytest.mark.parametrize("separator", ",;|\t")
def test_a_table_comes_back_as_it_was_saved(products, tmp_path, separator):
    (tmp_path / "in.csv").write_text("Title;Price\nsony;3\n".replace(";", separator))
    products.match(tmp_path / "in.csv", tmp_path / "out.csv", fields="title")
    header, row = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header.split(separator)[:4] == ["Title", "Price", "match_rank", "match_id"]
    assert row.split(separator)[:4] == ["sony", "3", "1", "T-1"]


def test_no_separator_makes_a_formula_of_a_part_of_a_cell(products, tmp_path):
    text = 'sony;=1+1;x\t@A1|"=2; -5;-3.5'
    products.match([{"title": text, "note": text}], tmp_path / "out.csv", fields="title")
    [row] = read(tmp_path / "out.csv")
    assert (row["title"], row["note"]) == (text, "sony;'=1+1;x\t'@A1|'\"=2; -5;-3.5")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    for separator in ",;\t|":
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_only_the_fields_that_hits_have_are_written(tmp_path):
    records = [{"title": word, f"about {word}": 1} for word in syllable_words(50)]
    collection = gramvec.build_collection(records, tmp_path / "c", fields="title")
    for name in ("out.csv", "out.jsonl"):
        collection.match(records[7:8], tmp_path / name, fields="title")
        [row] = read(tmp_path / name)
        assert [x for x in row if x.startswith("match_about")] == [f"match_{[*records[7]][1]}"]


def test_no_column_is_lost_to_another_of_its_name(products, tmp_path):
    (tmp_path / "in.csv").write_text(",title,note,note,match_id,\n7,sony,a,b,old,\n")
    products.match(tmp_path / "in.csv", tmp_path / "out.csv", fields="title")
    [row] = read(tmp_path / "out.csv")
    own = {"column_1": "7", "title": "sony", "note": "a", "note_2": "b", "match_id": "old"}
    assert list(row) == [*own, *(f"match2_{name}" for name in ADDED[:-1])]
    assert row.items() >= {**own, "match2_id": "T-1"}.items()

    twice = pa.table([["sony"], [1], [2]], names=["title", "n", "n"])
    pq.write_table(twice, tmp_path / "in.parquet")
    for source in (twice, tmp_path / "in.parquet"):
        products.match(source, tmp_path / "out.jsonl", fields="title", force=True)
        assert read(tmp_path / "out.jsonl")[0].items() >= {"n": 1, "n_2": 2}.items()


def test_parquet_keeps_types_and_turns_to_text_where_none_fits(products, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_BATCH_BYTES", 1)
    day, price = datetime.date(2026, 1, 2), decimal.Decimal("1.50")
    kept = {"day": [day, None], "price": [price, price * 100], "size": [1, 2.5], "raw": [b"a", b""]}
    mixed = {"code": [1, "a"], "huge": [2**60 + 1, 0.5], "flag": [0.5, True], "bare": [{}, None]}
    columns = {"title": ["sony", "\ud83d"], **kept, **mixed}
    rows = [{name: values[row] for name, values in columns.items()} for row in range(2)]
    with pytest.warns(UserWarning, match="no text in 1 of 2|no record has a match"):
        products.match(rows, tmp_path / "out.parquet", fields="title", min_score=1)
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(list(kept)).to_pydict() == kept
    assert written.select(list(mixed)).to_pydict() == {
        "code": ["1", "a"],
        "huge": [str(2**60 + 1), "0.5"],
        "flag": ["0.5", "true"],
        "bare": ["{}", None],
    }
    assert written.schema.field("match_score").type == pa.float64()


def test_many_rows_on_threads_keep_their_order(tmp_path, model):
    words = syllable_words(2500)
    collection = gramvec.build_collection(gramvec.Lines(words), tmp_path / "c", model=model)
    frame = pd.DataFrame({"name": words[::-1]})
    collection.match(frame, tmp_path / "out.jsonl", fields="name", meaning=0, threads=3)
    rows = read(tmp_path / "out.jsonl")
    assert [row["name"] for row in rows] == words[::-1]
    best = [hits[0] for hits in collection.search_many(words[::-1], 1, meaning=0, threads=1)]
    assert [(row["match_id"], row["match_spelling"], row["match_meaning"]) for row in rows] == [
        (hit.id, hit.spelling, hit.meaning) for hit in best
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_plain_lines_and_rows_without_text(products, tmp_path, end):
    (tmp_path / "in.txt").write_text("sony\n\nsharp\n", newline=end)
    with pytest.warns(UserWarning, match="no text in 1 of 3 records, starting with line 2"):
        products.match(tmp_path / "in.txt", tmp_path / "out.jsonl")
    assert [row["match_id"] for row in read(tmp_path / "out.jsonl")] == ["T-1", None, "T-2"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("title\nsony\n", {"force": False}, "exists"),
        ("title\nsony\n", {"output": "in.csv"}, "is also the input"),
        ("title\nsony\n", {"output": "out.txt"}, "end its name in .csv"),
        ("title\nsony\n", {"k": 0}, "k must be"),
        ("title\nsony\n", {"filter": {"colour": "red"}}, "'colour'"),
        ("name,n\nsony,1\n", {}, "no field 'title'.*`fields`"),
        ("title,n\n", {}, "nothing to match"),
        ("title,n\n,1\n", {}, "any text in 'title'"),
        ('{"name": "sony"}\n', {}, "no record has the field 'title'.*'name'"),
        ('{"title": "sony", "x": ' + "[" * 600 + "]" * 600 + "}", {}, "line 1 .* too deeply"),
        ('{"title": ' + "[" * 600 + "]" * 600 + "}", {}, "line 1 .* too deeply"),
        ("title,n\n" + "sony,1\n" * 1100 + "a,b,c\n", {}, "line 1,102"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_leaves_every_file_as_it_was(products, tmp_path, text, options, message):
    files = {"in.csv": text, "out.csv": "mine"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    options = {"output": "out.csv", "fields": "title", "force": True, **options}
    with pytest.raises((InputError, QueryError), match=message):
        products.match(tmp_path / "in.csv", tmp_path / options.pop("output"), **options)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == files


def test_nothing_is_written_into_the_collection(products):
    with pytest.raises(InputError, match="inside a model, a collection"):
        products.match(ORDERS, products.path / "out.csv", fields="title")


def matched_ids(collection, texts, tmp_path, **options):
    collection.match(gramvec.Lines(texts), tmp_path / "out.jsonl", force=True, **options)
    return [row["match_id"] for row in read(tmp_path / "out.jsonl")]


def test_a_row_without_a_plausible_match_gets_none(products, tmp_path):
    texts = ["sharp televison", "wooden cutting board with a sharp edge and a handle", "qwzx"]
    assert matched_ids(products, texts, tmp_path) == ["T-2", None, None]
    assert matched_ids(products, texts, tmp_path, min_score=0) == ["T-2", "T-2", None]


def test_one_to_one_gives_each_record_to_the_row_that_suits_it_best(products, tmp_path):
    texts = ["sony television", "Sony Bravia television", "television", "電気けとる"]
    options = {"one_to_one": True, "min_score": 0.1}
    assert matched_ids(products, texts, tmp_path, **options) == [None, "T-1", "T-2", "K-1"]
    assert read(tmp_path / "out.jsonl")[2]["match_title"] == "Sharp Aquos television"
    with pytest.raises(QueryError, match="leave `k` out"):
        matched_ids(products, texts, tmp_path, k=2, **options)
    copies = gramvec.build_collection(gramvec.Lines(["kettle"] * 40), tmp_path / "c")
    *ids, last = matched_ids(copies, ["kettle"] * 41, tmp_path, **options)
    assert (sorted(map(int, ids)), last) == (list(range(40)), None)
