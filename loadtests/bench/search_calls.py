"""Document search as users put it together: bm25s, a SIF mean in HNSW, and SymSpell for slips."""

import json
from bisect import bisect_left
from collections import Counter
from functools import cache
from heapq import nlargest
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from Stemmer import Stemmer

from bench.gensim_calls import Peer, corrected, nearest, speller

#: Up to this many vectors, numpy's scan is faster than HNSW.
_FEW = 5000
_BLEND, _COMPLETIONS = 0.4, 6


class _Filter(NamedTuple):
    mask: np.ndarray
    bitmap: np.ndarray


class SearchPeer:
    def __init__(self, vectors: Peer, corpus: Path) -> None:
        import bm25s  # here, so that the other peers launch without it

        self.index, self._vector = vectors.index, vectors.sif_vector
        self.documents = list(map(json.loads, corpus.read_text().splitlines()))
        self.table, self.prices = self.index.reconstruct_n(), np.array([each["price"] for each in self.documents])
        self.stem = Stemmer("en" if self.documents[0]["text"].isascii() else "ru").stemWords
        texts = [each["text"].split() for each in self.documents]
        self.counts = Counter(word for text in texts for word in text)
        self.words, self.bm25 = sorted(self.counts), bm25s.BM25(backend="numba")
        self.bm25.index(list(map(self.stem, texts)), show_progress=False)
        self.bm25.activate_numba_scorer()
        self._from_price = cache(self._from_price)
        self.speller = speller(self.counts.items())

    def search(
        self,
        text: str,
        mode: str = "hybrid",
        k: int = 10,
        offset: int = 0,
        prefix: bool = False,
        where: dict[str, Any] | None = None,
    ) -> list[dict[str, Any]]:
        words, depth = self._meant(text.lower().split(), prefix), offset + k
        allowed = where and self._from_price(where["not"]["price"]["lt"])
        if mode == "dense":
            rows, scores = self._nearest(self._vector(words), depth, allowed)
        else:
            bm25 = self.bm25.get_scores(self.stem(self._respaced(words)), allowed and allowed.mask)
            rows = _top(bm25, depth if mode == "lexical" else max(64, 4 * depth))
            scores = bm25[rows]
        if mode == "hybrid":
            query = self._vector(words)
            rows = np.union1d(rows, self._nearest(query, depth, allowed)[0])
            scores = (1 - _BLEND) * bm25[rows] / max(scores.max(initial=0), 1e-30) + _BLEND * (self.table[rows] @ query)
        page = np.argsort(-scores)[offset:depth]
        pairs = zip(rows[page].tolist(), scores[page].tolist(), strict=True)
        return [{"id": str(row + 1), "score": score, **self.documents[row]} for row, score in pairs]

    def _meant(self, words: list[str], prefix: bool) -> list[str]:
        if prefix:
            span = self.words[bisect_left(self.words, words[-1]) : bisect_left(self.words, words[-1] + "\uffff")]
            words = words[:-1] + nlargest(_COMPLETIONS, span, key=self.counts.__getitem__) or words
        return [word if word in self.counts else corrected(self.speller, word) for word in words]

    def _respaced(self, words: list[str]) -> list[str]:
        """Nearword also looks for `door mat` as `doormat`, and the reverse."""
        counts = self.counts
        joined = [first + second for first, second in pairwise(words) if first + second in counts]
        cuts = ((word[:at], word[at:]) for word in words for at in range(3, len(word) - 2))
        return words + joined + [half for cut in cuts if cut[0] in counts and cut[1] in counts for half in cut]

    def _from_price(self, price: int) -> _Filter:
        mask = self.prices >= price
        return _Filter(mask, np.packbits(mask, bitorder="little"))

    def _nearest(self, query: np.ndarray, k: int, allowed: _Filter | None) -> tuple[np.ndarray, np.ndarray]:
        if len(self.table) <= _FEW:
            scores = self.table @ query + 2
            rows = _top(scores if allowed is None else scores * allowed.mask, k)
            return rows, scores[rows] - 2
        return nearest(self.index, query, k, allowed and allowed.bitmap)


def _top(scores: np.ndarray, k: int) -> np.ndarray:
    # Partitioning is slow when most values are equal, as the zeros are.
    rows = np.flatnonzero(scores > 0)
    return rows[np.argpartition(scores[rows], -k)[-k:]] if len(rows) > k else rows
