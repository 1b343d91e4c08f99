"""Collections of synthetic documents, each of which joins two runs of 5 to 20 words of a real text."""

import copy
import json
from random import Random

import faiss
import numpy as np

from bench.subject import NEARWORD, Subject, timed
from bench.workloads import slip


def runs(words: list[str], random: np.random.Generator, count: int, shortest: int, longest: int) -> list[str]:
    starts, lengths = random.integers(len(words) - longest, size=count), random.integers(shortest, longest + 1, count)
    return [" ".join(words[start : start + n]) for start, n in zip(starts.tolist(), lengths.tolist(), strict=True)]


def misspelt(queries: list[str]) -> list[str]:
    """With a slip in every word of four letters or more."""
    chance = Random(0)
    return [" ".join(slip(word, chance) if len(word) >= 4 else word for word in query.split()) for query in queries]


def build(subject: Subject, words: list[str], count: int) -> Subject:
    """The collection, and for the peer an HNSW index of the very same vectors. A `price` is from 0 to 99."""
    made = copy.copy(subject)
    made.model_path = subject.folder / f"documents-{count}"
    made.hnsw_path, corpus = made.model_path.with_suffix(".hnsw"), made.model_path.with_suffix(".jsonl")
    if not corpus.exists():
        random = np.random.default_rng(0)
        texts = map(" ".join, zip(runs(words, random, count, 5, 20), runs(words, random, count, 5, 20), strict=True))
        corpus.write_text(
            "".join(json.dumps({"text": text, "price": at % 100}) + "\n" for at, text in enumerate(texts))
        )
    if not made.model_path.exists():
        seconds, megabytes = timed(
            NEARWORD, "index", subject.model_path, corpus, "-o", made.model_path, "--fields", "price"
        )
        print(f"\n`index` of {count:,}: {seconds:.0f} s, {megabytes:,.0f} MB at its peak")
    made.open_model()
    if not made.hnsw_path.exists():
        index = faiss.IndexHNSWFlat(made.model.dim, 32, faiss.METRIC_INNER_PRODUCT)
        index.add(made.model.artifact.documents.space.vectors.stored(slice(None)))
        faiss.write_index(index, str(made.hnsw_path))
    made.hnsw = faiss.read_index(str(made.hnsw_path))
    return made
