import csv
import io

import pytest
from hypothesis import given, strategies as st

from gramvec import InputError, dedupe, read_texts
from gramvec._io.tables.csv_records import read_csv
from gramvec._io.tables.record import ReadOptions

TEXTS = ["good tea, fast; cheap", 'a 12" pot\twith | lid', "two\nlines", "お茶", "text"]
ROWS = [["id", "text", "note"], *([str(n), text, "a, b"] for n, text in enumerate(TEXTS))]

pytestmark = pytest.mark.filterwarnings(
    "ignore:empty rows", "ignore:there is no text", "ignore:a pair of quotes"
)


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(text, field="text", name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        batches = read_texts(tmp_path / name, field=field)
        return [text for batch in batches for text in batch]

    return run


FORMS = {
    "clean": ROWS,
    "title": [["Reviews, by text; 2024"], *ROWS],
    "padded title": [["[Draft] Reviews", "", ""], ["", "", ""], *ROWS],
    "title of several cells": [["Exported", "by", "Ann"], [], *ROWS],
    "notes above": [["Exported by", "Ann"], ["Date", "2024-03-01"], *ROWS],
    "wide title": [["Report", "Stock", "2024-03-01"], *ROWS],
    "grouped header": [["Product", "Product", "Sales"], *ROWS],
    "fenced": [["```csv"], *ROWS, ["```"]],
    "joined files": [*ROWS[:3], ROWS[0], *ROWS[3:]],
    "capitals": [["ID", "Text", "Note"], *ROWS[1:]],
    "empty rows": [[], ROWS[0], ["", "", ""], *ROWS[1:3], [], [" "], *ROWS[3:], [], ["", "", ""]],
    "padded header": [["id", " text ", "long\nname"], *ROWS[1:]],
    "empty columns": [["", *row, "", ""] for row in ROWS],
    "one column": [[row[1]] for row in ROWS],
    "one column with a title": [["Reviews"], *([row[1]] for row in ROWS)],
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("rows", FORMS.values(), ids=FORMS)
def test_a_table_reads_the_same_however_it_is_saved(read, rows, separator):
    text = saved(rows, delimiter=separator)
    assert read(text) == TEXTS
    assert read(text, name="no ending", encoding="utf-16") == TEXTS
    assert read(f"\ufeffsep={separator}\r\n{text}") == TEXTS
    assert read(text.replace("\n", "\r").replace("\r\r", "\r").rstrip("\r")) == TEXTS
    assert read(saved(rows, delimiter=separator, quoting=csv.QUOTE_ALL)) == TEXTS


def test_a_stated_separator_may_be_any(read):
    assert read("sep=^\n" + saved(delimiter="^")) == TEXTS


def test_several_fields_come_in_the_order_asked_for(read):
    assert read("a,b\n1,2\n3,\n,4\n5\n", ["b", "a"]) == ["2\n1", "3", "4", "5"]


def test_an_empty_text_keeps_its_row(read):
    assert read("id,text\n1,\n2,b\n") == read('text\n""\nb\n') == ["", "b"]


def test_an_empty_row_that_shifts_the_others_is_pointed_out(read):
    with pytest.warns(match="empty rows are passed over, the first on line 3"):
        assert read("text\na\n\nb\n") == ["a", "b"]


def test_tsv_without_quoting(read):
    texts = ['"Go," he said', '"Never closed', 'a 5" nail', '"Nor this']
    assert read("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)) == texts


def test_a_cell_may_be_a_long_document(read):
    assert read(saved([["id", "text"], ["1", "word " * 99_999]])) == ["word " * 99_999]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\nid;body\n1;a\n2;b\n", "no field 'text' .*one of: 'id', 'body'$"),
        ("id,kind,body\n1,text,a\n2,image,b\n", "no field 'text' .*one of: 'id', 'kind', 'body'$"),
        ("text,Stock,\n,,\nid,text,price\n1,a,3\n", "line 1 or line 3 of .* could be its header"),
        ("Text,Stock\nid,text\n1,a\n", "line 1 or line 2 of .* could be its header"),
        ("text,id,text\na,1,b\n", "several columns named 'text'"),
        ("text\nid,text\n1,a\n", "line 1 or line 2 of .* could be its header"),
        ('id,text\n1,"a\nb"\n2,good, cheap\n', "line 4 of .* has 3 cells, and the header 2"),
        ('text\n"Big pot\nPan\nScreen 32"\nFan\n', "one cell of lines 2 to 4 of"),
        ('id\ttext\tn\n1\t"Pot\tx\n2\tPan\n3\tTV 32"\tz\n', "one cell of lines 2 to 4 of"),
        ('id,text,n\n1,"Pot,2\n2,Pan,3\n3,The best",4\n', "one cell of lines 2 to 4 of"),
        ('id;text\n1;"a\nb"\n2;"Pot\n3;TV 32"\n', "one cell of lines 4 to 5 of"),
        ('id,text\n1,a\n2,"cut of\n3,b\n', "line 3 of .* has a quote that is not closed"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(
    st.lists(st.text('a語",;\t\n', min_size=1), max_size=8),
    st.sampled_from(",;\t"),
    st.integers(1, 9),
)
def test_what_the_csv_module_writes_is_read_in_any_pieces(texts, separator, size):
    text = saved([["id", "text"], *enumerate(texts)], delimiter=separator)
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    records = [each for batch in read_csv(pieces, "a", ReadOptions(("text",))) for each in batch]
    assert [each.fields for each in records] == [
        {"id": str(number), "text": text} for number, text in enumerate(texts)
    ]


def test_quotes_do_not_join_whole_rows_of_a_tsv_file(read):
    with pytest.warns(UserWarning, match="quotes on lines 2 to 3 of .* are read as text"):
        assert read('id\ttext\n1\t"Big screen\n2\tTV 55"\n') == ['"Big screen', 'TV 55"']


def test_a_value_may_be_the_name_of_a_field(read):
    assert read("kind,text\ntext,a\nimage,text\ntext,c\n") == ["a", "text", "c"]
    assert read("Text,text\na,b\n") == ["b"]


@pytest.mark.parametrize(
    "text", ["Dear Ann\nthanks, Bob", "Main Street\nSpringfield,12345", "a, b\n2, c", 'a\n2,b 5"']
)
def test_a_true_cell_of_several_lines_is_kept(read, text):
    assert read(saved([["id", "text"], ["1", text], ["2", "last"]])) == [text, "last"]


@pytest.mark.parametrize("separator", ",\t")
def test_spaces_may_stand_around_quotes(read, separator):
    text = 'id|text|n\n1| "Pot, steel" |3\n2|Pan|"4" \n'.replace("|", separator)
    assert read(text) == ["Pot, steel", "Pan"]


@pytest.mark.parametrize(
    "table",
    [
        '| id | Text |\n|---:|:-----|\n| 1  | "Big" pot |\n| 2  | a \\| b, c |\n',
        '## Stock\n\n```\nid | text\n--- | ---\n1 | "Big" pot\n2 | a \\| b, c\n```\n',
        '|text|\r\n|--|\r\n|"Big" pot|\r\n|a \\| b, c|',
    ],
)
def test_a_markdown_table(read, table):
    assert read(table, name="table.md") == ['"Big" pot', "a | b, c"]


@pytest.mark.parametrize(
    "start",
    ["<html><table>", '\n<TABLE border="1">', '<?xml version="1.0"?>', "<meta charset=utf-8>"],
)
def test_a_web_page_named_like_a_workbook_is_refused(read, start):
    with pytest.raises(InputError, match=r"stock\.xls is HTML or XML"):
        read(f"{start}\n<tr><td>\ntext\n</td></tr>\n<tr><td>Pot</td></tr>\n", name="stock.xls")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_the_guards_against_formulas_are_not_read_back(tmp_path, name):
    texts = ["=A1", "+81-3-1234", "- it's a list", "@ann", "'=A1", "'-5", "-5", "'+'", "'tis"]
    dedupe([{"=text": text} for text in texts], tmp_path / name, fields="=text")
    assert [text for x in read_texts(tmp_path / name, field="=text") for text in x] == texts


def test_a_quote_that_is_no_guard_stays(read):
    assert read("text\n'+'\n'-5\n'tis\n'\n") == ["'+'", "'-5", "'tis", "'"]
