"""The best rows for some queries, among candidates or among all that a filter allows. Scores are exact."""

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers
from nearword.artifact.vectors import Vectors, blocks
from nearword.kernels.selection import offer_estimates, offer_rows, offer_scores, unpack

_COUNTED = np.empty(0, np.int64)
#: For fewer vectors than this, copying rows for a matrix product costs more than the product saves.
_FEWEST_FOR_A_COPY = 4


class BestRows:
    """`queries` has the shape (queries, factors, dim). With `positives` they are products, and otherwise directions."""

    def __init__(self, vectors: Vectors, queries: Floats, positives: int, depth: int) -> None:
        self._vectors, self._queries, self._positives = vectors, queries, positives
        self._heaps = np.zeros((len(queries), depth), np.int64)

    def offer(self, rows: NDArray[np.int64]) -> None:
        """Each query's candidates in ascending order, or one list for all."""
        offer_rows(self._vectors.table, self._queries, self._positives, rows, self._heaps)

    def scan(self, allowed: NDArray[np.int64] | int, units: Floats | None = None) -> None:
        """`allowed` lists rows in ascending order, or counts the first ones. `units` may hold their unit vectors."""
        vectors, factors = self._vectors, self._queries.reshape(-1, self._vectors.dim)
        count = allowed if isinstance(allowed, int) else len(allowed)
        copied = units is None and (vectors.dtype != "float32" or not isinstance(allowed, int))
        if copied and len(factors) < _FEWEST_FOR_A_COPY:
            for block in blocks(count, 65_536):
                self.offer((np.arange(block.start, block.stop) if isinstance(allowed, int) else allowed[block])[None])
            return
        # A block's scores, and its rows if they have to be copied, stay in the processor's cache.
        for block in blocks(count, max(768, 2**17 // max(len(factors), vectors.dim if copied else 1))):
            listed = _COUNTED if isinstance(allowed, int) else allowed[block]
            if units is None:
                cosines = vectors.cosines(factors, listed if len(listed) else block)
            else:
                cosines = factors @ units[block].T
            cosines = cosines.reshape(*self._queries.shape[:2], -1)
            offer_estimates(vectors.table, self._queries, self._positives, block.start, listed, cosines, self._heaps)

    def ranked(self) -> tuple[NDArray[np.int32], Floats]:
        """Each query's rows, best first and padded with -1, and their scores."""
        return _unpacked(self._heaps)


def top(rows: Integers, scores: Floats, k: int) -> tuple[NDArray[np.int32], Floats]:
    """The best `k` of `rows` that are already scored. Ties go to the earlier row."""
    heaps = np.zeros((1, min(k, len(rows))), np.int64)
    offer_scores(rows.astype(np.int32, copy=False), scores, heaps[0])
    best, their_scores = _unpacked(heaps)
    return best[0], their_scores[0]


def _unpacked(heaps: NDArray[np.int64]) -> tuple[NDArray[np.int32], Floats]:
    rows, scores = np.empty(heaps.shape, np.int32), np.empty(heaps.shape, np.float32)
    heaps.sort()
    unpack(heaps, rows, scores)
    return rows, scores
