"""A model whose manifest asks for `weighted` pooling gets it wherever texts are pooled."""

import json
import shutil

import numpy as np
import pytest

import gramvec
from tests.app.in_process import run
from tests.app.serving import serving
from tests.core.references import PlainModel
from tests.helpers import TOPIC_WORDS, write_random_model

WORDS = [*TOPIC_WORDS["state"], *TOPIC_WORDS["food"]]
TEXT = "The goverment, its Sushi ไทย"


@pytest.fixture(scope="module")
def weighted(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "weighted"
    return gramvec.load(write_random_model(path, WORDS, tokenizer="words", pooling="weighted"))


def plain_mean(vectors):
    return np.mean([vector for vector in vectors if vector.any()], axis=0)


def test_it_is_the_mean_of_the_vectors_at_their_own_lengths(weighted):
    plain, tokens = PlainModel(weighted.path), weighted.tokenize(TEXT)
    expected = plain_mean(map(plain.vector, tokens))
    assert weighted.pooling == "weighted"
    np.testing.assert_allclose(weighted.embed([TEXT, ""]), [expected, 0 * expected], atol=1e-6)
    np.testing.assert_allclose(weighted.embed([TEXT], "mean")[0], plain.embed(tokens), atol=1e-6)


def test_a_query_of_several_words_is_pooled_in_the_same_way(weighted):
    tokens = weighted.tokenize(TEXT)
    np.testing.assert_array_equal(weighted.vector(TEXT), weighted.embed([TEXT])[0])
    spellings = [found.spelling or found.key for found in weighted.lookups(tokens, repair=True)]
    repaired = plain_mean(weighted.vectors(spellings))
    np.testing.assert_allclose(weighted.vector(TEXT, repair=True), repaired, atol=1e-6)
    composed = plain_mean(weighted.compose(token).vector for token in tokens)
    np.testing.assert_allclose(weighted.compose(TEXT).vector, composed, atol=1e-6)


def test_the_command_line_follows_the_model(weighted, tmp_path):
    (file := tmp_path / "texts.txt").write_text(TEXT, encoding="utf-8")
    expected = weighted.embed([TEXT], "weighted")
    printed = run("embed", weighted.path, file, "--json").json()["embedding"]
    np.testing.assert_array_equal(np.float32([printed]), expected)
    run("embed", weighted.path, file, "-o", tmp_path / "texts.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "texts.npy"), expected)


def test_the_routes_follow_the_model(weighted):
    expected = weighted.embed([TEXT], "weighted")[0]
    with serving(weighted.path) as server:
        post = server.client.post
        embedded = post("/v1/embeddings", json={"input": TEXT, "normalize": False}).json()
        near = post("/v1/neighbors", json={"queries": [{"text": TEXT}], "k": 1}).json()
    np.testing.assert_array_equal(np.float32(embedded["data"][0]["embedding"]), expected)
    score = near["data"][0]["neighbors"][0]["score"]
    assert score == pytest.approx(weighted.neighbors(expected, 1)[0].score, abs=1e-6)


def test_the_fingerprint_covers_it(tmp_path):
    mean = gramvec.load(write_random_model(tmp_path / "mean", WORDS))
    manifest = shutil.copytree(mean.path, tmp_path / "edited") / "manifest.json"
    fields = json.loads(manifest.read_text())
    fields["settings"]["pooling"] = "weighted"
    manifest.write_text(json.dumps(fields))
    with pytest.raises(gramvec.ModelError, match="does not match its fingerprint"):
        gramvec.load(manifest.parent)


def test_many_texts_on_several_threads_give_what_each_does_alone(weighted):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([*WORDS, "goverment"], size)) for size in range(41)]
    vectors, tokens = weighted.embeddings(texts * 70)
    np.testing.assert_array_equal(vectors, [weighted.embed([text])[0] for text in texts] * 70)
    assert tokens == 70 * sum(range(41))
    for text, vector in zip(texts[1:], vectors[1:], strict=False):
        np.testing.assert_allclose(vector, plain_mean(weighted.vectors(text.split())), atol=1e-6)


def test_tokens_of_any_length_are_found_between_any_separators(tmp_path):
    known = ["a", "\0b", "c\x01", "é" * 4, *("x" * size for size in (7, 8, 9, 63, 64, 65, 200))]
    path = write_random_model(tmp_path / "model", known, tokenizer="whitespace", pooling="weighted")
    model, plain, random = gramvec.load(path), PlainModel(path), np.random.default_rng(0)
    tokens, gaps = ["b", "x" * 10, *known[:1] * 9, *known[2:]], [*" \t\n\v\f\r\0", " " * 70]
    lists = [random.choice(tokens, size).tolist() for size in range(1, 200, 3)] + [["a"] * 300]
    texts = [" ".join(lists[-1])] + [
        "".join(gaps[random.integers(len(gaps))] + token for token in some) for some in lists[:-1]
    ]
    vectors, count = model.embeddings(texts)
    assert count == sum(map(len, lists))
    for vector, some in zip(vectors, [lists[-1], *lists[:-1]], strict=True):
        usable = [each for each in map(plain.vector, some) if each.any()] or [0 * vector]
        np.testing.assert_allclose(vector, np.mean(usable, axis=0), atol=1e-5)
