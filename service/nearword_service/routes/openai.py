"""OpenAI's embeddings protocol, so that its clients need only another `base_url`."""

from collections.abc import Iterator
from typing import Annotated, cast

from pydantic import ConfigDict, Field

from nearword.query.options import Words
from nearword.query.results import DocumentVectors, Encoding, Json, encode
from nearword_service.faults import HttpError
from nearword_service.routes.vectors import slow_to_embed
from nearword_service.routing import Call, ModelRequest, in_pieces, route

_TokenIds = Annotated[list[int], Field(fail_fast=True)]


class EmbeddingsRequest(ModelRequest):
    # Clients send `user` and fields of their own.
    model_config = ConfigDict(extra="ignore")

    input: str | Words | _TokenIds | Annotated[list[_TokenIds], Field(fail_fast=True)] = Field(
        description="A text or a list of texts. Token ids are refused."
    )
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(None, description="If given, the model's own number.")


@route("POST", "/v1/embeddings", "Embeddings", lambda a, b, c, d: {"input": [f"{b} {d}"]})
async def embeddings(call: Call, request: EmbeddingsRequest) -> Json:
    """The vectors of `/v1/documents/vectors`, in OpenAI's shape. A text without one gets zeros and `empty`."""
    texts = [request.input] if isinstance(request.input, str) else request.input
    if texts and not isinstance(texts[0], str):
        message = "Send text, not another model's token ids. In LangChain, set check_embedding_ctx_length=False."
        raise HttpError(400, "token_ids", message, param="input")
    if request.dimensions not in (None, call.model.dim):
        message = f"{call.model.name} gives {call.model.dim} dimensions and no other number. Leave out `dimensions`."
        raise HttpError(400, "unsupported_dimensions", message, param="dimensions")
    call.limits.batch(texts, "input")
    long = slow_to_embed(call, len(texts))
    result = await call.work(lambda: call.model.document_vectors(cast(list[str], texts)), long=long)
    call.count(result.reading)
    data = await call.work(lambda: in_pieces(_entries(result, request.encoding_format or "float")), long=long)
    count = len(result.reading.rows)
    return {"object": "list", "data": data, "usage": {"prompt_tokens": count, "total_tokens": count}}


def _entries(result: DocumentVectors, encoding: Encoding) -> Iterator[Json]:
    for index, (vector, found) in enumerate(zip(encode(result.array, encoding), result.found, strict=True)):
        entry = {"object": "embedding", "index": index, "embedding": vector}
        yield entry if found else entry | {"empty": True}
