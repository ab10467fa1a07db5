import datetime
import decimal
import gzip
import subprocess
import sys
import warnings

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gramvec import InputError, Lines, read_texts
from gramvec._io.tables.record import ReadOptions
from gramvec._io.tables.values import json_safe
from gramvec._io.texts import record_batches
from tests.archives import zip_of

COLUMNS = {"id": [7, 8, 9], "text": ["green tea", None, "coffee"]}
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
NAMES = ["booking.com", "KX-100/B", "notes.txt", "https://example.com/a", "-"]


def texts(source, **options):
    return [text for batch in read_texts(source, **options) for text in batch]


@pytest.mark.parametrize("make", FRAMES)
def test_a_data_frame_gives_its_one_column_or_the_named_one(make):
    for source, field in ((COLUMNS, "text"), ({"text": COLUMNS["text"]}, None)):
        with pytest.warns(match="no text in 1 of 3 records, starting with row 1 "):
            assert texts(make(source), field=field) == ["green tea", "", "coffee"]
    for field in (None, "body"):
        with pytest.raises(InputError, match="`field` one of: 'id', 'text'"):
            texts(make(COLUMNS), field=field)


@pytest.mark.parametrize("make", [list, pd.Series, pl.Series, pa.array])
def test_names_that_look_like_paths_are_texts(make):
    assert texts(make(NAMES)) == NAMES


def test_a_column_holds_paths_only_if_they_exist(tmp_path):
    (tmp_path / "a.txt").write_text("inside")
    assert texts(pd.Series([str(tmp_path / "a.txt")], index=[5])) == ["inside"]
    assert texts(pd.Series(["AC/DC", "b.txt"])) == ["AC/DC", "b.txt"]


def test_a_column_of_records():
    assert texts(pd.Series([{"text": "a"}, '{"text": "b"}']), field="text") == ["a", "b"]


def test_lines_are_never_paths(tmp_path):
    names = [str(tmp_path), "AC/DC"]
    with pytest.raises(InputError, match=r"cannot read AC/DC.*gramvec\.Lines"):
        texts(names)
    assert texts(Lines(names)) == names


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zip_of({"a": data})])
def test_parquet(tmp_path, pack):
    many = [f"text {number}" for number in range(2500)]
    frame = pd.DataFrame({"id": range(2500), "text": pd.Categorical(many)})
    (path := tmp_path / "data").write_bytes(pack(frame.to_parquet(row_group_size=2000)))
    with pytest.raises(InputError, match="is Parquet; give `field` one of: 'id', 'text'"):
        texts(path)
    assert texts(path, field="text") == many


def test_parquet_that_is_cut_off_or_lacks_its_library(tmp_path, monkeypatch):
    (path := tmp_path / "a.parquet").write_bytes(pd.DataFrame(COLUMNS).to_parquet()[:-9])
    with pytest.raises(InputError, match="cut off or damaged"):
        texts(path, field="text")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match="needs the parquet extra"):
        texts(path, field="text")


def test_whole_records_come_with_their_places(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(COLUMNS).astype({"id": str})
    frame.to_csv("a.csv", index=False)
    frame.to_json("a.jsonl", orient="records", lines=True)
    frame.to_parquet("a.parquet")
    places = {"a.csv": "line 4", "a.jsonl": "line 3", "a.parquet": "row 3"}
    reading = ReadOptions(("text",), whole_records=True)
    for name, place in places.items():
        [[*_, last]] = record_batches([name], (), reading)
        assert (last.fields, last.place) == ({"id": "9", "text": "coffee"}, f"{place} of {name}")
    assert [each.fields for each in next(record_batches([], frame, reading))][1] == {
        "id": "8",
        "text": None,
    }


def test_table_libraries_are_imported_only_for_their_formats(tmp_path):
    (tmp_path / "a.csv").write_text("text\na\n")
    program = (
        "import sys, gramvec; list(gramvec.read_texts(sys.argv[1], field='text'));"
        "list(gramvec.read_texts(['a b'])); print({'pandas', 'polars', 'pyarrow'} & {*sys.modules})"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.csv"])
    assert printed == b"set()\n"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('<doc id="1" title="Tea">\nTea is a drink.\n</doc>\n', "markup.*WikiExtractor"),
        ("<!DOCTYPE html>\n<p>Tea</p>\n", "markup"),
        ('<?xml version="1.0"?>\n<page>Tea</page>\n', "markup"),
        ("Good tea.<br /><br />Milk &amp; sugar.\n" * 3, "markup"),
        ("id,text\n" + "".join(f'{n},"tea, hot"\n' for n in range(5)), "a table.*'id', 'text'"),
        ("".join(f"{n}\tgreen tea\n" for n in range(5)), "a table"),
    ],
)
def test_markup_and_tables_read_as_text_are_pointed_out_once(tmp_path, text, warning):
    for name in "ab":
        (tmp_path / name).write_text(text)
    for source in (tmp_path, text.splitlines()):
        with pytest.warns(match=warning) as caught:
            assert texts(source)[0] == text.splitlines()[0]
        assert len(caught) == 1


@pytest.mark.parametrize(
    "text",
    [
        "<s> the <unk> sat </s>\n" * 9,
        "".join(f"Well, that makes {n}\n" for n in range(9)),
        '{"a": 1} is an object\nand this is prose\n',
        "[1] A footnote\n",
        "PAR1 is a receptor\n",
        "BZh is not bzip2\n",
        "Use <b>bold</b> where x < y.\n",
    ],
)
def test_prose_passes_quietly(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    with warnings.catch_warnings(action="error"):
        assert texts(tmp_path / "a.txt") == text.splitlines()


@pytest.mark.parametrize(
    "text", ["green tea\ncoffee\n", "1\tgreen tea\n2\tcoffee\n", "Go on.\tWeiter.\nNo.\tNein.\n"]
)
def test_a_table_without_a_header_is_still_read_as_lines(tmp_path, text):
    (tmp_path / "a.tsv").write_text(text)
    with pytest.warns(match="read as plain text"):
        assert texts(tmp_path / "a.tsv") == text.splitlines()


def records(source):
    paths, items = ([], source) if hasattr(source, "columns") else ([source], ())
    batches = record_batches(paths, items, ReadOptions(("text",), whole_records=True))
    return [json_safe(record.fields) for batch in batches for record in batch]


@pytest.mark.parametrize("ids", [["x", "y"], range(5, 7)])
def test_an_index_and_partitions_are_columns(tmp_path, ids):
    frame = pd.DataFrame({"id": ids, "Text": ["a", "b"], "shop": ["a/1", "b 2"]})
    expected = frame.rename(columns={"Text": "text"}).to_dict("records")
    frame.to_parquet(tmp_path / "parts", partition_cols=["shop"])
    frame.set_index("id").to_parquet(tmp_path / "indexed")
    for source in (frame.set_index("id"), tmp_path / "indexed", tmp_path / "parts"):
        assert records(source) == expected
    assert texts(tmp_path / "parts", field=["shop", "text"]) == ["a/1\na", "b 2\nb"]


def test_typed_values_are_as_they_were_written(tmp_path):
    never = datetime.datetime(9999, 12, 31, 23, 59, 59, tzinfo=datetime.UTC)
    prices = [decimal.Decimal(0), decimal.Decimal("100.50")]
    columns = {
        "text": ["a", "b"],
        "price": pa.array([19.99, None], pa.float32()),
        "wide": pa.array(prices, pa.decimal128(38, 18)),
        "cents": pa.array(prices, pa.decimal128(8, 2)),
        "sizes": pa.array([[0.1, 2.3], None], pa.list_(pa.float32())),
        "until": pa.array([never, never.replace(year=2024)], pa.timestamp("us", "Europe/Berlin")),
    }
    pq.write_table(pa.table(columns), tmp_path / "a")
    expected = [
        ["a", 19.99, "0", "0.00", [0.1, 2.3], "9999-12-31T23:59:59+00:00"],
        ["b", None, "100.5", "100.50", None, "2025-01-01T00:59:59+01:00"],
    ]
    for source in (tmp_path / "a", pa.table(columns), pl.read_parquet(tmp_path / "a")):
        assert [list(record.values()) for record in records(source)] == expected
    frame = pq.read_table(tmp_path / "a", columns=["text", "price", "sizes"]).to_pandas()
    assert records(frame)[0] == {"text": "a", "price": 19.99, "sizes": [0.1, 2.3]}
