"""OpenAI's own client and LangChain's, against a running server."""

import numpy as np
import openai
import pytest
from langchain_openai import OpenAIEmbeddings

TEXTS = ["the king rules the castle", "a violinn"]


@pytest.fixture(scope="module")
def expected(server):
    documents = server.post("/v1/documents/vectors", json={"texts": TEXTS}).json()["documents"]
    return np.float32([document["vector"] for document in documents])


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=str(server.base_url.join("/v1")), api_key="unused", max_retries=0) as client:
        yield client


@pytest.mark.parametrize("options", [{}, {"encoding_format": "float", "dimensions": 64, "user": "u"}])
def test_the_official_client_gets_the_document_vectors(client, expected, options):
    answer = client.embeddings.create(model="demo", input=TEXTS, **options)
    np.testing.assert_array_equal(np.float32([each.embedding for each in answer.data]), expected)
    assert (answer.usage.prompt_tokens, [model.id for model in client.models.list()]) == (7, ["demo"])


def test_langchain_gets_the_document_vectors(server, expected):
    url = str(server.base_url.join("/v1"))
    embeddings = OpenAIEmbeddings(model="demo", base_url=url, api_key="unused", check_embedding_ctx_length=False)
    np.testing.assert_array_equal(np.float32(embeddings.embed_documents(TEXTS)), expected)
    np.testing.assert_array_equal(np.float32(embeddings.embed_query(TEXTS[0])), expected[0])


def test_a_text_without_words_gets_zeros_and_says_so(client):
    (entry,) = client.embeddings.create(model="demo", input="?!").data
    assert (entry.embedding, entry.empty) == ([0] * 64, True)


@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ({"input": [[1, 2]]}, "check_embedding_ctx_length=False"),
        ({"input": [1, 2]}, "check_embedding_ctx_length=False"),
        ({"input": "king", "dimensions": 32}, "64 dimensions"),
    ],
)
def test_what_the_model_cannot_give_is_a_400_with_the_remedy(client, fields, remedy):
    with pytest.raises(openai.BadRequestError, match=remedy):
        client.embeddings.create(model="demo", **fields)
