"""The real OpenAI and LangChain clients."""

import numpy as np
import openai
import pytest
from langchain_openai import OpenAIEmbeddings

from gramvec import unit

TEXTS = ["Fresh SUSHI, and noodles.", "the goverment\nvoted", "", "東京"]


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0) as made:
        yield made


def vectors_of(reply):
    return [each.embedding for each in reply.data]


@pytest.mark.parametrize(
    "options",
    [{}, {"encoding_format": "float"}, {"dimensions": 24, "extra_query": {"api-version": "1"}}],
)
def test_openai_gets_unit_vectors_in_order(client, model, options):
    reply = client.embeddings.create(model="topics", input=TEXTS, user="someone", **options)
    np.testing.assert_allclose(vectors_of(reply), unit(model.embed(TEXTS)), atol=1e-6)
    assert [each.index for each in reply.data] == [0, 1, 2, 3]
    assert [each.empty for each in reply.data] == [False, False, True, True]
    assert (reply.model, reply.usage.total_tokens) == ("topics", 8)


@pytest.mark.parametrize("pooling", ["mean", "sif"])
def test_without_normalizing_they_are_the_librarys(client, model, pooling):
    options = {"pooling": pooling, "normalize": False}
    reply = client.embeddings.create(model="topics", input=TEXTS[0], extra_body=options)
    np.testing.assert_array_equal(vectors_of(reply), model.embed(TEXTS[:1], pooling))


def test_openai_lists_models(client):
    assert [each.id for each in client.models.list()] == ["topics"]
    assert client.models.retrieve("topics").owned_by == "gramvec"
    with pytest.raises(openai.NotFoundError):
        client.embeddings.create(model="tropics", input="sushi")


@pytest.mark.parametrize(
    ("options", "param", "advice"),
    [
        ({"input": [9906, 1917]}, "input", "check_embedding_ctx_length=False"),
        ({"input": [[9906, 1917], [13]]}, "input", "check_embedding_ctx_length=False"),
        ({"input": "sushi", "dimensions": 8}, "dimensions", "24"),
        ({"input": "sushi", "extra_body": {"poling": "sif"}}, "poling", "not a field"),
        ({"input": []}, "input", "empty"),
    ],
)
def test_refusals_reach_the_caller(client, options, param, advice):
    with pytest.raises(openai.BadRequestError, match=advice) as raised:
        client.embeddings.create(model="topics", **options)
    assert raised.value.param == param


def test_langchain_works_with_its_default_model_name_and_batch_size(server, model):
    embeddings = OpenAIEmbeddings(
        base_url=f"{server.url}/v1", api_key="unused", check_embedding_ctx_length=False
    )
    texts = [text * 20 for text in TEXTS] * 260
    expected = unit(model.embed(texts))
    np.testing.assert_allclose(embeddings.embed_documents(texts), expected, atol=1e-6)
    np.testing.assert_allclose(embeddings.embed_query(texts[0]), expected[0], atol=1e-6)
