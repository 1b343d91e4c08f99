"""Passes over a space. Scans that can share a pass run as one, which is where batches save their time."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers, Mask
from nearword.artifact.index import SearchParameters
from nearword.artifact.space import Kind, Space
from nearword.artifact.vectors import Vectors
from nearword.query.scan.best_rows import BestRows

_BATCH = 256
#: 4 MB.
_MOST_COPIED = 2**20


class Product(NamedTuple):
    """The unit vectors of a 3CosMul query, positives first."""

    factors: Floats
    positives: int


class Query(NamedTuple):
    """Rows rank by their cosine with the unit vector `direction`, or by `product`, which `direction` approximates."""

    kind: Kind
    direction: Floats
    product: Product | None = None


class Hits(NamedTuple):
    """Distinct rows, best first, with exact scores. `exact` says that no better row can have been missed."""

    rows: list[int]
    scores: list[float]
    exact: bool


class Subset:
    """The rows that a filter allows: the first few, a sorted array of them, or a mask."""

    def __init__(self, chosen: int | Integers | Mask, size: int) -> None:
        self._size, self._scanned = size, False
        self._units: Floats | None = None
        self.scattered = not isinstance(chosen, int)
        self._listed = not isinstance(chosen, int) and chosen.dtype != np.bool_ and len(chosen) > 0
        self.key: Hashable = chosen if isinstance(chosen, int) else object()  # `self` would wait for the collector
        if isinstance(chosen, int):
            self.count = min(chosen, size)
        elif chosen.dtype == np.bool_:
            self.mask, self.count = chosen.view(np.bool_), int(np.count_nonzero(chosen))
        else:
            self.rows, self.count = chosen.astype(np.int64), len(chosen)

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.mask)

    @cached_property
    def mask(self) -> Mask:
        mask = np.zeros(self._size, np.bool_)
        mask[self.rows if self.scattered else slice(self.count)] = True
        return mask

    @cached_property
    def bitmap(self) -> NDArray[np.uint8]:
        return np.packbits(self.mask, bitorder="little")

    def units(self, vectors: Vectors) -> Floats | None:
        """From the second scan on, a small one's unit vectors side by side. Scattered rows are far slower to read."""
        if self._units is None and self._scanned and self.count * vectors.dim <= _MOST_COPIED:
            self._units = vectors.units(self.rows)
        self._scanned = True
        return self._units

    def allows(self, rows: list[int]) -> list[bool]:
        if not self.scattered:
            return [row < self.count for row in rows]
        # The mask of a list of rows would be as long as the vocabulary.
        allowed = self.rows.take(self.rows.searchsorted(rows), mode="clip") == rows if self._listed else self.mask[rows]
        return cast(list[bool], allowed.tolist())


@dataclass(slots=True)
class Scan:
    """A request for the best `depth` rows: through the index with `parameters`, or without, by reading every row."""

    space: Space
    query: Query
    depth: int
    parameters: SearchParameters | None = None
    subset: Subset | None = None

    @property
    def cost(self) -> float:
        """Rough microseconds."""
        if self.parameters:
            return self.space.index_cost(self.parameters)
        passes = 1 + len(self.query.product.factors) / 3 if self.query.product else 1
        if self.subset:
            return passes * self.space.scan_cost(self.subset.count, scattered=self.subset.scattered)
        return passes * self.space.scan_cost(len(self.space.vectors))


def execute(scans: Sequence[Scan]) -> list[Hits]:
    if len(scans) == 1:
        return _together(scans)
    groups: dict[Hashable, list[int]] = {}
    for position, scan in enumerate(scans):
        product = scan.query.product
        shape = product and (len(product.factors), product.positives)
        groups.setdefault((scan.space, scan.parameters, scan.subset and scan.subset.key, shape), []).append(position)
    found: dict[int, Hits] = {}
    for positions in groups.values():
        for start in range(0, len(positions), _BATCH):
            batch = positions[start : start + _BATCH]
            found.update(zip(batch, _together([scans[position] for position in batch]), strict=True))
    return [found[position] for position in range(len(scans))]


def search(
    space: Space,
    directions: Floats,
    depth: int,
    parameters: SearchParameters | None,
    subset: Subset | None = None,
    products: Sequence[Product] = (),
) -> tuple[NDArray[np.int32], Floats]:
    """Each query's best `depth` rows or fewer, padded with -1, and their scores. The arguments are a `Scan`'s."""
    if subset:
        depth = min(depth, max(subset.count, 1))
    if products:
        best = BestRows(space.vectors, np.array([each.factors for each in products]), products[0].positives, depth)
    else:
        best = BestRows(space.vectors, directions[:, None], 0, depth)
    if parameters:
        candidates = space.index.candidates(directions, parameters, subset.bitmap if subset else None)
        candidates.sort()
        best.offer(candidates)
    elif subset and subset.scattered:
        best.scan(subset.rows, subset.units(space.vectors))
    else:
        best.scan(subset.count if subset else len(space.vectors))
    return best.ranked()


def _together(scans: Sequence[Scan]) -> list[Hits]:
    first = scans[0]
    directions = np.array([scan.query.direction for scan in scans])
    products = [scan.query.product for scan in scans if scan.query.product]
    depth = max([scan.depth for scan in scans])
    rows, scores = search(first.space, directions, depth, first.parameters, first.subset, products)
    hits = []
    for scan, own_rows, own_scores in zip(scans, rows.tolist(), scores.tolist(), strict=True):
        count = min(scan.depth, own_rows.index(-1)) if own_rows[-1] < 0 else scan.depth
        del own_rows[count:], own_scores[count:]
        hits.append(Hits(own_rows, own_scores, first.parameters is None))
    return hits
