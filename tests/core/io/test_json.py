import json

import pytest
from hypothesis import given, strategies as st

from gramvec import InputError, read_texts
from gramvec._io.tables.json_records import read_json_values
from gramvec._io.tables.record import ReadOptions
from gramvec._io.texts import record_batches

RECORDS = [{"id": 1, "text": "京都の寺"}, {"text": "a ] b", "price": float("nan")}]
LINES = "\n".join(map(json.dumps, RECORDS))


@pytest.fixture
def read(tmp_path):
    def run(text, field="text", name="part_00"):
        (tmp_path / name).write_text(text)
        return [text for batch in read_texts(tmp_path / name, field=field) for text in batch]

    return run


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff\r\n" + LINES.replace("\n", "\r\n \r\n"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "".join(json.dumps(record, indent=2) + "\n" for record in RECORDS),
    ],
    ids=["lines", "from Windows", "array", "indented array", "indented objects"],
)
def test_json_needs_a_field_and_is_then_read(read, text):
    with pytest.raises(InputError, match="is JSON; give `field` one of: 'id', 'text', 'price'"):
        read(text, None)
    assert read(text) == ["京都の寺", "a ] b"]


def test_records_without_the_field_are_counted(read):
    with pytest.warns(match=r"no text in 3 of 5 records, starting with line 1 of \S+part_00"):
        assert read('{"index": {}}\n{"text": "tea"}\n' * 2 + '{"text": null}') == [
            "",
            "tea",
        ] * 2 + [""]


@pytest.mark.parametrize("field", ["body", ["text", "body"]])
def test_a_field_that_all_records_lack_is_an_error(read, field):
    with pytest.raises(InputError, match=r"no record has the field 'body'.*'id', 'text', 'price'"):
        read(LINES, field)


def test_a_list_of_tokens_is_a_text(read):
    assert read('{"text": ["green", "tea"]}') == ["green tea"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"text": "a"},\n{"text": "b"}', "line 3 of .*a comma or ] is missing"),
        ('[\n{"text": "a"},\n{"text": "b', "line 3 of .*Unterminated string"),
        ('[\n{"text": a},\n' + '{"text": "b"},\n' * 9, "line 2 of .*Expecting value"),
        ('[{"text": "a"}, "b"]', "record 2 of .* is not a JSON object"),
        ('[{"text": {"en": "a"}}]', "'text' in record 1 of .* is not a string"),
        ("[" * 100_000, "too deeply nested"),
    ],
    ids=["no end", "cut off", "broken", "string", "object", "nested"],
)
def test_a_broken_array_is_located(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name="array.json")


VALUES = st.none() | st.booleans() | st.floats(allow_nan=False) | st.text()


@given(st.lists(st.dictionaries(st.text(), VALUES, max_size=3), max_size=4), st.integers(1, 9))
def test_an_array_is_read_in_any_pieces(records, size):
    text = json.dumps(records, indent=1)
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    assert [each.fields for batch in read_json_values(pieces, "a") for each in batch] == records


def test_an_array_is_not_held_whole():
    pieces = iter(["[", *['{"text": "a"},' * 100] * 100, "{}]"])
    assert any(read_json_values(pieces, "a"))
    assert len(list(pieces)) > 90


@pytest.mark.parametrize("form", ["{}\n{}\n", "[{},{}]"])
def test_long_integers_keep_their_digits(tmp_path, form):
    records = [{"id": 10**26 + 1, "text": "a"}, {"id": -(2**63) - 1, "text": "b", "n": [10**30]}]
    (tmp_path / "a").write_text(form.format(*map(json.dumps, records)))
    for paths, items in (([tmp_path / "a"], ()), ([], map(json.dumps, records))):
        [batch] = record_batches(paths, items, ReadOptions(("text",)))
        assert [record.fields for record in batch] == records


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("whole", "shape"),
    [
        ({"text": "Stock", "items": [{"text": "a"}]}, "its records under 'items'"),
        ({"id": {"0": 1}, "text": {"0": "a"}}, "a whole column"),
        ({"id": ["x", "y"], "text": ["a", "b"]}, "a whole column"),
        ({"columns": ["text"], "data": [["a"]]}, "its rows under 'data'"),
    ],
)
def test_a_table_inside_one_object_is_not_one_record(read, whole, shape, indent):
    with pytest.raises(InputError, match=f"one JSON object with {shape}"):
        read(json.dumps(whole, indent=indent))


def test_records_may_have_others_inside_them(read):
    post = json.dumps({"text": "post", "comments": [{"text": "first"}]})
    assert read(f"{post}\n{post}") == ["post", "post"]
    assert read(post, name="one.jsonl") == ["post"]
