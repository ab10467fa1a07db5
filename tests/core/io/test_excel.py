import datetime
import io
import json

import openpyxl
import pytest

import gramvec
from gramvec import InputError
from gramvec._io.tables import excel
from tests.app.in_process import run
from tests.archives import zip_of

STOCK = [["Stock list"], [], ["ID", "Title"], [1, "Kettle"], [], [2, "急須"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def texts(source, **options):
    return [text for batch in gramvec.read_texts(source, **options) for text in batch]


@pytest.mark.filterwarnings("ignore:empty rows")
def test_the_sheet_is_the_one_with_the_fields_or_the_named_one(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Notes=[["by Ann"]], Stock=STOCK, Hidden=[["title"], ["x"]])
    (tmp_path / "~$a.xlsx").write_bytes(b"\x03Ann\xff")
    for source in (path, tmp_path):
        assert texts(source, field="title") == ["Kettle", "急須"]
    assert texts(path, field="title", sheet="hidden") == ["x"]
    packed = io.BytesIO()
    workbook(packed, Old=STOCK, New=[["title"], ["Pot"]])
    (path := tmp_path / "b").write_bytes(zip_of({"b.xlsx": packed.getvalue()}))
    assert texts(path, field="title", sheet="New") == ["Pot"]
    for options, message in (
        ({"field": "title"}, "several sheets.*`sheet` one of: 'Old', 'New'"),
        ({"field": "title", "sheet": "Next"}, "no sheet 'Next'"),
        ({"field": "name"}, "no field 'name'.*'ID', 'Title'"),
        ({}, "is a table; give `field` one of: 'ID', 'Title'"),
    ):
        with pytest.raises(InputError, match=message):
            texts(path, **options)


def test_cells_are_read_as_text(tmp_path):
    cells = {
        "007": "007",
        399: "399",
        0.1 + 0.2: "0.3",
        1e-7: "0.0000001",
        4006381333931: "4006381333931",
        True: "true",
        datetime.date(2024, 3, 1): "2024-03-01",
        datetime.datetime(2024, 3, 1, 9, 30): "2024-03-01T09:30:00",
        "a\nb": "a\nb",
    }
    path = workbook(tmp_path / "a.xlsx", A=[[None, "value"], *([None, cell] for cell in cells)])
    assert texts(path, field="value") == list(cells.values())


def written_back(path, *fields):
    gramvec.dedupe(path, output := path.with_suffix(".jsonl"), fields=fields, force=True)
    rows = map(json.loads, output.read_text("utf-8").splitlines())
    return [{key: x for key, x in row.items() if not key.startswith("dedupe")} for row in rows]


@pytest.mark.parametrize("fields", [["title"], ["note"], ["title", "note"]])
def test_a_cell_that_is_merged_downwards_counts_in_each_of_its_rows(tmp_path, fields):
    rows = [
        [],
        [None, "id", "Product", None, "note"],
        [None, None, "title", "brand"],
        [None, "A1", "Kettle", "Sony", "hot"],
        [None, "A2", "Toaster", None, "warm"],
        [],
        [None, "A3", "Fan", None, "cold"],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", A=rows))
    for cells in ("B2:B3", "C2:D2", "E2:E3", "D4:D6", "B5:B6", "H4:H9"):
        book["A"].merge_cells(cells)
    book.save(path)
    assert written_back(path, *fields) == [
        {"id": "A1", "title": "Kettle", "brand": "Sony", "note": "hot"},
        {"id": "A2", "title": "Toaster", "brand": "Sony", "note": "warm"},
        {"id": "A3", "title": "Fan", "brand": "", "note": "cold"},
    ]


def test_a_format_that_pads_with_zeros_is_applied(tmp_path):
    cells = [
        (2134, "00000", "02134"),
        (1234567, "00000", "1234567"),
        (21340001, r"00000\-0000", "02134-0001"),
        (600001, r"[<=999]000;[<=9999]000\-00;000\-0000", "060-0001"),
        ("n/a", "00000", "n/a"),
        (2.5, "00", "2.5"),
        (19.994, "0.00", "19.994"),
    ]
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Codes")
    sheet["AB2"] = "Postal\ncode"
    for row, (value, number_format, _) in enumerate(cells, 3):
        sheet.cell(row, 28, value).number_format = number_format
    book.save(path := tmp_path / "a.xlsx")
    assert texts(path, field="postal code") == [shown for *_, shown in cells]


def test_formulas_without_results_are_pointed_out(tmp_path):
    path = workbook(tmp_path / "a.xlsx", A=[["title", "twice"], ["Pot", "=A2&A2"]])
    with pytest.warns(match="formulas without results, as in B2"):
        assert texts(path, field="title") == ["Pot"]


@pytest.mark.parametrize("number", [123456789012345678, 4111111111111110])
def test_a_number_that_excel_has_cut_is_pointed_out_by_its_row(tmp_path, number):
    path = workbook(tmp_path / "a.xlsx", A=[[], [], ["id"], [number]])
    with pytest.warns(match="row 4 of sheet 'A' of .* only the first 15 digits"):
        texts(path, field="id")


def test_an_unreadable_workbook_is_refused_with_the_cause(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "title", "stray"
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="reaches to cell XFD1048576"):
        texts(path, field="title")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="cut off or damaged"):
        texts(path, field="title")


def test_an_evaluation_set_may_be_a_sheet(model, tmp_path):
    rows = [["word1", "word2", "score"], ["piano", "violin", 9.5], ["piano", "sushi", 1]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["by Ann"]], Pairs=rows)
    assert gramvec.evaluate_pairs(model, path, sheet="Pairs").spearman == pytest.approx(100)
    with pytest.raises(InputError, match="several sheets"):
        gramvec.evaluate_pairs(model, path)


def test_written_text_stays_text_and_exact_values_keep_their_types(tmp_path):
    strings = ["=1+1", "{=A1}", "007", "http://a.example", "<r>a&b</r>", " a\nb", "1" * 27]
    typed = [7, 19.99, datetime.datetime(2024, 3, 1, 9, 30)]
    inexact = {10**17 + 1: str(10**17 + 1), datetime.date(1815, 12, 10): "1815-12-10"}
    rows = [{"title": "a", "=x": value} for value in [*strings, *typed, *inexact]]
    gramvec.dedupe(rows, tmp_path / "out.xlsx", fields="title")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"]
    assert [cell.value for cell in cells] == ["=x", *strings, *typed, *inexact.values()]
    assert "f" not in {cell.data_type for cell in cells}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"title": "a" * 32_768}], "32,767 characters in a cell, as 'title' has in row 2"),
        ([dict.fromkeys(["title", *map(str, range(16_384))], "a")], "16,384 columns"),
        ([{"title": "a"}] * 10, "9 rows"),
    ],
)
def test_nothing_is_cut_to_fit_a_workbook(tmp_path, monkeypatch, rows, message):
    monkeypatch.setattr(excel, "MOST_ROWS", 10)
    with pytest.raises(InputError, match=message):
        gramvec.dedupe(rows, tmp_path / "out.xlsx", fields="title")
    assert not list(tmp_path.iterdir())


def test_the_commands_read_a_named_sheet(model_path, tmp_path):
    path = workbook(tmp_path / "a.xlsx", Stock=STOCK, Orders=[["ID", "TITLE"], [3, "kettle"]])
    fields, collection = ("--field", "title", "--sheet"), tmp_path / "c"
    assert run("index", path, *fields, "Stock", "--id", "id", "-o", collection).status == 0
    assert run("match", collection, path, *fields, "Orders", "-o", tmp_path / "b.xlsx").status == 0
    assert list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.values) == [
        ("ID", "TITLE", "match_rank", "match_id", "match_score", "match_title"),
        ("3", "kettle", 1, "1", 1, "Kettle"),
    ]
    assert run("upsert", collection, path, "--sheet", "Orders", "--json").json()["added"] == 1
    assert len(run("embed", model_path, path, *fields, "Stock").stdout.splitlines()) == 2
    assert (
        "--sheet one of: 'Stock', 'Orders'" in run("embed", model_path, path, *fields[:2]).error()
    )
