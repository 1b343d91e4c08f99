"""Vectors of words and of documents."""

from typing import Annotated, Required

from pydantic import Field

from nearword.query.query_options import DocumentOptions, VectorOptions, Words
from nearword.query.results import Encoding, Json
from nearword_service.routes.shapes import Answer, Resolved, Shape
from nearword_service.routing.call import Call
from nearword_service.routing.route import ModelRequest, in_pieces, route

#: Writing more numbers than this takes about a millisecond.
_MANY_NUMBERS = 30_000

Vector = list[float] | str | None


class EncodedRequest(ModelRequest, total=False):
    encoding_format: Annotated[
        Encoding, Field("float", description="`base64` is little-endian float32: smaller and faster.")
    ]


class VectorsRequest(EncodedRequest, VectorOptions, total=False):
    words: Required[Words]


class WordVector(Resolved):
    vector: Vector
    ngrams: list[str] = Field(default_factory=list, description="Only with `explain`.")


class WordVectors(Answer):
    vectors: list[WordVector]


@route("POST", "/v1/vectors", WordVectors, lambda a, b, c, d: {"words": [b, b + b[-1:]]})
async def vectors(call: Call, request: VectorsRequest) -> Json:
    """The vector of each word, and how it was found. An unknown word has `null`."""
    call.limits.words(request["words"], "words")
    long = len(request["words"]) * call.model.dim > _MANY_NUMBERS

    def answer() -> Json:
        result = call.model.word_vectors(request["words"], request)
        call.count(result.inputs)
        return {"vectors": in_pieces(result.entries(request["encoding_format"]), many=long)}

    return await call.work(answer, long=long)


def slow_to_embed(call: Call, texts: int) -> bool:
    return texts * call.model.dim > _MANY_NUMBERS or call.model.artifact.doc2vec is not None


class DocumentsRequest(EncodedRequest, DocumentOptions, total=False):
    texts: Required[
        Annotated[
            list[str | Words], Field(fail_fast=True, description="Texts, or lists of tokens to take as they are.")
        ]
    ]


class DocumentVector(Shape):
    vector: Vector
    tokens: int
    oov_tokens: int


class DocumentVectors(Answer):
    method: str
    documents: list[DocumentVector]


@route("POST", "/v1/documents/vectors", DocumentVectors, lambda a, b, c, d: {"texts": [f"{b}, {d}", [a, c]]})
async def document_vectors(call: Call, request: DocumentsRequest) -> Json:
    """A vector for each text. One without a usable token has `null`."""
    call.limits.batch(request["texts"], "texts")
    await call.limit_tokens(request["texts"], "texts")
    long = slow_to_embed(call, len(request["texts"]))

    def answer() -> Json:
        result = call.model.text_vectors(request["texts"], request)
        call.count(result.reading)
        return {"method": result.method, "documents": in_pieces(result.entries(request["encoding_format"]), many=long)}

    return await call.work(answer, long=long)
