"""Choosing the cheapest route to the nearest rows that keeps the calibrated recall."""

from collections.abc import Set
from dataclasses import replace
from itertools import compress
from math import ceil, inf

from nearword.artifact.index import SearchParameters
from nearword.artifact.space import Space
from nearword.query.scan.analogies import redirected
from nearword.query.scan.plans import Plan
from nearword.query.scan.scans import Hits, Query, Scan, Subset

# Calibration leaves a query's own words out, so its parameters have room for this many.
_INPUTS = 3


def precomputed(space: Space, row: int, k: int, skip: Set[int], subset: Subset | None) -> Hits | None:
    """The neighbours of `row` other than itself, if the table holds `k` that qualify."""
    table = space.table
    if table is None or row >= table.size or k > table.width:
        return None
    if not skip and subset is None:
        return Hits(*table.nearest(row, k), table.exact)
    hits = _keep(Hits(*table.nearest(row, table.width), table.exact), k, skip, subset)
    return hits if len(hits.rows) == k else None


def nearest(space: Space, query: Query, k: int, skip: Set[int], subset: Subset | None, *, exact: bool) -> Plan[Hits]:
    """The best `k` rows of `subset` outside `skip`. Fewer come back only if fewer qualify."""
    thorough = Scan(space, query, k + len(skip), None, subset)
    if not exact:
        for scan in _shortcuts(thorough, k + max(len(skip) - _INPUTS, 0)):
            rest = None if scan.subset else subset
            hits = _keep((yield scan), k, skip, rest)
            if len(hits.rows) == k:
                if better := redirected(space, query, hits.rows):
                    return _merged(hits, _keep((yield replace(scan, query=better)), k, skip, rest))
                return hits
    return _keep((yield thorough), k, skip, None)


def _shortcuts(thorough: Scan, k: int) -> list[Scan]:
    space, query, subset = thorough.space, thorough.query, thorough.subset
    kind = space.vector_kind(query.direction) if query.kind == "vector" else query.kind
    calibrated = space.parameters(kind, k)
    if calibrated is None:
        return []
    if subset is None:
        return [Scan(space, query, thorough.depth, calibrated)]
    if query.product is None and thorough.cost < 2 * space.index_cost(calibrated):
        return []

    # A filter may reject the very lists that a search would read, so it never narrows a partial search.
    # Either the answer lies within a deeper unfiltered search, whose recall is known, or every list is read.
    scans = []
    everywhere = SearchParameters(inf, space.list_count, 2 * calibrated.candidates)
    every_list = Scan(space, query, thorough.depth, everywhere, subset)
    if query.product is None and every_list.cost < thorough.cost:
        scans.append(every_list)
    expected = k * len(space.vectors) / max(subset.count, 1)
    depth = ceil(expected * (1.2 + 2 / k**0.5))
    if deeper := space.parameters(kind, depth):
        unfiltered = Scan(space, query, depth + _INPUTS, deeper)
        if 2 * unfiltered.cost < min(every_list.cost, thorough.cost) or (
            query.product and unfiltered.cost < thorough.cost
        ):
            scans.insert(0, unfiltered)
    return scans


def _merged(first: Hits, second: Hits) -> Hits:
    scores = dict(zip(second.rows + first.rows, second.scores + first.scores, strict=True))
    rows = sorted(scores, key=lambda row: (-scores[row], row))[: len(first.rows)]
    return Hits(rows, [scores[row] for row in rows], False)


def _keep(hits: Hits, k: int, skip: Set[int], subset: Subset | None) -> Hits:
    rows, scores, exact = hits
    if subset:
        allowed = subset.allows(rows)
        rows, scores = list(compress(rows, allowed)), list(compress(scores, allowed))
    if skip and not skip.isdisjoint(rows):
        allowed = [row not in skip for row in rows]
        rows, scores = list(compress(rows, allowed)), list(compress(scores, allowed))
    return Hits(rows[:k], scores[:k], exact)
