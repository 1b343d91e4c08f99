"""Ordering documents by cosine, or by a blend of that and BM25. The order never depends on how much is asked for."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

import numpy as np

from nearword.arrays import Floats, Integers
from nearword.artifact.postings import Rows
from nearword.artifact.space import Space
from nearword.artifact.vectors import NONE
from nearword.kernels.postings import blend_scores
from nearword.query.scan.best_rows import top
from nearword.query.scan.nearest import nearest
from nearword.query.scan.plans import Plan
from nearword.query.scan.scans import Query, Subset
from nearword.query.search.interpreting import Interpretation
from nearword.query.search.lexical import LOOKUP_COST

#: Rows with their scores, best first.
Ranked: TypeAlias = list[tuple[int, float]]

#: A filter that allows no more documents than this has them all scored.
_FEW = 4096
#: How many of BM25's best get a hybrid score, at least.
_LEXICAL_DEPTH = 64
_ROUNDING = 1e-6


@dataclass(slots=True)
class Ranker:
    space: Space
    #: Its direction is zeros if the text has no vector.
    query: Query
    skip: Set[int]
    subset: Subset | None
    #: None to rank by cosine alone.
    words: Interpretation | None
    blend: float
    #: The cosine that a document needs if none of `words` finds it.
    cutoff: float

    def best(self, depth: int, *, exact: bool) -> Plan[Ranked]:
        """The first `depth` of the ranking, or more."""
        if exact or not self.space.list_count or (self.subset and self.subset.count <= _FEW):
            return self._of_all(depth)
        # A deeper search of the index finds documents that a shallow one missed, which would shift every page. So
        # each stage keeps what the earlier ones ranked, and a document that they missed goes to the very end.
        ranked: dict[int, float] = {}
        for size in _stages():
            found, complete = yield from self._stage(size)
            ceiling = next(reversed(ranked.values()), np.inf) + _ROUNDING
            following = [(row, score) for row, score in found if score <= ceiling and row not in ranked]
            ranked.update(following if complete else following[: size - len(ranked)])
            if complete:
                ranked.update({row: score for row, score in found if row not in ranked})
            if complete or len(ranked) >= depth:
                break
        return list(ranked.items())

    def _of_all(self, depth: int) -> Ranked:
        size = len(self.space.vectors)
        rows = self.subset.rows.astype(np.int32) if self.subset else np.arange(size, dtype=np.int32)
        for row in self.skip:
            rows = rows[rows != row]
        if self.words is None:
            return self._scored(rows, NONE, depth)
        terms = self.words.terms
        return self._scored(
            rows, terms.scores(rows) if LOOKUP_COST * len(rows) < size else terms.all_scores(size).take(rows), depth
        )

    def _stage(self, size: int) -> Plan[tuple[Ranked, bool]]:
        """What each side proposes, and whether that is every document that matches."""
        rows: list[int] = []
        cosines: list[float] = []
        total = len(self.space.vectors)
        if np.count_nonzero(self.query.direction):
            rows, cosines, _ = yield from nearest(
                self.space, self.query, min(size, total), self.skip, self.subset, exact=False
            )
        complete = len(rows) < size or cosines[-1] < self.cutoff
        if self.words is None:
            return list(zip(rows, cosines, strict=True)), complete
        terms, depth = self.words.terms, max(_LEXICAL_DEPTH, 4 * size)
        found, _ = terms.best(depth, total, self.skip, self.subset.mask if self.subset else None)
        candidates = np.array(sorted({*found.tolist(), *rows}), np.int32)
        return self._scored(candidates, terms.scores(candidates), len(candidates)), complete and len(found) < depth

    def _scored(self, rows: Rows, bm25: Floats, depth: int) -> Ranked:
        """It overwrites `rows`."""
        vectors, direction = self.space.vectors, self.query.direction
        scores = vectors.cosines_by_query(direction[None], rows[None])[0]
        cutoff = self.cutoff if np.count_nonzero(direction) else np.inf
        matches = blend_scores(vectors.inverse_norms, bm25, self.blend, cutoff, rows, scores)
        rows, scores = rows[:matches], scores[:matches]
        return ranked(*top(rows, self.words.exact_first(rows, scores) if self.words else scores, depth))


def ranked(rows: Integers, scores: Floats) -> Ranked:
    return list(zip(rows.tolist(), scores.tolist(), strict=True))


def _stages() -> Iterator[int]:
    """The depths that the index is calibrated for, and then ever greater ones."""
    yield from (10, 32)
    yield from (digit * 10**power for power in count(2) for digit in (1, 3))
