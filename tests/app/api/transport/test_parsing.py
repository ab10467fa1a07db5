"""The limits on what a request holds."""

import json
from unittest import mock
from urllib.parse import parse_qs

import pytest
from hypothesis import given, strategies as st

from gramvec_app.api.errors import ApiError
from gramvec_app.api.transport import json_structure
from gramvec_app.api.transport.parsing import parse_query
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
        (
            "embeddings",
            lambda size: {"input": '"[[[[\\', "user": json.loads("[" * size + "]" * size)},
            3,
            "--max-json-depth",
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


def structure_of(value):
    """Depth, containers, keys and commas."""
    if not isinstance(value, list | dict):
        return 0, 0, 0, 0
    keys, items = (len(value), value.values()) if isinstance(value, dict) else (0, value)
    depths, containers, inner_keys, commas = zip(
        (0, 0, 0, 0), *map(structure_of, items), strict=True
    )
    own_commas = max(0, len(value) - 1)
    return 1 + max(depths), 1 + sum(containers), keys + sum(inner_keys), own_commas + sum(commas)


TRICKY_TEXT = st.text('[]{}",:\\a')
VALUES = st.recursive(TRICKY_TEXT, lambda v: st.lists(v) | st.dictionaries(TRICKY_TEXT, v))


@given(VALUES, st.sampled_from([1, 2, 3, 7, 1000]))
def test_structure_is_measured_without_parsing_wherever_blocks_end(value, block_bytes):
    with mock.patch.object(json_structure, "_BLOCK_BYTES", block_bytes):
        found = json_structure.measure_structure(json.dumps([value]).encode())
    assert found == structure_of([value])


@given(st.lists(st.sampled_from([*"ab=&+% é", "%2B", "%26", "%3d", "%C3%A9"])).map("".join))
def test_a_query_string_is_read_as_by_the_standard_library(query):
    try:
        expected = parse_qs(query, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        with pytest.raises(ApiError, match="UTF-8"):
            parse_query(query.encode(), {})
    else:
        assert parse_query(query.encode(), {}) == expected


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
