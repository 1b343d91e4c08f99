"""What users run today: a plain async FastAPI app on gensim's vectors, with or without an HNSW index."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
from fastapi import FastAPI
from gensim.models import KeyedVectors

app = FastAPI()
keyed = KeyedVectors.load(os.environ["PEER_VECTORS"], mmap="r")
index = None
if "PEER_HNSW" in os.environ:
    import faiss

    index = faiss.read_index(os.environ["PEER_HNSW"])

# With a declared return type FastAPI serialises through pydantic, which is its fastest way.
Answer = dict[str, list[dict[str, str | float]]]


def nearest(positive: list[str], negative: list[str], k: int) -> list[tuple[str, float]]:
    if index is None:
        return keyed.most_similar(positive, negative, topn=k)
    rows = [keyed.key_to_index[word] for word in positive + negative]
    query = index.reconstruct(rows[0])
    if negative:
        query = query + index.reconstruct(rows[1]) - index.reconstruct(rows[2])
        query /= (query @ query) ** 0.5
    scores, found = index.search(query[None], k + len(rows))
    pairs = zip(found[0].tolist(), scores[0].tolist(), strict=True)
    return [(keyed.index_to_key[row], score) for row, score in pairs if row not in rows][:k]


@app.get("/v1/neighbors")
async def neighbors(word: str, k: int = 10) -> Answer:
    return {"neighbors": [{"word": key, "score": score} for key, score in nearest([word], [], k)]}


@app.get("/v1/analogy")
async def analogy(a: str, b: str, c: str, method: str = "3cosadd", k: int = 10) -> Answer:
    found = keyed.most_similar_cosmul([b, c], [a], topn=k) if method == "3cosmul" else nearest([b, c], [a], k)
    return {"neighbors": [{"word": key, "score": score} for key, score in found]}


@cache
def sif() -> dict[str, np.ndarray]:
    return dict(np.load(Path(os.environ["PEER_HNSW"]).with_suffix(".npz")))


@cache
def cheaper_than(where: str) -> np.ndarray:
    return np.packbits(np.arange(index.ntotal) % 100 < json.loads(where)["price"]["lt"], bitorder="little")


@app.get("/v1/documents/search")
async def search(text: str, mode: str = "dense", where: str | None = None, k: int = 10) -> Answer:
    """Only ids and scores, where Nearword also returns each text and its fields."""
    rows = [keyed.key_to_index[word] for word in text.split() if word in keyed.key_to_index]
    query = sif()["sif"][rows] @ keyed.vectors[rows]
    query -= (query @ sif()["common"]) * sif()["common"]
    query /= (query @ query) ** 0.5
    parameters = None
    if where:
        selector = faiss.IDSelectorBitmap(cheaper_than(where))
        parameters = faiss.SearchParametersHNSW(efSearch=index.hnsw.efSearch, sel=selector)
    scores, found = index.search(query[None], k, params=parameters)
    pairs = zip(found[0].tolist(), scores[0].tolist(), strict=True)
    return {"results": [{"id": str(row + 1), "score": score} for row, score in pairs]}


@app.get("/ef-search")
async def set_ef_search(value: int) -> None:
    index.hnsw.efSearch = value
