"""Every route gives what the library gives."""

import base64
import json
import socket

import numpy as np
import pytest

from tests.helpers import TOPIC_WORDS, run_gramvec

WORDS = ["sushi", "Sushi", "goverment", "東京", "", "a </s> b", "nul\0byte", "a+b&c=d/%e"]


def answer(reply):
    assert reply.status_code == 200, reply.text
    return reply.json()


def pairs(found):
    return [(each["word"], each["score"]) for each in found["neighbors"]]


def described(lookup):
    info = {name: getattr(lookup, name) for name in ("word", "key", "status", "coverage")}
    optional = {"spelling": lookup.spelling, "tokens": lookup.tokens}
    return info | {name: value for name, value in optional.items() if value}


def refusal(reply, status=400):
    assert reply.status_code == status, reply.text
    error = reply.json()["error"]
    assert set(error) == {"message", "type", "param", "code"}
    return error


@pytest.mark.parametrize("repair", [False, True])
def test_vectors_equal_the_librarys(http, model, repair):
    batch = answer(http.post("/v1/vectors", json={"words": WORDS, "repair": repair}))["data"]
    for word, found in zip(WORDS, batch, strict=True):
        assert answer(http.get("/v1/vector", params={"word": word, "repair": repair})) == found
        lookup = model.lookup(word, repair)
        np.testing.assert_array_equal(np.float32(found.pop("vector")), lookup.vector)
        assert found == described(lookup)
    statuses = [found["status"] for found in batch[:5]]
    assert statuses == ["known", "known", "repaired" if repair else "composed", "empty", "empty"]


def test_base64_and_unit_length(http, model):
    body = {"words": ["goverment", "東京"], "encoding_format": "base64", "normalize": True}
    data = answer(http.post("/v1/vectors", json=body))["data"]
    composed, empty = (np.frombuffer(base64.b64decode(each["vector"]), "<f4") for each in data)
    expected = model.vector("goverment")
    np.testing.assert_allclose(composed, expected / np.linalg.norm(expected), atol=1e-6)
    assert not empty.any()


def test_a_batch_on_the_pool_equals_small_ones(http):
    small = answer(http.post("/v1/vectors", json={"words": WORDS}))["data"]
    assert answer(http.post("/v1/vectors", json={"words": WORDS * 300}))["data"] == small * 300


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 1000},
        {"exact": True, "k": 3},
        {"repair": True},
        {"min_score": 0.9, "k": 50},
        {"min_count": 235},
        {"among": ["bread", "violin", "Whale", "nothing"]},
        {"exclude": TOPIC_WORDS["food"][:15]},
    ],
)
def test_neighbors_equal_the_librarys(http, model, options):
    body = {"queries": [{"word": word} for word in WORDS], **options}
    batch = answer(http.post("/v1/neighbors", json=body))["data"]
    assert batch[0]["neighbors"]
    for word, found in zip(WORDS, batch, strict=True):
        assert answer(http.get("/v1/neighbors", params={"word": word, **options})) == found
        assert pairs(found) == model.neighbors(word, **options)


def test_texts_vectors_and_sums_as_queries(http, model):
    queries = [
        {"text": "Bread, and butter!"},
        {"vector": model.vector("whale").tolist()},
        {"positive": ["violins", "whale"], "negative": ["violin"]},
        {"text": "!"},
        {"vector": [0] * model.dim},
    ]
    reply = http.post("/v1/neighbors", json={"queries": queries, "pooling": "sif"})
    text, vector, combined, *empty = answer(reply)["data"]
    assert pairs(text) == model.neighbors(model.embed([queries[0]["text"]], "sif")[0])
    assert pairs(vector) == model.neighbors(model.vector("whale"))
    assert pairs(combined) == model.analogy("violin", "violins", "whale")
    assert combined["negative"] == [described(model.lookup("violin"))]
    assert empty == [{"status": "empty", "neighbors": []}] * 2


@pytest.mark.parametrize("repair", [False, True])
def test_the_other_word_routes_equal_the_library(http, model, repair):
    def get(route, **words):
        return answer(http.get(f"/v1/{route}", params={**words, "repair": repair}))

    typo = described(model.lookup("goverment", repair))
    assert typo.get("spelling") == ("government" if repair else None)
    assert get("similarity", a="goverment", b="senate") == {
        "score": model.similarity("goverment", "senate", repair),
        "a": typo,
        "b": described(model.lookup("senate")),
    }
    analogy = get("analogy", a="voter", b="voters", c="goverment")
    assert pairs(analogy) == model.analogy("voter", "voters", "goverment", repair=repair)
    assert analogy["c"] == typo

    contexts = get("contexts", word="goverment", k=4)
    found = [(each["word"], each["probability"]) for each in contexts.pop("contexts")]
    expected = model.contexts("goverment", 4, repair)
    assert found == [(word, pytest.approx(probability, rel=1e-4)) for word, probability in expected]
    assert contexts == typo
    assert get("compose", word="goverment").get("spelling") == typo.get("spelling")


def test_compose_shows_the_ngrams_of_a_known_word(http, model):
    found, expected = answer(http.get("/v1/compose?word=Sushi")), model.compose("Sushi")
    assert found["status"] == "known"
    np.testing.assert_array_equal(np.float32(found["vector"]), expected.vector)
    assert [tuple(each.values()) for each in found["ngrams"]] == [
        (each.ngram, each.seen, each.share) for each in expected.ngrams
    ]


def test_models_and_the_fingerprint_header(http, model):
    [card] = answer(http.get("/v1/models"))["data"]
    assert (card["id"], card["dim"], card["words"]) == ("topics", model.dim, len(model.words))
    assert answer(http.get("/v1/models/topics")) == card
    for path in ("/v1/models/topics", "/v1/vector?word=a", "/v1/vector?word=a&model=topics"):
        assert http.get(path).headers["X-Model-Fingerprint"] == model.fingerprint
    assert "topics" in refusal(http.get("/v1/vector?word=a&model=other"), 404)["message"]


@pytest.mark.parametrize(
    ("query", "param"),
    [
        ("", "word"),
        ("word=a&word=b", "word"),
        ("word=a&k=0", "k"),
        ("word=a&k=ten", "k"),
        ("word=a&k=" + "9" * 5000, "k"),
        ("word=a&min_score=nan", "min_score"),
        ("word=%ED%A0%80", None),
        ("word=%93%8C%8B%9E", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_query_string_is_explained(http, query, param):
    assert refusal(http.get(f"/v1/neighbors?{query}"))["param"] == param


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"queries": [{"word": "a"}, {"vector": [1.0, 2.0]}]}, "queries[1].vector"),
        ({"queries": [{"vector": [1.0, float("nan")]}]}, "queries[0].vector[1]"),
        ({"queries": [{"vector": [float("inf")]}]}, "queries[0].vector[0]"),
        ({"queries": [{"vector": [10**400]}]}, "queries[0].vector[0]"),
        ({"queries": [{"word": "a", "text": "b"}]}, "queries[0]"),
        ({"queries": [{"positive": []}]}, "queries[0]"),
        ({"queries": ["sushi"]}, "queries[0]"),
        ({"queries": [{"word": 7}]}, "queries[0].word"),
        ({"queries": [], "topn": 3}, "topn"),
        ({"queries": [], "min_score": float("nan")}, "min_score"),
        ({"queries": [{"word": "\ud800"}]}, None),
        ({"\udfff": 1}, None),
        ([], None),
    ],
)
def test_a_bad_body_is_explained(http, body, param):
    error = refusal(http.post("/v1/neighbors", content=json.dumps(body)))
    assert error["param"] == param
    assert error["message"].startswith(param or "the body")


def test_bodies_as_other_tools_save_them(http):
    text = '{\r\n"words": ["café"]\r\n}\r\n'
    with_mark = answer(http.post("/v1/vectors", content=text.encode("utf-8-sig")))
    assert with_mark["data"][0]["status"] == "known"
    for body in (text.encode("utf-16"), text.encode("cp1252"), b"", b'{"words": ['):
        assert refusal(http.post("/v1/vectors", content=body))["code"] == "invalid_json"


def test_a_url_as_curl_sends_it(http):
    def send(target):
        with socket.create_connection(("127.0.0.1", http.base_url.port)) as connection:
            connection.sendall(f"GET {target} HTTP/1.1\r\nConnection: close\r\n\r\n".encode())
            with connection.makefile("rb") as reply:
                return json.loads(reply.read().partition(b"\r\n\r\n")[2])

    found = send("/v1/similarity?a=東京&b=café")
    assert (found["a"]["word"], found["b"]["status"]) == ("東京", "known")
    assert send("/v1/vector?word=two words")["error"]["code"] == "invalid_http"


def test_unknown_routes_and_methods_have_the_same_error_shape(http):
    refusal(http.get("/v1/vector/sushi"), 404)
    refusal(http.get("/static/missing.js"), 404)
    refusal(http.post("/healthz"), 405)
    reply = http.delete("/v1/neighbors")
    refusal(reply, 405)
    assert reply.headers["Allow"] == "GET, POST"
    assert http.head("/healthz").status_code == 200


def test_the_explorer_has_a_strict_policy_and_cors_is_off(http):
    for path in ("/", "/static/main.js"):
        reply = http.get(path, headers={"Origin": "https://example.com"})
        assert reply.status_code == 200
        assert "script-src 'self';" in reply.headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in reply.headers


def test_batches_that_are_worked_through_in_parts_equal_the_library(http, model):
    texts = [" ".join(words) * 600 for words in TOPIC_WORDS.values()]
    reply = answer(http.post("/v1/embeddings", json={"input": texts, "normalize": False}))
    found = np.float32([each["embedding"] for each in reply["data"]])
    np.testing.assert_array_equal(found, model.embed(texts))
    assert reply["usage"]["total_tokens"] == model.embeddings(texts).tokens

    words = [word.ljust(1000, "!") for word in [*TOPIC_WORDS["sea"], "goverment"]] * 100
    data = answer(http.post("/v1/vectors", json={"words": words}))["data"]
    np.testing.assert_array_equal(
        np.float32([each["vector"] for each in data]), model.vectors(words)
    )
    body = {"queries": [{"word": "whale"}], "among": words}
    [near_word] = answer(http.post("/v1/neighbors", json=body))["data"]
    assert pairs(near_word) == model.neighbors("whale", among=words)
    [near_sum] = answer(http.post("/v1/neighbors", json={"queries": [{"positive": words}]}))["data"]
    expected = model.neighbors(model.combine(words), exclude=words)
    assert dict(pairs(near_sum)) == pytest.approx(dict(expected), abs=1e-4)


def test_several_tokens_are_answered_as_a_text_and_the_answer_says_so(http, model_path):
    answer = http.get("/v1/neighbors", params={"word": "Sushi Dinner"}).json()
    assert (answer["status"], answer["tokens"]) == ("composed", ["sushi", "dinner"])
    body = {"queries": [{"positive": ["Sushi Dinner"]}]}
    [summed] = http.post("/v1/neighbors", json=body).json()["data"]
    assert not {"sushi", "dinner"} & dict(pairs(summed)).keys()
    assert "tokens" not in http.get("/v1/vector", params={"word": "Sushi"}).json()
    assert (
        json.loads(run_gramvec("neighbors", model_path, "Sushi Dinner", "--json").stdout) == answer
    )


def test_lookalikes_can_be_left_out(http, model):
    expected = [each._asdict() for each in model.neighbors("violin", lookalikes=False)]
    single = http.get("/v1/neighbors", params={"word": "violin", "lookalikes": "false"}).json()
    batch = http.post("/v1/neighbors", json={"queries": [{"word": "violin"}], "lookalikes": False})
    assert single["neighbors"] == batch.json()["data"][0]["neighbors"] == expected
    text = http.post("/v1/neighbors", json={"queries": [{"text": "violin"}], "lookalikes": False})
    assert (text.status_code, text.json()["error"]["param"]) == (400, "lookalikes")


def test_tokens_and_example_words(http, model):
    for text in ("New York's cafés", "", "京都の寺院 " * 200):
        reply = http.get("/v1/tokenize", params={"text": text})
        assert answer(reply) == {"tokens": model.tokenize(text)}
        assert answer(http.post("/v1/tokenize", json={"text": text})) == answer(reply)
    examples = answer(http.get("/v1/models/topics"))["examples"]
    assert len(set(examples) & set(model.words[1:])) == 8


def test_every_route_names_an_unknown_parameter_or_key(http):
    for path, operations in answer(http.get("/openapi.json"))["paths"].items():
        for method, operation in operations.items():
            replies = [http.request(method, path, params={"filters": "a=b"}, json={})]
            if "requestBody" in operation:
                replies.append(http.request(method, path, json={"filters": "a=b"}))
            for error in map(refusal, replies):
                assert error["param"] == "filters", (method, path)
                assert "filters" in error["message"]


def test_pages_open_as_links_are_typed_and_shared(http):
    assert http.get("/?utm_source=chat").status_code == 200
    assert "swagger" in http.get("/docs/", follow_redirects=True).text
