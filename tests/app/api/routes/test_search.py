"""The routes of collections give what the library gives, within the server's limits."""

import pytest

import gramvec
from tests.app.catalogue import RECORDS, reply_of
from tests.app.serving import KEY, connect, logged, metric, raw_post, serving
from tests.helpers import wait_until

QUERIES = ["violn", "violin gui", "kx400", "すし 寿司", "", "a+b&c=d/%e\0", "bread " * 200]
DOCUMENTS = [{"title": f"report {number}", "body": "text " * 20_000} for number in range(40)]


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """Two collections and no model, behind a key and small limits. One has large records."""
    folder = tmp_path_factory.mktemp("strict")
    gramvec.build_collection(RECORDS, folder / "small", fields="title")
    gramvec.build_collection(DOCUMENTS, folder / "large", fields="title")
    flags = "--max-k 40 --max-batch 40 --max-results 400 --max-filter-words 3 --max-queue 0"
    flags += f" --max-query-length 50 --max-reply-bytes 3000000 --api-key {KEY} --workers 1"
    with serving(f"team/小={folder / 'small'}", folder / "large", *flags.split()) as running:
        running.client.headers["Authorization"] = f"Bearer {KEY}"
        yield running


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({}, {}),
        ({"k": 2, "meaning": 0.9}, {"k": 2, "meaning": 0.9}),
        ({"min_score": 0.2}, {"min_score": 0.2}),
        (
            {"filter": ["aisle=music", "year=2020", "aisle=food"]},
            {"filter": {"aisle": ["music", "food"], "year": 2020}},
        ),
        ({"filter": "tags=a=b"}, {"filter": {"tags": "a=b"}}),
        ({"filter": ["year>2020", "year<=2024"]}, {"filter": {"year": {"gt": 2020, "lte": 2024}}}),
        ({"offset": 1, "k": 1}, {"offset": 1, "k": 1}),
        ({"group_by": "aisle", "prefix": True}, {"group_by": "aisle", "prefix": True}),
    ],
)
def test_one_query_and_a_batch_give_the_librarys_hits(http, catalogue, parameters, options):
    source = {"collection": "catalogue", "fingerprint": catalogue.fingerprint}
    expected = [reply_of(catalogue.search(query, **options)) for query in QUERIES]
    assert any(each["hits"] for each in expected)
    for query, hits in zip(QUERIES, expected, strict=True):
        reply = http.get("/v1/search", params={"q": query, **parameters})
        assert reply.json() == source | hits
        assert reply.headers["X-Model-Fingerprint"] == catalogue.fingerprint
    reply = http.post("/v1/search", json={"queries": QUERIES * 7, **options})
    assert reply.json() == source | {"data": expected * 7}


def test_a_reply_says_what_was_searched_for_and_which_words_matched(http):
    reply = http.get("/v1/search?q=spanish+gutiar").json()
    assert reply["corrected"] == "spanish guitar"
    word = {"field": "title", "start": 8, "end": 14, "word": "guitar", "query": "gutiar"}
    assert reply["hits"][0]["matches"][1] == word
    assert http.get("/v1/search?q=spanish+guitar").json()["corrected"] is None


def test_a_null_finds_records_without_the_field_and_hints_come_on_request(http):
    body = {"queries": ["violin"], "filter": {"year": None}}
    assert http.post("/v1/search", json=body).json()["data"][0]["hits"][0]["id"] == "A-1"
    path = "/v1/search?q=violin&filter=aisle=Music"
    assert "hints" not in http.get(path).json()
    assert "'music'" in http.get(f"{path}&hints=true").json()["hints"][0]


def test_a_record_and_those_like_it(http, catalogue):
    assert http.get("/v1/collections/catalogue/records/S-1").json() == RECORDS[4]
    reply = http.get("/v1/collections/catalogue/records/V-1/similar?k=2&filter=aisle=music").json()
    expected = reply_of(catalogue.similar("V-1", 2, filter={"aisle": "music"}))
    assert reply["hits"] == expected["hits"]
    assert reply["hits"][0]["id"] == "V-2"
    reply = http.get("/v1/collections/catalogue/records/V-1/similar?group_by=aisle&offset=1").json()
    assert reply["hits"] == reply_of(catalogue.similar("V-1", group_by="aisle", offset=1))["hits"]


def test_a_server_is_read_only_by_default(http, catalogue):
    path = "/v1/collections/catalogue/records"
    for reply in http.post(path, json={"records": RECORDS}), http.delete(f"{path}/V-1"):
        assert (reply.status_code, reply.json()["error"]["code"]) == (403, "read_only")
    assert catalogue.is_latest()


def test_cards(http, catalogue, model):
    [card] = http.get("/v1/collections").json()["data"]
    assert http.get("/v1/collections/catalogue").json() == card
    assert set(card.pop("examples")) < {record["title"] for record in RECORDS}
    assert card == {
        "id": "catalogue",
        "object": "collection",
        "created": catalogue.info()["created"],
        "fingerprint": catalogue.fingerprint,
        "origin": catalogue.fingerprint,
        "writable": False,
        "size": 6,
        "fields": ["title"],
        "columns": ["sku", "title", "aisle", "year", "used", "tags"],
        "id_field": "sku",
        "model": {"fingerprint": model.fingerprint, "dim": model.dim, "words": len(model.words)},
    }


@pytest.mark.parametrize(
    ("request_", "status", "param", "text"),
    [
        ("search?q=a", 400, "collection", "choose team/小, large"),
        ("search?q=a&collection=other", 404, "collection", "no such collection"),
        ("collections/other", 404, "collection", "no such collection"),
        ("vector?word=a", 404, "model", "started without one"),
        ("search?collection=large", 400, "q", "is required"),
        ("search?collection=large&q=" + "a" * 51, 400, "q", "--max-query-length"),
        ("search?collection=large&q=a&k=41", 400, "k", "--max-k"),
        ("search?collection=large&q=a&k=30", 400, "k", "at most 29 here"),
        ("search?collection=large&q=a&min_score=2", 400, "min_score", "less than or equal to 1"),
        ("search?collection=large&q=a&meaning=0.5", 400, "meaning", "has no model"),
        ("search?collection=large&q=a&filter=title", 400, "filter", "brand=Sony"),
        ("search?collection=large&q=a&filter=colour=red", 400, "filter", "'title', 'body'"),
        ("search?collection=large&q=a" + "&filter=a=b" * 4, 400, "filter", "--max-filter-words"),
        ("correct?text=a", 400, "collection", "choose team/小, large"),
        ("correct?text=a&model=large", 404, "model", "large is a collection"),
        ("correct?text=a&model=a&collection=large", 400, "collection", "not both"),
        ("correct?collection=large&text=" + "a" * 51, 400, "text", "--max-query-length"),
        ("correct?collection=large&text=a&min_confidence=80", 400, "min_confidence", "equal to 1"),
        ({"queries": "a"}, 400, "queries", "list"),
        ({"queries": ["a", "a" * 51]}, 400, "queries[1]", "--max-query-length"),
        ({"queries": ["a"] * 41}, 400, "queries", "--max-batch"),
        ({"queries": ["a"] * 40, "k": 11}, 400, "k", "--max-results"),
        ({"queries": ["report"] * 4}, 400, None, "--max-reply-bytes"),
        ({"queries": [], "filter": {"colour": "red"}}, 400, "filter", "'colour'"),
        ({"queries": ["a"], "filter": {"title": {"from": 1}}}, 400, "filter.title", "'from'"),
        ({"queries": ["a"], "filter": {"title": [[1]]}}, 400, "filter.title", "a string"),
        ({"queries": ["a"], "offset": 41}, 400, "offset", "--max-k"),
        ("search?collection=large&q=a&group_by=colour", 400, "group_by", "'colour'"),
        ("collections/large/records/", 404, "id", "no record"),
        ("collections/large/records/99", 404, "id", "'99'"),
        ("collections/large/records/99/similar", 404, "id", "'99'"),
        ("collections/large/records/1/similar?k=30", 400, "k", "at most 29 here"),
        ({"queries": ["a"], "filter": {"a": [1, 2], "b": [3, 4]}}, 400, "filter", "4 values"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_refusal_names_its_cause(strict, request_, status, param, text):
    if isinstance(request_, str):
        reply = strict.client.get(f"/v1/{request_}")
    else:
        reply = strict.client.post("/v1/search", json={"collection": "large", **request_})
    error = reply.json()["error"]
    assert (reply.status_code, error["param"]) == (status, param)
    assert text in error["message"]


def test_collections_alone_are_ready_guarded_counted_and_logged(strict):
    client, path = strict.client, "/v1/search?collection=team/小&q="
    assert client.get("/readyz").status_code == 200
    assert client.get("/v1/models").json()["data"] == []
    for guarded in (path, "/v1/collections", "/v1/collections/large"):
        assert client.get(guarded, headers={"Authorization": ""}).status_code == 401
    replies = [client.get(path + query) for query in ("guitar", "guitar", "zzzqqq")]
    for outcome, count in {"found": 2, "none": 1}.items():
        labels = {"collection": "team/小", "outcome": outcome}
        assert metric(strict, "gramvec_searches_total", **labels) == count
    line = logged(strict, replies[0].headers["X-Request-ID"])
    assert (line["model"], line["fingerprint"]) == ("team/小", replies[0].json()["fingerprint"])
    assert metric(strict, "gramvec_model_info", fingerprint=line["fingerprint"]) == 1
    assert "guitar" not in strict.log()
    operation = client.get("/openapi.json").json()["paths"]["/v1/search"]["get"]
    examples = {
        each["name"]: each["example"] for each in operation["parameters"] if "example" in each
    }
    assert client.get("/v1/search", params=examples).status_code == 200


def test_unread_records_hold_a_place_while_small_searches_go_on(tmp_path):
    gramvec.build_collection(DOCUMENTS, tmp_path / "large", fields="title")
    with serving(tmp_path / "large", "--max-queue-bytes", 1_000_000) as server:
        with connect(server, raw_post("/v1/search", {"queries": ["report"] * 20})) as unread:
            unread.recv(1)
            assert server.client.get("/v1/search?q=report&k=20").status_code == 429
            assert server.client.get("/v1/search?q=report&k=1").status_code == 200
        wait_until(lambda: not metric(server, "gramvec_heavy_requests"))
        assert len(server.client.get("/v1/search?q=report&k=20").json()["hits"]) == 20
