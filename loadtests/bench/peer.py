"""What users run today: a plain async FastAPI app on gensim's vectors, with or without an HNSW index."""

import json
import os
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import FastAPI
from gensim.models import KeyedVectors
from pydantic import BaseModel

from bench.gensim_calls import Peer, Ranking, nearest, tags
from bench.search_calls import SearchPeer

app = FastAPI()
keyed = KeyedVectors.load(os.environ["PEER_VECTORS"], mmap="r")
index = None
if "PEER_HNSW" in os.environ:
    import faiss

    index = faiss.read_index(os.environ["PEER_HNSW"])
peer = Peer(keyed, Path(os.environ["PEER_SIF"]), index)

# With a declared return type FastAPI serialises through pydantic, which is its fastest way.
Answer = dict[str, list[dict[str, str | float]]]


def entries(ranking: Ranking) -> list[dict[str, str | float]]:
    return [{"word": key, "score": score} for key, score in ranking]


@app.get("/v1/neighbors")
async def neighbors(word: str, k: int = 10) -> Answer:
    return {"neighbors": entries(peer.neighbors(word, k=k))}


@app.get("/v1/analogy")
async def analogy(a: str, b: str, c: str, method: str = "3cosadd", k: int = 10) -> Answer:
    return {"neighbors": entries(peer.analogy(a, b, c, method, k))}


class Search(BaseModel):
    word: str | None = None
    text: str | None = None
    vector: list[float] | None = None
    k: int = 10
    exact: bool = False
    restrict_vocab: int | None = None
    among: list[str] | None = None
    exclude: list[str] = []
    distinct: bool = False
    where: dict[str, Any] | None = None


class Analogy(BaseModel):
    a: str | None = None
    b: str | None = None
    c: str | None = None
    method: str = "3cosadd"
    positive: list[str] | None = None


class DocumentSearch(BaseModel):
    text: str
    mode: str = "hybrid"
    offset: int = 0
    prefix: bool = False
    where: dict[str, Any] | None = None


class Batch(BaseModel):
    words: list[str] | None = None
    pairs: list[list[str]] | None = None
    texts: list[str] | None = None
    query: str | None = None
    lookup: str = "subword"
    encoding_format: str = "float"


@app.post("/v1/neighbors")
async def neighbors_by_post(request: Search) -> dict[str, list[dict[str, str | float | dict[str, int]]]]:
    found = entries(peer.neighbors(**vars(request)))
    if request.where:
        found = [each | {"attributes": tags(keyed.key_to_index[each["word"]])} for each in found]
    return {"neighbors": found}


@app.post("/v1/neighbors/batch")
async def neighbors_batch(request: Batch) -> list[Answer]:
    return [{"neighbors": entries(ranking)} for ranking in peer.neighbors_batch(request.words)]


@app.post("/v1/analogy")
async def analogy_by_post(request: Analogy) -> Answer:
    return {"neighbors": entries(peer.analogy(**vars(request)))}


@app.post("/v1/vectors")
async def vectors(request: Batch) -> list[list[float]] | list[str]:
    array = peer.vectors(request.words, request.lookup)
    return array.tolist() if request.encoding_format == "float" else [b64encode(row).decode() for row in array]


@app.post("/v1/similarity")
async def similarity(request: Batch) -> list[float]:
    return peer.similarity(request.pairs)


@app.post("/v1/outlier")
async def outlier(request: Batch) -> Answer:
    return {"words": entries(peer.outlier(request.words))}


@app.post("/v1/documents/vectors")
async def document_vectors(request: Batch) -> list[list[float]]:
    return [vector.tolist() for vector in peer.document_vectors(request.texts)]


@app.post("/v1/documents/rank")
async def rank(request: Batch) -> dict[str, list[dict[str, int | float]]]:
    return {"results": [{"index": at, "score": score} for at, score in peer.rank(request.query, request.texts)]}


@cache
def search_peer() -> SearchPeer:
    return SearchPeer(peer, Path(os.environ["PEER_HNSW"]).with_suffix(".jsonl"))


@app.post("/v1/documents/search")
async def search_by_post(request: DocumentSearch) -> dict[str, list[dict[str, str | int | float]]]:
    return {"results": search_peer().search(**vars(request))}


@cache
def cheaper_than(where: str) -> np.ndarray:
    return np.packbits(np.arange(index.ntotal) % 100 < json.loads(where)["price"]["lt"], bitorder="little")


@app.get("/v1/documents/search")
async def search(text: str, mode: str = "dense", where: str | None = None, k: int = 10) -> Answer:
    """Only ids and scores, where Nearword also returns each text and its fields."""
    rows, scores = nearest(index, peer.sif_vector(text.split()), k, cheaper_than(where) if where else None)
    pairs = zip(rows.tolist(), scores.tolist(), strict=True)
    return {"results": [{"id": str(row + 1), "score": score} for row, score in pairs]}


@app.get("/ef-search")
async def set_ef_search(value: int) -> None:
    index.hnsw.efSearch = value
