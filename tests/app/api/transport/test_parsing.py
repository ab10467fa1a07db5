"""The limits on what a request holds."""

import json
from unittest import mock
from urllib.parse import parse_qs

import pytest
from hypothesis import given, strategies as st

from gramvec_app.api.errors import ApiError
from gramvec_app.api.transport.parsing import parse_query, structure_of
from tests.app.serving import start_upload


@pytest.mark.parametrize(
    ("route", "body_of", "limit", "flag"),
    [
        ("vectors", lambda size: {"words": ["a"] * size}, 8, "--max-batch"),
        ("vectors", lambda size: {"words": ["語" * size]}, 30, "--max-word-length"),
        ("embeddings", lambda size: {"input": ["a"] * size}, 8, "--max-batch"),
        ("embeddings", lambda size: {"input": "a" * size}, 60, "--max-text-length"),
        ("neighbors", lambda size: {"queries": [], "k": size}, 20, "--max-k"),
        ("neighbors", lambda size: {"queries": [], "among": ["a"] * size}, 3, "--max-filter-words"),
        (
            "neighbors",
            lambda size: {"queries": [{"word": "a"}] * size, "k": 20},
            5,
            "--max-results",
        ),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(guarded, route, body_of, limit, flag):
    reached, passed = (
        guarded.client.post(f"/v1/{route}", json={"model": "topics", **body_of(size)})
        for size in (limit, limit + 1)
    )
    assert (reached.status_code, passed.status_code) == (200, 400)
    assert passed.json()["error"]["code"] == "limit_exceeded"
    assert flag in passed.json()["error"]["message"]


def marks_of(value):
    if isinstance(value, dict):
        return "[" + ",".join(":" + marks_of(each) for each in value.values()) + "]"
    return "[" + ",".join(map(marks_of, value)) + "]" if isinstance(value, list) else ""


TRICKY_TEXT = st.text('[]{}",:\\a')
VALUES = st.recursive(
    TRICKY_TEXT, lambda v: st.lists(v) | st.dictionaries(TRICKY_TEXT, v), max_leaves=12
)


@given(VALUES)
def test_structure_is_found_without_parsing(value):
    assert structure_of(json.dumps(value).encode()).decode() == marks_of(value)


ANY_NAME = mock.Mock(get=lambda name: True)


@given(st.lists(st.sampled_from([*"ab=&+% é", "%2B", "%26", "%3d", "%C3%A9"])).map("".join))
def test_a_query_string_is_read_as_by_the_standard_library(query):
    try:
        expected = parse_qs(query, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        with pytest.raises(ApiError, match="UTF-8"):
            parse_query(query.encode(), ANY_NAME)
    else:
        assert parse_query(query.encode(), ANY_NAME) == expected


def test_a_flood_of_lists_is_refused_unparsed(guarded):
    reply = guarded.client.post("/v1/vectors", content=b"[" + b"[]," * 20_000)
    assert "--max-batch" in reply.json()["error"]["message"]
    full = {"model": "topics", "among": ["a"], "exclude": ["b"]}
    full["queries"] = [{"positive": ["a"], "negative": ["b"]}] * 8
    assert guarded.client.post("/v1/neighbors", json=full).status_code == 200


def test_a_body_is_refused_before_it_ends(guarded):
    with start_upload(guarded, {"Content-Length": 100_001}) as declared:
        assert declared.getresponse().status == 413
    with start_upload(guarded, {"Transfer-Encoding": "chunked"}) as chunked:
        chunked.send(b"%x\r\n%b\r\n" % (60_000, b" " * 60_000) * 2)
        assert chunked.getresponse().status == 413
    pieces = iter([b'{"model": "topics",', b'"words": []}'])
    assert guarded.client.post("/v1/vectors", content=pieces).json() == {"data": []}


def test_a_flood_of_values_or_keys_is_refused_unparsed(http):
    for body, flag in [
        (b'{"words": [' + b'"ab",' * 6_000_000, "--max-json-values"),
        (b"{" + b'"a":1,' * 100_000, "--max-batch"),
    ]:
        assert flag in http.post("/v1/vectors", content=body).json()["error"]["message"]


def test_a_reply_is_given_up_once_it_is_too_large(guarded):
    def post(word):
        return guarded.client.post("/v1/vectors", json={"model": "topics", "words": [word] * 8})

    assert post("a" * 30).status_code == 200
    # Normalising makes 18 characters of this one.
    assert "--max-reply-bytes" in post("ﷺ" * 30).json()["error"]["message"]
