"""BM25 ranking, without reading through the long lists of common terms where they cannot change the answer."""

from collections.abc import Iterable, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Mask
from nearword.artifact.postings import Rows
from nearword.kernels.postings import add_held, add_list, mark_held, rows_reaching
from nearword.query.scan.best_rows import top

#: A shorter list is added up sooner than it could be ruled out.
_LONG = 8192
#: Looking up one document costs about as much as adding this many.
LOOKUP_COST = 24
_LEAST, _BARRED = 1e-30, -1e30
_ALL, _NO_HEAP = np.empty(0, np.uint8), np.empty(0, np.int64)


class PostingList(NamedTuple):
    """At least one document, in order, with what a term of the query adds to the score of each."""

    rows: Rows
    weights: Floats
    #: The most that a document gains.
    peak: float
    #: Multiplies the weights, which spares a copy of a long list.
    boost: float = 1


def held(lists: Iterable[PostingList], rows: Rows) -> Mask:
    """Which of the ascending `rows` are in any of `lists`."""
    marks = np.zeros(len(rows), np.uint8)
    for each in lists:
        mark_held(each.rows, rows, marks)
    return marks.view(np.bool_)


def reaching(totals: Floats, least: float = _LEAST, most: int = 0, allowed: NDArray[np.uint8] = _ALL) -> Rows:
    """The documents with a total of `least` or more. With `most`, no more than that many."""
    rows = np.empty(most or len(totals), np.int32)
    return rows[: rows_reaching(totals, least, allowed, rows)]


class TermQuery:
    """A document scores the sum of its weights in the lists."""

    def __init__(self, lists: Iterable[PostingList]) -> None:
        # The terms that can add most come first (MaxScore: Turtle and Flood, 1995).
        self._lists = sorted(lists, key=lambda each: -each.peak)

    def best(self, k: int, size: int, skip: Set[int], mask: Mask | None) -> tuple[Rows, Floats]:
        """The best `k` of `size` documents, among those that `mask` allows and that have any of the terms."""
        totals, allowed = np.zeros(size, np.float32), _ALL if mask is None else mask.view(np.uint8)
        for row in skip:
            totals[row] = _BARRED
        # `floor` is a score that `k` documents have reached, and `left` the most that any can still gain.
        floor, left = np.array([_LEAST], np.float32), sum(each.peak for each in self._lists)
        for at, (rows, weights, peak, boost) in enumerate(self._lists):
            if len(rows) > _LONG and floor.item() > 1.001 * left:
                too_many = len(rows) // LOOKUP_COST
                hopeful = reaching(totals, 0.9999 * floor.item() - left, too_many, allowed)
                if len(hopeful) < too_many:
                    return top(hopeful, self._add(totals.take(hopeful), hopeful, at), k)
            heap = np.zeros(k, np.int64) if len(rows) >= k else _NO_HEAP
            add_list(rows, weights, boost, allowed, totals, heap, floor)
            left -= peak
        found = reaching(totals, floor.item(), allowed=allowed)
        return top(found, totals.take(found), k)

    def scores(self, rows: Rows) -> Floats:
        """Those of some ascending `rows`."""
        return self._add(np.zeros(len(rows), np.float32), rows, 0)

    def all_scores(self, size: int) -> Floats:
        totals, floor = np.zeros(size, np.float32), np.zeros(1, np.float32)
        for rows, weights, _, boost in self._lists:
            add_list(rows, weights, boost, _ALL, totals, _NO_HEAP, floor)
        return totals

    def _add(self, totals: Floats, rows: Rows, first: int) -> Floats:
        for holders, weights, _, boost in self._lists[first:]:
            add_held(holders, weights, boost, rows, totals)
        return totals
