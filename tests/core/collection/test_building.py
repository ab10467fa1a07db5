import datetime
import decimal
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gramvec
from gramvec import InputError
from tests.core.collection.samples import PRODUCTS, ids

ROWS = [
    {"sku": "a", "title": "red shoe", "note": "x, y"},
    {"sku": "b", "title": "青い靴", "note": "z"},
]


def csv_file(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "records.csv").write_bytes(text.encode(encoding))
    return path


def test_every_form_of_the_same_records_gives_the_same_collection(build, tmp_path):
    frame = pd.DataFrame(ROWS)
    frame.to_csv(tmp_path / "a.csv.gz", index=False, sep=";", encoding="utf-8-sig")
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    (tmp_path / "a.json").write_text(json.dumps(ROWS, indent=2))
    sources = [*tmp_path.glob("a.*"), frame, pl.DataFrame(ROWS), iter(ROWS)]
    assert {build(source, id="sku").fingerprint for source in sources} == {
        build(ROWS, id="sku").fingerprint
    }


@pytest.mark.filterwarnings("ignore:there is no text")
def test_all_fields_are_kept_and_only_the_chosen_are_searched(build):
    collection = build(PRODUCTS, fields=["year", "tags"])
    assert [collection.record(row) for row in range(len(collection))] == PRODUCTS
    assert collection.columns == ["sku", "title", "year", "tags", "new", "size"]
    assert ids(collection.search("sale 2019", k=1)) == ["0"]
    assert collection.search("sony") == []


def test_values_that_json_lacks_are_stored_as_it_can(build):
    record = {
        "title": np.str_("lamp \ud83d"),
        "when": pd.Timestamp("2024-05-01 12:00"),
        "day": datetime.date(2024, 5, 1),
        "price": decimal.Decimal("9.90"),
        "gaps": [float("nan"), pd.NaT, pd.NA],
        "counts": np.arange(2),
        "huge": 2**70,
        7: b"\xff",
    }
    assert build([record]).search("lamp")[0].record == {
        "title": "lamp ",
        "when": "2024-05-01T12:00:00",
        "day": "2024-05-01",
        "price": "9.90",
        "gaps": [None, None, None],
        "counts": [0, 1],
        "huge": str(2**70),
        "7": "/w==",
    }


def test_plain_lines_need_no_field(build, tmp_path):
    (tmp_path / "names.txt").write_bytes(b"Ada Lovelace\r\nAlan Turing\r\n")
    hit = build(tmp_path / "names.txt", fields=None).search("turing")[0]
    assert (hit.id, hit.record) == ("1", {"text": "Alan Turing"})


def test_ids_come_from_a_field_named_id_or_else_are_row_numbers(build):
    assert ids(build([{"ID": 7.0, "title": "lamp"}]).search("lamp")) == ["7"]
    assert ids(build(["desk", "lamp"]).search("lamp")) == ["1"]
    with pytest.warns(UserWarning, match="the same id, '7', so the ids are row numbers"):
        collection = build([{"id": 7, "title": "desk"}, {"id": "7", "title": "lamp"}])
    assert ids(collection.search("lamp")) == ["1"]


def test_records_without_text_are_kept_and_reported(build, tmp_path):
    path = csv_file(tmp_path, "sku,title\na,desk\nb,\nc,--\nd,lamp\n")
    with pytest.warns(UserWarning, match="no text in 2 of 4 records, starting with line 3 of"):
        collection = build(path)
    assert ids(collection.search("lamp")) == ["3"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('sku,title\na,"x\ny"\nb,y\na ,z\n', {}, "line 2 of .* and line 5 of .* the same id, 'a'"),
        ("sku,title\na,x\n ,y\n", {}, "line 3 of .* has no id in 'sku'"),
        ("code,title\na,x\n", {}, "no field 'sku'; give `id` one of: 'code', 'title'"),
        ("sku,name\na,x\n", {}, "no field 'title'.*`fields` one of: 'sku', 'name'"),
        ("sku,name\na,x\n", {"fields": None}, "is a table.* one of: 'sku', 'name'"),
        ('{"sku": 1, "name": "x"}', {}, "no record has the field 'title'.*'sku', 'name'"),
        ("sku,title\na,\nb, \n", {}, "no record has any text in 'title'"),
        ("sku,title\n", {}, "holds no records"),
        ("sku,title\na,x\n", {"meaning": 0.5}, "needs a `model`"),
        ("sku,title\na,x\n", {"meaning": 2}, "from 0 to 1"),
        ("sku,title\na,x\n", {"threads": 0}, "at least 1"),
        ("sku,title\na,x\n", {"id": ["sku"]}, "one field"),
    ],
)
def test_bad_input_is_named_and_the_old_collection_stays(build, tmp_path, text, options, message):
    old = build(["lamp"])
    with pytest.raises(InputError, match=message):
        build(csv_file(tmp_path, text), **{"id": "sku", **options})
    assert gramvec.load_collection(old.path, verify=True).fingerprint == old.fingerprint
    assert {path.name for path in tmp_path.iterdir()} == {"collection", "records.csv"}


def test_another_encoding_is_read_when_named(build, tmp_path):
    path = csv_file(tmp_path, "品番,title\r\nA1,抹茶\r\n", "cp932")
    assert ids(build(path, id="品番", encoding="cp932").search("抹茶")) == ["A1"]


def test_only_a_collection_is_replaced_and_only_with_force(build, model_path):
    path = build(["lamp"]).path
    with pytest.raises(InputError, match="exists; pass `force=True`"):
        build(["desk"], force=False)
    (path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="no part of a collection"):
        build(["desk"])
    for output, message in [(model_path, "will not be replaced"), (model_path / "in", "inside")]:
        with pytest.raises(InputError, match=message):
            gramvec.build_collection(ROWS, output, fields="title", force=True)


def test_a_collection_inside_the_input_folder_is_not_read(build, tmp_path):
    csv_file(tmp_path, "title\nlamp\n")
    assert [len(build(tmp_path)), len(build(tmp_path))] == [1, 1]
