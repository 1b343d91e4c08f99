"""Each of Nearword's questions as a gensim user would ask it, with or without an HNSW index."""

from collections.abc import Iterable
from functools import cache, cached_property
from math import log
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from Stemmer import Stemmer
from symspellpy import SymSpell, Verbosity

Ranking = list[tuple[str, float]]

_STEMMERS = {False: Stemmer("en"), True: Stemmer("ru")}


def _stem(word: str) -> str:
    return _STEMMERS[not word.isascii()].stemWord(word.lower())


def speller(counts: Iterable[tuple[str, int]]) -> SymSpell:
    made = SymSpell(max_dictionary_edit_distance=2)
    for word, count in counts:
        made.create_dictionary_entry(word, count)
    return made


def corrected(speller: SymSpell, word: str) -> str:
    """The likeliest of all the words within reach, as Nearword takes it. An edit costs three nats."""
    found = speller.lookup(word, Verbosity.ALL, 1 if len(word) < 5 else 2)
    return min(found, key=lambda each: 3 * each.distance - log(each.count)).term if found else word


def nearest(index: Any, query: np.ndarray, k: int, bitmap: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """HNSW's rows and scores for a unit query."""
    parameters = None
    if bitmap is not None:
        import faiss  # here, so that the gensim peer launches without it

        parameters = faiss.SearchParametersHNSW(efSearch=index.hnsw.efSearch, sel=faiss.IDSelectorBitmap(bitmap))
    scores, rows = index.search(query[None], k, params=parameters)
    return rows[0], scores[0]


def tags(row: int) -> dict[str, int]:
    """A word's attributes."""
    return {"price": row * 37 % 100}


class Peer:
    def __init__(self, keyed: KeyedVectors, sif: Path, index: Any = None) -> None:
        self.keyed, self.index, self._sif = keyed, index, dict(np.load(sif))
        self._cheaper_than = cache(self._cheaper_than)

    @cached_property
    def speller(self) -> SymSpell:
        return speller((key, 10**9 // (row + 100)) for row, key in enumerate(self.keyed.index_to_key))

    def neighbors(
        self,
        word: str | None = None,
        *,
        text: str | None = None,
        vector: list[float] | None = None,
        k: int = 10,
        exact: bool = False,
        restrict_vocab: int | None = None,
        among: list[str] | None = None,
        exclude: list[str] = (),
        distinct: bool = False,
        where: dict[str, Any] | None = None,
    ) -> Ranking:
        if where:
            return self._where(word, k, where["price"]["lt"])
        if distinct:
            return self._distinct(word, k)
        keyed, rows = self.keyed, self.keyed.key_to_index
        if among:
            scores = 1 - keyed.distances(word, among)
            return [(among[at], float(scores[at])) for at in np.argsort(-scores)[:k]]
        if word in rows and (exact or restrict_vocab or self.index is None) and not exclude:
            return keyed.most_similar(word, topn=k, restrict_vocab=restrict_vocab)
        if word in rows and self.index is not None:
            query = self.index.reconstruct(rows[word])
        else:
            query = keyed[word] if word else self.sif_vector(text.split()) if text else np.float32(vector)
        return self._near(query, k, {word, *exclude})

    def neighbors_batch(self, words: list[str]) -> list[Ranking]:
        rows = [self.keyed.key_to_index[word] for word in words]
        scores, found = self.index.search(self.index.reconstruct_batch(rows), 11)
        return [self._ranking(*own, 10, {word}) for word, *own in zip(words, found, scores, strict=True)]

    def analogy(
        self,
        a: str | None = None,
        b: str | None = None,
        c: str | None = None,
        method: str = "3cosadd",
        k: int = 10,
        positive: list[str] | None = None,
    ) -> Ranking:
        if positive:
            known = [word for word in positive if word in self.keyed.key_to_index]
            return self._near(self.keyed.get_mean_vector(known), k, set(known))
        if method == "3cosmul" or self.index is None:
            similar = self.keyed.most_similar_cosmul if method == "3cosmul" else self.keyed.most_similar
            return similar([b, c], [a], topn=k)
        first, second, third = (self.index.reconstruct(self.keyed.key_to_index[word]) for word in (a, b, c))
        return self._near(second + third - first, k, {a, b, c})

    def vectors(self, words: list[str], lookup: str = "subword") -> np.ndarray:
        if lookup == "spelling":
            words = [word if word in self.keyed.key_to_index else corrected(self.speller, word) for word in words]
            words = [word for word in words if word in self.keyed.key_to_index] or self.keyed.index_to_key[:1]
        return self.keyed[words]

    def similarity(self, pairs: list[list[str]]) -> list[float]:
        return [float(self.keyed.similarity(*pair)) for pair in pairs]

    def outlier(self, words: list[str]) -> Ranking:
        return [(word, float(score)) for score, word in self.keyed.rank_by_centrality(words)]

    def document_vectors(self, texts: list[str]) -> list[np.ndarray]:
        return [self.keyed.get_mean_vector(text.split()) for text in texts]

    def rank(self, query: str, texts: list[str]) -> list[tuple[int, float]]:
        own, *others = self.document_vectors([query, *texts])
        scores = self.keyed.cosine_similarities(own, np.array(others))
        return [(at, float(scores[at])) for at in np.argsort(-scores).tolist()]

    def sif_vector(self, words: list[str]) -> np.ndarray:
        """Nearword's direction for a text, so that both sides search for the same thing."""
        keys, common = self.keyed.key_to_index, self._sif["common"]
        rows = [keys[word] for word in words if word in keys]
        query = self._sif["sif"][rows] @ self.keyed.vectors[rows]
        query -= (query @ common) * common
        return query / max((query @ query) ** 0.5, 1e-30)

    def _cheaper_than(self, price: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Those words' rows, their unit vectors and their bitmap."""
        allowed = tags(np.arange(len(self.keyed)))["price"] < price
        rows = np.flatnonzero(allowed)
        return rows, self.keyed.get_normed_vectors()[rows], np.packbits(allowed, bitorder="little")

    def _where(self, word: str, k: int, price: int) -> Ranking:
        rows, units, bitmap = self._cheaper_than(price)
        query = self.keyed.get_vector(word, norm=True)
        if self.index is None:
            scores = units @ query
            best = np.argpartition(scores, -k - 1)[-k - 1 :]
            best = best[np.argsort(-scores[best])]
            return self._ranking(rows[best], scores[best], k, {word})
        return self._ranking(*nearest(self.index, query, k + 1, bitmap), k, {word})

    def _distinct(self, word: str, k: int) -> Ranking:
        """One word for each stem. Nearword also drops misspellings, and searches deeper if too few are left."""
        stems, kept = {_stem(word)}, []
        for key, score in self.neighbors(word, k=2 * k + 8):
            if (root := _stem(key)) not in stems:
                stems.add(root)
                kept.append((key, score))
                if len(kept) == k:
                    break
        return kept

    def _near(self, query: np.ndarray, k: int, skip: set[str | None]) -> Ranking:
        if self.index is None:
            return [hit for hit in self.keyed.similar_by_vector(query, topn=k + len(skip)) if hit[0] not in skip][:k]
        return self._ranking(*nearest(self.index, query / (query @ query) ** 0.5, k + len(skip)), k, skip)

    def _ranking(self, rows: np.ndarray, scores: np.ndarray, k: int, skip: set[str | None]) -> Ranking:
        keys = self.keyed.index_to_key
        pairs = zip(rows.tolist(), scores.tolist(), strict=True)
        return [(keys[row], score) for row, score in pairs if keys[row] not in skip][:k]
